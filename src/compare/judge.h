// The verdict on one metric, from the raw rounds of its two sides.
#pragma once

#include "model/metric.h"

typedef enum {
    VERDICT_UNCHANGED,
    VERDICT_IMPROVED,
    VERDICT_REGRESSED,
    VERDICT_INCONCLUSIVE,
    VERDICT_INCOMPARABLE,
    VERDICT_ADDED,
    VERDICT_REMOVED,
    VERDICT_FAILED,
} Verdict;

// Improved or regressed.
bool verdict_is_change(Verdict verdict);

typedef struct {
    double base, head;       // medians
    double ratio, low, high; // head over base, and its interval; not finite where there is none
    Verdict verdict;
    const char *method;         // "exact", "counted", "duet", "in-turn" or "unpaired"
    const char *reason;         // why it is incomparable or inconclusive, or NULL
    int64_t settling_budget_ms; // if inconclusive: the budget likely to settle it, or 0
    bool is_from_layout;        // it moved, but only through where code or data lies in memory
    bool is_of_means;           // a few runs differ so much that the figures are means, not medians
    double suspect_mean_ratio;  // such a change is likely but not proven: that ratio; or else 0
} Judgement;

// What a metric's own verdict does to its benchmark's.
typedef enum {
    ROLE_DECIDES,   // it counts
    ROLE_OVERRULED, // it changed, and a better witness says otherwise
    ROLE_SHOWN,     // it is only for information
} Role;

typedef struct {
    const Metric *base, *head;
    Judgement judgement;
    Role role; // set with the benchmark's verdict
} MetricChange;

// Judges by the head's threshold. `side_by_side` says that the two come from one session, so that
// their rounds pair up. Unlike units, engines or conditions are incomparable.
Judgement judge_metric(const Metric *base, const Metric *head, bool side_by_side);

// The chance of a false regression that one invocation of tare is allowed. Whoever makes sampled
// metrics divides it among them, in their `error_rate`.
static const double USUAL_ERROR_RATE = 0.01;

// Whether sampling may stop with the paired rounds that there are. A quarter of the metric's error
// rate is set aside for such stops, and they are possible only at certain counts of rounds, so this
// may be asked after every pair. When it holds, judge_metric() is not inconclusive.
bool judge_is_settled(const Metric *base, const Metric *head);
// No more pairs than this are worth taking.
enum { JUDGE_MOST_PAIRS = 4096 };

// The standard deviation of one pair's ratio, as a fraction; NaN with fewer than two pairs.
double judge_noise(const Metric *base, const Metric *head);
// The smallest threshold at which as many pairs, as noisy as these, would call equal code unchanged
// 19 times in 20. A change of that size is told from none as often. NaN where there is no interval.
double judge_detectable(const Metric *base, const Metric *head);

// As in the JSON output.
const char *verdict_name(Verdict verdict);
