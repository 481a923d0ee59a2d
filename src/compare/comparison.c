#include "compare/comparison.h"

#include "compare/acceptance.h"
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

static bool adopt_profiles(BenchmarkChange *change, Mode mode, bool of_service)
{
    const Profile *base =
        (of_service ? change->base->service_profiles : change->base->profiles)[mode];
    const Profile *head =
        (of_service ? change->head->service_profiles : change->head->profiles)[mode];
    if (!base || !head)
        return false;
    change->base_profile = base;
    change->head_profile = head;
    change->profiles_service = of_service;
    return true;
}

// A profile of something that moved against the verdict would explain the wrong thing.
static bool runs_against_verdict(const BenchmarkChange *change, Mode mode, bool of_service)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        Verdict own = metric->judgement.verdict;
        if (metric->head->mode == mode && metric_is_of_service(metric->head) == of_service &&
            !metric->head->informative && verdict_is_change(own) &&
            verdict_is_change(change->verdict) && own != change->verdict)
            return true;
    }
    return false;
}

static bool choose_profiles(BenchmarkChange *change)
{
    const Metric *ground = change->ground ? change->ground->head : NULL;
    if (ground && metric_aspect(ground) == ASPECT_MEMORY)
        return adopt_profiles(change, MODE_MEMORY, metric_is_of_service(ground));
    // The time that a client waits is its service's.
    bool service_first =
        ground && (metric_is_of_service(ground) || metric_aspect(ground) == ASPECT_TIME);
    bool prefers_count = change->verdict == VERDICT_UNCHANGED;
    for (int attempt = 0; attempt < 2; attempt++) {
        bool of_service = service_first == (attempt == 0);
        if (ground && !prefers_count && adopt_profiles(change, ground->mode, of_service))
            return true;
        for (Mode mode = 0; mode < (Mode)MODE_COUNT; mode++) {
            if (!runs_against_verdict(change, mode, of_service) &&
                adopt_profiles(change, mode, of_service))
                return true;
        }
    }
    return false;
}

// A profile's column is named after the metric that it breaks down, where it has one for each.
static const char *column_for(const BenchmarkChange *change, const Profile *profile)
{
    // A file's growth is mostly its debug information's, which only follows the code's.
    const MetricChange *code = change_metric(change, METRIC_CODE_BYTES);
    const MetricChange *ground =
        code && code->judgement.verdict == change->verdict ? code : change->ground;
    if (!ground)
        return NULL;
    const char *name = ground->head->name;
    name += metric_is_of_service(ground->head) ? strlen(METRIC_OF_SERVICE) : 0;
    size_t column = 0;
    return profile_find_column(profile, name, &column, NULL) ? name : NULL;
}

static void rank_functions(const Comparison *comparison, BenchmarkChange *change,
                           const char *column)
{
    if (change->verdict == VERDICT_INCOMPARABLE || !choose_profiles(change))
        return;
    const Profile *base = change->base_profile;
    const Profile *head = change->head_profile;
    column = column ?: column_for(change, head);
    ColumnPair pair;
    if (!functions_pair_columns(base, head, column, &pair, NULL)) {
        change->base_profile = change->head_profile = NULL;
        return;
    }
    change->columns = pair;
    change->column = profile_column(head, pair.head);
    double before = (double)profile_total(base, pair.base) * pair.base_factor;
    change->whole_delta = cost_subtract(profile_total(head, pair.head), cost_round(before));
    g_ptr_array_unref(change->functions);
    FunctionQuery query = {.columns = &pair,
                           .edits = comparison->head->edits,
                           .limit = comparison->of_profiles ? 0 : MOST_FUNCTIONS,
                           .keeps_noise = comparison->of_profiles};
    change->functions = functions_explain(base, head, &query, NULL);
    if (change->ground && verdict_is_change(change->verdict) && change->column->samples &&
        change->functions->len == 0)
        change_say(change, "No one function changed by more than the noise of sampling.");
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
        rank_functions(comparison, change, column);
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
    return verdict_is_change(change->verdict) && change->ground
               ? fabs(log(fmax(change->ground->judgement.ratio, 0)))
               : 0;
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

ModeSet comparison_modes_to_explain(const Benchmark *base, const Benchmark *head, bool of_service)
{
    g_autoptr(BenchmarkChange) change = change_new(base, head);
    judge_metrics(change, true);
    const MetricChange *count = change_metric(
        change, of_service ? METRIC_OF_SERVICE METRIC_INSTRUCTIONS : METRIC_INSTRUCTIONS);
    ModeSet modes = 0;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        Verdict verdict = metric->judgement.verdict;
        bool is_clock = metric_aspect(metric->head) == ASPECT_TIME;
        bool concerns =
            metric_is_of_service(metric->head) == of_service || (is_clock && of_service);
        // An exact profile explains the same change better than a sampled one would.
        bool is_counted =
            metric->head->mode == MODE_TIME && count && count->judgement.verdict == verdict;
        bool is_rss =
            metric->head->mode == MODE_TIME && metric_aspect(metric->head) == ASPECT_MEMORY;
        if (concerns && verdict_is_change(verdict) && !metric->head->informative && !is_counted &&
            !is_rss)
            modes |= 1U << metric->head->mode;
    }
    return modes;
}
