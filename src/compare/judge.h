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

typedef struct {
    double base, head;       // medians
    double ratio, low, high; // head over base, and its interval; not finite where there is none
    Verdict verdict;
    const char *method;         // "exact", "counted", "duet", "in-turn" or "unpaired"
    const char *reason;         // why it is incomparable or inconclusive, or NULL
    int64_t settling_budget_ms; // if inconclusive: the budget likely to settle it, or 0
} Judgement;

// Judges by the head's threshold. `side_by_side` says that the two come from one session, so that
// their rounds pair up. Unlike units, engines or conditions are incomparable.
Judgement judge_metric(const Metric *base, const Metric *head, bool side_by_side);

// As in the JSON output.
const char *verdict_name(Verdict verdict);
