#include "compare/history.h"

#include "stats/summary.h"

#include <math.h>
#include <string.h>

// A noisy level is the median of up to WINDOW points, and a change must clear this many deviations.
enum { WINDOW = 5, FEWEST_NOISY_POINTS = 6 };
static const double DEVIATIONS = 5;

const char *history_present_name(GHashTable *renamed, const char *name)
{
    // The bound ends a cycle.
    for (size_t hops = renamed ? g_hash_table_size(renamed) : 0; hops > 0; hops--) {
        const char *next = g_hash_table_lookup(renamed, name);
        if (!next)
            break;
        name = next;
    }
    return name;
}

// From the differences between neighbours, which a few steps hardly disturb.
static double noise_of(const double *logs, size_t count)
{
    static const double MEDIAN_DIFFERENCE_IN_DEVIATIONS = 0.954;
    g_autofree double *differences = g_new(double, count);
    for (size_t i = 1; i < count; i++)
        differences[i - 1] = fabs(logs[i] - logs[i - 1]);
    return sample_median(differences, count - 1) / MEDIAN_DIFFERENCE_IN_DEVIATIONS;
}

// The shift in level at `at`, if it counts, or 0. A noisy one must hold for two points each side.
static double shift_at(const double *logs, size_t count, size_t level_start, size_t at,
                       double least, double noise)
{
    size_t window = noise > 0 ? WINDOW : 1;
    size_t before = MIN(window, at - level_start);
    size_t after = MIN(window, count - at);
    if (noise > 0 && MIN(before, after) < 2)
        return 0;
    double from = sample_median(logs + at - before, before);
    double shift = sample_median(logs + at, after) - from;
    double bar = fmax(least, DEVIATIONS * noise * sqrt(1.0 / before + 1.0 / after));
    if (shift == 0 || fabs(shift) < bar)
        return 0;
    // The jump must be here, and the next point must follow it.
    bool jumps = (logs[at - 1] - from) / shift < 0.5 && (logs[at] - from) / shift > 0.5 &&
                 (logs[at] - logs[at - 1]) / shift > 0.5;
    return jumps && (after < 2 || (logs[at + 1] - from) / shift > 0.5) ? shift : 0;
}

double history_find_changes(GArray *points, double threshold, bool exact)
{
    size_t count = points->len;
    if (count < (exact ? 2 : FEWEST_NOISY_POINTS))
        return 0;
    g_autofree double *logs = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(fmax(g_array_index(points, Point, i).value, 1e-9));
    double least = log1p(threshold) - 1e-12;
    double noise = exact ? 0 : noise_of(logs, count);

    double stepped = 0;
    for (size_t at = 1, level_start = 0; at < count; at++) {
        double shift = shift_at(logs, count, level_start, at, least, noise);
        g_array_index(points, Point, at).step = shift ? exp(shift) : 0;
        level_start = shift ? at : level_start;
        stepped += shift;
    }
    size_t ends = noise > 0 ? MIN(2 * WINDOW, count / 3) : 1;
    double drift = sample_median(logs + count - ends, ends) - sample_median(logs, ends) - stepped;
    double bar = fmax(fmax(least, 1e-9), DEVIATIONS * noise * sqrt(2.0 / ends));
    return fabs(drift) >= bar ? exp(drift) : 0;
}

static void series_free(void *pointer)
{
    Series *series = pointer;
    g_free(series->environment);
    g_array_unref(series->points);
    g_array_unref(series->failures);
    g_free(series);
}

// Counts do not depend on the processor, since the engine presents a fixed one.
static char *environment_of(const Run *run, const Metric *metric)
{
    bool by_cpu = metric->mode == MODE_TIME || g_strcmp0(metric->engine, "callgrind") == 0;
    const char *facts[] = {
        g_str_equal(run->source, "tare") ? NULL : run->source, metric->conditions ?: metric->engine,
        by_cpu ? g_tree_lookup(run->environment, "cpu") : NULL,
        g_tree_lookup(run->environment, "architecture"), g_tree_lookup(run->environment, "libc")};
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        if (facts[i])
            g_string_append_printf(text, "%s%s", text->len ? "; " : "", facts[i]);
    }
    return g_string_free(text, false);
}

typedef struct {
    GPtrArray *all;
    GHashTable *by_key;
    GHashTable *renamed;
    GHashTable *failures; // a benchmark's name, or its suite's, to a GArray of Failure
    GHashTable *suites;   // a benchmark's name to its suite's
    GHashTable *places;   // a run to its place in the history
} Gathering;

static void add_point(Gathering *gathering, const Run *run, const char *name, const Metric *metric)
{
    g_autofree char *environment = environment_of(run, metric);
    g_autofree char *key = g_strjoin("\n", name, metric->name, metric->unit, environment, NULL);
    Series *series = g_hash_table_lookup(gathering->by_key, key);
    if (!series) {
        series = g_new0(Series, 1);
        *series = (Series){name, metric, g_steal_pointer(&environment),
                           g_array_new(false, false, sizeof(Point))};
        g_ptr_array_add(gathering->all, series);
        g_hash_table_insert(gathering->by_key, g_steal_pointer(&key), series);
    }
    series->metric = metric;
    g_array_append_val(series->points, ((Point){run, metric_value(metric)}));
}

static void note_failure(Gathering *gathering, const char *name, Failure failure)
{
    GArray *failures = g_hash_table_lookup(gathering->failures, name);
    if (!failures)
        g_hash_table_insert(gathering->failures, (char *)name,
                            failures = g_array_new(false, false, sizeof failure));
    g_array_append_val(failures, failure);
}

static size_t place_of(const Gathering *gathering, const Run *run)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(gathering->places, run));
}

static int by_place(const void *left, const void *right, void *gathering)
{
    size_t first = place_of(gathering, ((const Failure *)left)->run);
    size_t second = place_of(gathering, ((const Failure *)right)->run);
    return (first > second) - (first < second);
}

static bool is_one_point(const Run *one, const Run *other, bool folds_commits)
{
    return folds_commits ? g_str_equal(one->commit, other->commit) : one == other;
}

// A suite that fails as a whole reports none of its benchmarks.
static GArray *find_failures(Gathering *gathering, const Series *series, bool folds_commits)
{
    GArray *failures = g_array_new(false, false, sizeof(Failure));
    const char *names[] = {series->benchmark,
                           g_hash_table_lookup(gathering->suites, series->benchmark)};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && names[i]; i++) {
        const GArray *found = g_hash_table_lookup(gathering->failures, names[i]);
        if (found)
            g_array_append_vals(failures, found->data, found->len);
    }
    g_array_sort_with_data(failures, by_place, gathering);
    const Point *points = (const Point *)series->points->data;
    Failure *all = (Failure *)failures->data;
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < failures->len; i++) {
        const Run *run = all[i].run;
        while (next < series->points->len &&
               place_of(gathering, points[next].run) < place_of(gathering, run))
            next++;
        bool is_covered =
            (next && is_one_point(points[next - 1].run, run, folds_commits)) ||
            (next < series->points->len && is_one_point(points[next].run, run, folds_commits)) ||
            (kept && is_one_point(all[kept - 1].run, run, folds_commits));
        if (!is_covered)
            all[kept++] = (Failure){run, all[i].cause, next};
    }
    return g_array_set_size(failures, kept);
}

static void add_run(Gathering *gathering, const Run *run)
{
    g_hash_table_insert(gathering->places, (Run *)run,
                        GUINT_TO_POINTER(g_hash_table_size(gathering->places)));
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        const char *name = history_present_name(gathering->renamed, benchmark->name);
        if (benchmark->suite)
            g_hash_table_insert(gathering->suites, (char *)name, benchmark->suite);
        if (benchmark->status != STATUS_OK)
            note_failure(gathering, name, (Failure){run, benchmark->failure});
        for (size_t j = 0; j < benchmark->metrics->len && benchmark->status == STATUS_OK; j++) {
            if (isfinite(metric_value(benchmark->metrics->pdata[j])))
                add_point(gathering, run, name, benchmark->metrics->pdata[j]);
        }
    }
}

static void fold_commits(GArray *points)
{
    Point *all = (Point *)points->data;
    g_autofree double *values = g_new(double, points->len);
    size_t kept = 0;
    for (size_t i = 0, count = 0; i < points->len; i++) {
        values[count++] = all[i].value;
        if (i + 1 < points->len && g_str_equal(all[i].run->commit, all[i + 1].run->commit))
            continue;
        all[kept++] = (Point){all[i].run, sample_median(values, count)};
        count = 0;
    }
    g_array_set_size(points, kept);
}

static int by_commit(const void *left, const void *right, void *places)
{
    size_t a = GPOINTER_TO_SIZE(g_hash_table_lookup(places, (*(Run *const *)left)->commit));
    size_t b = GPOINTER_TO_SIZE(g_hash_table_lookup(places, (*(Run *const *)right)->commit));
    return (a > b) - (a < b);
}

static GPtrArray *runs_in_order(const GPtrArray *runs, const char *const *order)
{
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; order && order[i]; i++)
        g_hash_table_insert(places, (void *)order[i], GSIZE_TO_POINTER(i));
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (!order || (run->commit && !run->dirty && g_hash_table_contains(places, run->commit)))
            g_ptr_array_add(chosen, run);
    }
    if (order)
        g_ptr_array_sort_with_data(chosen, by_commit, places);
    return chosen;
}

static int by_benchmark(const void *left, const void *right)
{
    const Series *a = *(Series *const *)left;
    const Series *b = *(Series *const *)right;
    return strcmp(a->benchmark, b->benchmark) ?: (int)a->metric->mode - (int)b->metric->mode;
}

GPtrArray *history_new(const GPtrArray *runs, const char *const *order, GHashTable *renamed)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) failures =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) suites = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    Gathering gathering = {
        g_ptr_array_new_with_free_func(series_free), by_key, renamed, failures, suites, places};
    g_autoptr(GPtrArray) chosen = runs_in_order(runs, order);
    for (size_t i = 0; i < chosen->len; i++)
        add_run(&gathering, chosen->pdata[i]);
    for (size_t i = 0; i < gathering.all->len; i++) {
        Series *series = gathering.all->pdata[i];
        if (order)
            fold_commits(series->points);
        series->failures = find_failures(&gathering, series, order != NULL);
        series->drift = history_find_changes(series->points, series->metric->threshold,
                                             sampling_is_count(series->metric->sampling));
    }
    g_ptr_array_sort(gathering.all, by_benchmark);
    return gathering.all;
}
