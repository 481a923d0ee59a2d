#include "compare/comparison.h"

#include "compare/calls.h"
#include "compare/findings.h"
#include "compare/profile_runs.h"
#include "compare/speed.h"

#include <math.h>

enum { MOST_FUNCTIONS = 100 };

static void change_free(void *pointer)
{
    BenchmarkChange *change = pointer;
    g_array_unref(change->metrics);
    g_ptr_array_unref(change->functions);
    g_ptr_array_unref(change->findings);
    g_free(change);
}

static bool side_by_side(const Comparison *comparison)
{
    return comparison->base->session &&
           g_strcmp0(comparison->base->session, comparison->head->session) == 0;
}

static bool differ_in(const Comparison *comparison, const char *fact)
{
    const char *before = g_tree_lookup(comparison->base->environment, fact);
    const char *after = g_tree_lookup(comparison->head->environment, fact);
    return before && after && !g_str_equal(before, after);
}

// What follows only from the two runs having been measured apart.
static void allow_for_separation(Comparison *comparison, MetricChange *change)
{
    Judgement *judgement = &change->judgement;
    bool timed = change->head->mode == MODE_TIME && g_str_equal(judgement->method, "unpaired");
    bool ours = g_str_equal(comparison->base->source, "tare") &&
                g_str_equal(comparison->head->source, "tare");
    if (differ_in(comparison, "architecture") || differ_in(comparison, "libc") ||
        (timed && differ_in(comparison, "cpu"))) {
        judgement->verdict = VERDICT_INCOMPARABLE;
        judgement->reason = "the two runs come from unlike machines";
        judgement->ratio = judgement->low = judgement->high = NAN;
        return;
    }
    if (!timed)
        return;
    if (!diagnostics_has(comparison->diagnostics, "not-interleaved"))
        diagnostics_warn(comparison->diagnostics, "not-interleaved", NULL,
                         "`tare compare` measures both sides together",
                         "the runs were not interleaved, so a change in the machine's load between "
                         "them looks like a change in time");
    if (ours &&
        (judgement->verdict == VERDICT_REGRESSED || judgement->verdict == VERDICT_IMPROVED)) {
        judgement->verdict = VERDICT_INCONCLUSIVE;
        judgement->reason = "times from separate invocations never decide a verdict";
    }
}

static void judge_metrics(Comparison *comparison, BenchmarkChange *change)
{
    Verdict of_calls = calls_compare(change->base, change->head, change->findings);
    for (size_t i = 0; i < change->head->metrics->len; i++) {
        const Metric *head = change->head->metrics->pdata[i];
        const Metric *base = benchmark_metric(change->base, head->name);
        if (!base)
            continue;
        MetricChange metric = {base, head, judge_metric(base, head, side_by_side(comparison))};
        if (head->mode == MODE_CALLS && metric.judgement.verdict != VERDICT_INCOMPARABLE)
            metric.judgement.verdict = of_calls;
        if (!side_by_side(comparison))
            allow_for_separation(comparison, &metric);
        g_array_append_val(change->metrics, metric);
    }
}

static Verdict combine_metrics(const BenchmarkChange *change)
{
    bool found[VERDICT_FAILED + 1] = {false};
    SpeedEvidence evidence = {.clocked = change->head->suite ? CLOCKED_WORK : CLOCKED_PROCESS};
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = &g_array_index(change->metrics, MetricChange, i);
        Verdict verdict = metric->judgement.verdict;
        if (g_str_equal(metric->head->name, METRIC_INSTRUCTIONS))
            evidence.count = metric;
        else if (g_str_equal(metric->head->name, METRIC_WALL_TIME))
            evidence.wall = metric;
        else if (g_str_equal(metric->head->name, METRIC_CPU_TIME))
            evidence.cpu = metric;
        else if (!metric->head->informative)
            found[verdict] |= !metric->head->least || verdict_is_change(verdict);
    }
    Speed speed = speed_judge(&evidence);
    found[speed.verdict] |= speed.ground != NULL;
    if (found[VERDICT_REGRESSED] || found[VERDICT_IMPROVED])
        return found[VERDICT_REGRESSED] ? VERDICT_REGRESSED : VERDICT_IMPROVED;
    if (found[VERDICT_INCOMPARABLE] || !(found[VERDICT_UNCHANGED] || found[VERDICT_INCONCLUSIVE]))
        return VERDICT_INCOMPARABLE;
    return found[VERDICT_INCONCLUSIVE] ? VERDICT_INCONCLUSIVE : VERDICT_UNCHANGED;
}

const MetricChange *change_deciding_metric(const BenchmarkChange *change)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = &g_array_index(change->metrics, MetricChange, i);
        if (!metric->head->informative && metric->judgement.verdict == change->verdict)
            return metric;
    }
    return NULL;
}

static bool has_profiles(const BenchmarkChange *change, Mode mode)
{
    return change->base->profiles[mode] && change->head->profiles[mode];
}

// A profile's column is named after the metric that it breaks down, where it has one for each.
static const char *column_for(const MetricChange *deciding, const Profile *profile)
{
    size_t column = 0;
    bool found = deciding && profile_find_column(profile, deciding->head->name, &column, NULL);
    return found ? deciding->head->name : NULL;
}

static void rank_functions(const Comparison *comparison, BenchmarkChange *change,
                           const char *column)
{
    const MetricChange *deciding = change_deciding_metric(change);
    Mode mode = deciding ? deciding->head->mode : MODE_INSTRUCTIONS;
    for (Mode other = 0; !has_profiles(change, mode) && other <= MODE_CALLS; other++)
        mode = other;
    if (!has_profiles(change, mode) || change->verdict == VERDICT_INCOMPARABLE)
        return;
    const Profile *base = change->base->profiles[mode];
    const Profile *head = change->head->profiles[mode];
    column = column ?: column_for(deciding, head);
    ColumnPair pair;
    if (!functions_pair_columns(base, head, column, &pair, NULL))
        return;
    change->base_profile = base;
    change->head_profile = head;
    change->column = profile_column(head, pair.head);
    double before = (double)profile_total(base, pair.base) * pair.base_factor;
    change->whole_delta = cost_subtract(profile_total(head, pair.head), cost_round(before));
    g_ptr_array_unref(change->functions);
    change->functions = comparison->of_profiles
                            ? functions_compare_all(base, head, column, 0, NULL)
                            : functions_compare(base, head, column, MOST_FUNCTIONS, NULL);
}

static void add_change(Comparison *comparison, const Benchmark *base, const Benchmark *head,
                       const char *column)
{
    const Benchmark *either = head ?: base;
    BenchmarkChange *change = g_new0(BenchmarkChange, 1);
    *change = (BenchmarkChange){either->name,
                                base,
                                head,
                                .gates = either->gate && !either->accepted,
                                .metrics = g_array_new(false, false, sizeof(MetricChange)),
                                .functions = g_ptr_array_new(),
                                .findings = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(comparison->benchmarks, change);
    if ((base && base->status != STATUS_OK) || (head && head->status != STATUS_OK)) {
        change->verdict = VERDICT_FAILED;
    } else if (!base || !head) {
        change->verdict = base ? VERDICT_REMOVED : VERDICT_ADDED;
    } else {
        judge_metrics(comparison, change);
        change->verdict = combine_metrics(change);
        rank_functions(comparison, change, column);
        findings_add(change);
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

static Verdict overall_verdict(const Comparison *comparison)
{
    Verdict overall = VERDICT_UNCHANGED;
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = comparison->benchmarks->pdata[i];
        bool counts = change->verdict == VERDICT_FAILED ||
                      (change->gates && urgency(change->verdict) >= urgency(VERDICT_IMPROVED));
        if (counts && urgency(change->verdict) > urgency(overall))
            overall = change->verdict;
    }
    return overall;
}

Comparison *comparison_new(const Run *base, const Run *head, const char *column)
{
    Comparison *comparison = g_new0(Comparison, 1);
    *comparison = (Comparison){
        base, head, .benchmarks = g_ptr_array_new_with_free_func(change_free),
        .diagnostics = diagnostics_new(), .of_profiles = g_str_equal(head->source, SOURCE_PROFILE)};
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
    comparison->verdict = overall_verdict(comparison);
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    g_ptr_array_unref(comparison->benchmarks);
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
    const MetricChange *deciding = change_deciding_metric(change);
    bool moved = change->verdict == VERDICT_REGRESSED || change->verdict == VERDICT_IMPROVED;
    return moved && deciding ? fabs(log(fmax(deciding->judgement.ratio, 0))) : 0;
}

static int worst_first(const void *left, const void *right)
{
    const BenchmarkChange *a = *(BenchmarkChange *const *)left;
    const BenchmarkChange *b = *(BenchmarkChange *const *)right;
    if (a->verdict != b->verdict)
        return urgency(b->verdict) - urgency(a->verdict);
    if (a->gates != b->gates && a->verdict == VERDICT_REGRESSED)
        return b->gates - a->gates;
    return (magnitude(a) < magnitude(b)) - (magnitude(a) > magnitude(b));
}

GPtrArray *comparison_worst_first(const Comparison *comparison)
{
    GPtrArray *sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, comparison->benchmarks, NULL, NULL);
    g_ptr_array_sort(sorted, worst_first);
    return sorted;
}

const FunctionChange *change_culprit(const BenchmarkChange *change)
{
    for (size_t i = 0; i < change->functions->len; i++) {
        const FunctionChange *function = change->functions->pdata[i];
        if (function->delta && (function->delta < 0) == (change->verdict == VERDICT_IMPROVED))
            return function;
    }
    return NULL;
}
