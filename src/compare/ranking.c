#include "compare/ranking.h"

#include "compare/gate.h"
#include "compare/speed.h"

#include <math.h>

static void ranking_free(void *pointer)
{
    Ranking *ranking = pointer;
    g_array_unref(ranking->placings);
    g_free(ranking);
}

static Placing *placing_at(const Ranking *ranking, size_t index)
{
    return &g_array_index(ranking->placings, Placing, index);
}

static MetricChange judge_step(const Ranking *ranking, size_t from, size_t to, const char *name)
{
    const Metric *base = benchmark_metric(placing_at(ranking, from)->benchmark, name);
    const Metric *head = benchmark_metric(placing_at(ranking, to)->benchmark, name);
    return (MetricChange){base, head, judge_metric(base, head, ranking->of_sides)};
}

// `name`, if all have that metric and it can be compared; otherwise NULL.
static const char *if_shared(const Ranking *ranking, const char *name, bool must_lead)
{
    for (size_t i = 0; i < ranking->placings->len; i++) {
        const Metric *metric = benchmark_metric(placing_at(ranking, i)->benchmark, name);
        if (!metric || metric->informative || (must_lead && metric->secondary) ||
            judge_step(ranking, 0, i, name).judgement.verdict == VERDICT_INCOMPARABLE)
            return NULL;
    }
    return name;
}

static int best_first(const void *left, const void *right)
{
    const Placing *a = left;
    const Placing *b = right;
    int order =
        (a->judgement.ratio > b->judgement.ratio) - (a->judgement.ratio < b->judgement.ratio);
    return a->metric->higher_is_better ? -order : order;
}

static void judge_against_first(Ranking *ranking, const char *name)
{
    for (size_t i = 0; i < ranking->placings->len; i++) {
        MetricChange step = judge_step(ranking, 0, i, name);
        placing_at(ranking, i)->metric = step.head;
        placing_at(ranking, i)->judgement = step.judgement;
    }
}

// Returns how many ranks it tells apart.
static size_t order_by(Ranking *ranking, const char *name)
{
    judge_against_first(ranking, name);
    g_array_sort(ranking->placings, best_first);
    judge_against_first(ranking, name);
    size_t rank_count = 1;
    placing_at(ranking, 0)->rank = 1;
    for (size_t i = 1; i < ranking->placings->len; i++) {
        Judgement step = judge_step(ranking, i - 1, i, name).judgement;
        bool is_apart = step.low > 1 || step.high < 1;
        placing_at(ranking, i)->rank = is_apart ? i + 1 : placing_at(ranking, i - 1)->rank;
        rank_count += is_apart;
    }
    return rank_count;
}

static bool clock_objects(const Ranking *ranking, const char *count_name, const char *clock_name)
{
    bool has_model = g_str_equal(count_name, METRIC_INSTRUCTIONS);
    for (size_t i = 0; i < ranking->placings->len; i++)
        has_model &= benchmark_metric(placing_at(ranking, i)->benchmark, METRIC_CYCLES) != NULL;
    for (size_t to = 1; to < ranking->placings->len; to++) {
        const size_t earlier[] = {0, to - 1};
        for (size_t i = 0; i < G_N_ELEMENTS(earlier); i++) {
            MetricChange count = judge_step(ranking, earlier[i], to, count_name);
            MetricChange clock = judge_step(ranking, earlier[i], to, clock_name);
            MetricChange model = {0};
            if (has_model)
                model = judge_step(ranking, earlier[i], to, METRIC_CYCLES);
            bool is_work = placing_at(ranking, to)->benchmark->suite;
            Speed speed = speed_judge(&(SpeedEvidence){&count, &clock, NULL,
                                                       is_work ? CLOCKED_WORK : CLOCKED_PROCESS,
                                                       has_model ? &model : NULL});
            if (speed.overrules_count || (verdict_is_change(clock.judgement.verdict) &&
                                          clock.judgement.verdict != count.judgement.verdict))
                return true;
        }
    }
    return false;
}

static bool order(Ranking *ranking)
{
    const char *clock =
        if_shared(ranking, METRIC_CPU_TIME, true) ?: if_shared(ranking, METRIC_WALL_TIME, false);
    size_t by_clock = clock ? order_by(ranking, clock) : 0;
    if (by_clock == ranking->placings->len)
        return true;
    const char *stand_in = if_shared(ranking, METRIC_OF_SERVICE METRIC_INSTRUCTIONS, false);
    const GPtrArray *metrics = placing_at(ranking, 0)->benchmark->metrics;
    for (size_t i = 0; !stand_in && i < metrics->len; i++) {
        const Metric *metric = metrics->pdata[i];
        if (!clock || metric_aspect(metric) == ASPECT_WORK)
            stand_in = if_shared(ranking, metric->name, false);
    }
    if (!stand_in)
        return clock;
    size_t by_stand_in = order_by(ranking, stand_in);
    if (clock && (by_stand_in <= by_clock || clock_objects(ranking, stand_in, clock)))
        order_by(ranking, clock);
    return true;
}

static void enter(GPtrArray *rankings, GHashTable *by_name, const char *name, bool of_sides,
                  Placing placing)
{
    if (placing.benchmark->status != STATUS_OK || placing.benchmark->times_itself ||
        placing.benchmark->metrics->len == 0)
        return;
    Ranking *ranking = g_hash_table_lookup(by_name, name ?: "");
    if (!ranking) {
        ranking = g_new(Ranking, 1);
        *ranking = (Ranking){name, of_sides, g_array_new(false, false, sizeof(Placing))};
        g_ptr_array_add(rankings, ranking);
        g_hash_table_insert(by_name, (void *)(name ?: ""), ranking);
    }
    g_array_append_val(ranking->placings, placing);
}

static GPtrArray *order_all(GPtrArray *entered)
{
    GPtrArray *rankings = g_ptr_array_new_with_free_func(ranking_free);
    for (size_t i = 0; i < entered->len; i++) {
        Ranking *ranking = entered->pdata[i];
        if (ranking->placings->len > 1 && order(ranking))
            g_ptr_array_add(rankings, ranking);
        else
            ranking_free(ranking);
    }
    return rankings;
}

GPtrArray *rankings_of_sides(const Record *record)
{
    g_autoptr(GPtrArray) entered = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t side = 0; side < record->run_count; side++) {
        const Run *run = record->runs[side];
        for (size_t i = 0; i < run->benchmarks->len; i++) {
            const Benchmark *benchmark = run->benchmarks->pdata[i];
            const Benchmark *baseline = run_find(record->runs[0], benchmark->name);
            if (side == 0 || !baseline || !gate_fails_output(baseline, benchmark))
                enter(entered, by_name, benchmark->name, true, (Placing){run, benchmark});
        }
    }
    return order_all(entered);
}

GPtrArray *rankings_of_benchmarks(const Run *run)
{
    g_autoptr(GPtrArray) entered = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        const Metric *first = benchmark->metrics->len ? benchmark->metrics->pdata[0] : NULL;
        if (first && first->mode != MODE_SIZE)
            enter(entered, by_name, benchmark->suite, false, (Placing){run, benchmark});
    }
    return order_all(entered);
}
