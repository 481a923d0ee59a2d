#include "compare/comparison.h"

#include "compare/acceptance.h"
#include "compare/attribution.h"
#include "compare/calls.h"
#include "compare/gate.h"
#include "compare/profile_runs.h"
#include "compare/verdict.h"

#include <math.h>

enum { MOST_FUNCTIONS = 100 };

static Meeting meeting_of(const Run *base, const Run *head)
{
    if (base->session && g_strcmp0(base->session, head->session) == 0)
        return SIDES_TOGETHER;
    return g_str_equal(base->source, "tare") && g_str_equal(head->source, "tare") ? SIDES_APART
                                                                                  : SIDES_IMPORTED;
}

static bool differ_in(const Comparison *comparison, const char *fact)
{
    const char *before = g_tree_lookup(comparison->base->environment, fact);
    const char *after = g_tree_lookup(comparison->head->environment, fact);
    return before && after && !g_str_equal(before, after);
}

static const char *find_unlikeness(const Comparison *comparison, const Metric *metric,
                                   bool is_timed)
{
    if (differ_in(comparison, "architecture"))
        return "the two runs come from unlike machines, of different architectures";
    if (differ_in(comparison, "libc"))
        return "the two runs come from unlike machines, with different C libraries";
    if (is_timed && differ_in(comparison, "cpu"))
        return "the two runs come from unlike machines, with different CPUs";
    // Runtimes size their thread pools and arenas by it.
    if (metric->mode != MODE_SIZE && differ_in(comparison, "processors"))
        return "the two runs could use different numbers of processors";
    return NULL;
}

// What follows only from the two runs having been measured apart.
static void allow_for_separation(Comparison *comparison, MetricChange *change, Meeting meeting)
{
    Judgement *judgement = &change->judgement;
    bool is_timed = change->head->mode == MODE_TIME && g_str_equal(judgement->method, "unpaired");
    const char *unlikeness = find_unlikeness(comparison, change->head, is_timed);
    if (unlikeness) {
        judgement->verdict = VERDICT_INCOMPARABLE;
        judgement->reason = unlikeness;
        judgement->ratio = judgement->low = judgement->high = NAN;
        return;
    }
    if (!is_timed)
        return;
    if (!diagnostics_has(comparison->diagnostics, "not-interleaved"))
        diagnostics_warn(comparison->diagnostics, "not-interleaved", NULL,
                         "`tare compare` measures both sides together",
                         "the runs were not interleaved, so a change in the machine's load between "
                         "them looks like a change in time");
    if (meeting == SIDES_APART && verdict_is_change(judgement->verdict)) {
        judgement->verdict = VERDICT_INCONCLUSIVE;
        judgement->reason = "times from separate invocations never decide a verdict";
    }
}

static void judge_metrics(BenchmarkChange *change, bool side_by_side)
{
    Verdict of_calls = calls_compare(change->base, change->head, change->findings);
    for (size_t i = 0; i < change->head->metrics->len; i++) {
        const Metric *head = change->head->metrics->pdata[i];
        const Metric *base = benchmark_metric(change->base, head->name);
        if (!base)
            continue;
        MetricChange metric = {base, head, judge_metric(base, head, side_by_side)};
        if (head->mode == MODE_CALLS && metric.judgement.verdict != VERDICT_INCOMPARABLE)
            metric.judgement.verdict = of_calls;
        g_array_append_val(change->metrics, metric);
    }
}

static void add_change(Comparison *comparison, const Benchmark *base, const Benchmark *head,
                       const char *column)
{
    BenchmarkChange *change = change_new(base, head);
    g_ptr_array_add(comparison->benchmarks, change);
    if ((base && base->status != STATUS_OK) || (head && head->status != STATUS_OK)) {
        change->verdict = VERDICT_FAILED;
    } else if (!base || !head) {
        change->verdict = base ? VERDICT_REMOVED : VERDICT_ADDED;
    } else {
        Meeting meeting = meeting_of(comparison->base, comparison->head);
        judge_metrics(change, meeting == SIDES_TOGETHER);
        for (size_t i = 0; meeting != SIDES_TOGETHER && i < change->metrics->len; i++)
            allow_for_separation(comparison, change_metric_at(change, i), meeting);
        if (comparison->of_profiles)
            profile_runs_check_alike(change);
        verdict_decide(change, meeting);
        if (attribution_choose(change, column))
            attribution_explain(
                change, (FunctionQuery){.edits = comparison->head->edits,
                                        .limit = comparison->of_profiles ? 0 : MOST_FUNCTIONS,
                                        .keeps_noise = comparison->of_profiles});
        gate_apply_output(change);
    }
    gate_apply_limits(change);
}

static void lift_gates(Comparison *comparison)
{
    const GPtrArray *trailers = comparison->head->trailers;
    bool side_by_side = meeting_of(comparison->base, comparison->head) == SIDES_TOGETHER;
    for (size_t i = 0; side_by_side && i < trailers->len; i++)
        acceptance_cover(trailers->pdata[i], comparison->benchmarks, comparison->diagnostics);
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        BenchmarkChange *change = comparison->benchmarks->pdata[i];
        if (change->verdict != VERDICT_REGRESSED)
            continue;
        if (!change->accepted)
            change->accepted = g_strdup(change->head->accepted);
        change->gates &= !change->accepted;
        if (change->accepted)
            change_say(change, "Accepted by %s.", change->accepted);
        else if (!change->head->gate)
            change_say(change, "It has `gate: false`, so this fails nothing.");
    }
}

static bool suite_failed(const Run *run, const Benchmark *member)
{
    const Benchmark *suite = member->suite ? run_find(run, member->suite) : NULL;
    return suite && suite->status != STATUS_OK;
}

// From most to least in need of attention.
static int urgency(Verdict verdict)
{
    static const int RANKS[] = {
        [VERDICT_FAILED] = 7,       [VERDICT_REGRESSED] = 6, [VERDICT_INCONCLUSIVE] = 5,
        [VERDICT_INCOMPARABLE] = 4, [VERDICT_IMPROVED] = 3,  [VERDICT_ADDED] = 2,
        [VERDICT_REMOVED] = 1,      [VERDICT_UNCHANGED] = 0};
    return RANKS[verdict];
}

Verdict verdict_worse(Verdict one, Verdict other)
{
    return urgency(other) > urgency(one) ? other : one;
}

static bool compares_nothing(const Comparison *comparison)
{
    return comparison_count(comparison, VERDICT_ADDED) +
               comparison_count(comparison, VERDICT_REMOVED) ==
           comparison->benchmarks->len;
}

static Verdict overall_verdict(const Comparison *comparison)
{
    Verdict overall = compares_nothing(comparison) ? VERDICT_INCOMPARABLE : VERDICT_UNCHANGED;
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = comparison->benchmarks->pdata[i];
        bool counts = change->verdict == VERDICT_FAILED ||
                      (change->gates && urgency(change->verdict) >= urgency(VERDICT_IMPROVED));
        if (counts)
            overall = verdict_worse(overall, change->verdict);
    }
    return overall;
}

Comparison *comparison_new(const Run *base, const Run *head, const char *column)
{
    Comparison *comparison = g_new0(Comparison, 1);
    *comparison =
        (Comparison){base,
                     head,
                     .benchmarks = g_ptr_array_new_with_free_func((GDestroyNotify)change_free),
                     .findings = g_ptr_array_new_with_free_func(g_free),
                     .diagnostics = diagnostics_new(),
                     .of_profiles = g_str_equal(head->source, SOURCE_PROFILE)};
    diagnostics_merge(comparison->diagnostics, base->diagnostics);
    diagnostics_merge(comparison->diagnostics, head->diagnostics);
    // What a suite did not get to report was neither added nor removed.
    for (size_t i = 0; i < head->benchmarks->len; i++) {
        const Benchmark *after = head->benchmarks->pdata[i];
        const Benchmark *before = run_find(base, after->name);
        if (before || !suite_failed(base, after))
            add_change(comparison, before, after, column);
        else
            add_change(comparison, run_find(base, after->suite), after, column);
    }
    for (size_t i = 0; i < base->benchmarks->len; i++) {
        const Benchmark *before = base->benchmarks->pdata[i];
        if (!run_find(head, before->name) && !suite_failed(head, before))
            add_change(comparison, before, NULL, column);
    }
    lift_gates(comparison);
    if (compares_nothing(comparison))
        g_ptr_array_add(
            comparison->findings,
            g_strdup("Nothing was compared: the two sides have no benchmark's name in common."));
    comparison->verdict = overall_verdict(comparison);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->benchmarks);
    g_ptr_array_unref(comparison->findings);
    diagnostics_free(comparison->diagnostics);
    g_free(comparison);
}

size_t comparison_count(const Comparison *comparison, Verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->benchmarks->len; i++)
        count += ((const BenchmarkChange *)comparison->benchmarks->pdata[i])->verdict == verdict;
    return count;
}

static double magnitude(const BenchmarkChange *change)
{
    double growth = change->ground ? log(fmax(change->ground->judgement.ratio, 0)) : 0;
    if (change->verdict == VERDICT_INCONCLUSIVE)
        return growth;
    return verdict_is_change(change->verdict) ? fabs(growth) : 0;
}

static int worst_first(const void *left, const void *right)
{
    const BenchmarkChange *a = *(BenchmarkChange *const *)left;
    const BenchmarkChange *b = *(BenchmarkChange *const *)right;
    if (a->verdict != b->verdict)
        return urgency(b->verdict) - urgency(a->verdict);
    if (a->gates != b->gates && a->verdict == VERDICT_REGRESSED)
        return b->gates - a->gates;
    if (!a->findings->len != !b->findings->len && a->verdict == VERDICT_UNCHANGED)
        return a->findings->len ? -1 : 1;
    return (magnitude(a) < magnitude(b)) - (magnitude(a) > magnitude(b));
}

GPtrArray *comparison_worst_first(const Comparison *comparison)
{
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, comparison->benchmarks, NULL, NULL);
    g_ptr_array_sort(sorted, worst_first);
    return sorted;
}

ModeSet comparison_modes_to_explain(const Benchmark *base, const Benchmark *head)
{
    g_autoptr(BenchmarkChange) change = change_new(base, head);
    judge_metrics(change, true);
    ModeSet modes = attribution_modes(change, false) | attribution_modes(change, true);
    if (!head->suite || !(modes & 1U << MODE_TIME))
        return modes;
    // Code that only moved has no function to blame.
    verdict_decide(change, SIDES_TOGETHER);
    bool only_moved = change->clock && change->clock->judgement.is_from_layout;
    return only_moved ? modes & ~(1U << MODE_TIME) : modes;
}

BenchmarkChange *comparison_judge(const Benchmark *base, const Benchmark *head)
{
    BenchmarkChange *change = change_new(base, head);
    judge_metrics(change, true);
    verdict_decide(change, SIDES_TOGETHER);
    return change;
}
