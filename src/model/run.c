#include "model/run.h"

#include "base/error.h"
#include "model/edits.h"

void observed_free(void *pointer)
{
    Observed *observed = pointer;
    g_free(observed->id);
    g_free(observed->unit);
    g_array_unref(observed->buckets);
    g_free(observed);
}

static void call_tally_free(void *pointer)
{
    CallTally *tally = pointer;
    g_free(tally->function);
    g_free(tally->parameter);
    g_free(tally->value);
    g_free(tally->caller);
    g_free(tally->file);
    g_free(tally);
}

static void benchmark_free(void *pointer)
{
    Benchmark *benchmark = pointer;
    g_free(benchmark->name);
    g_free(benchmark->suite);
    g_free(benchmark->failure);
    g_free(benchmark->accepted);
    g_ptr_array_unref(benchmark->metrics);
    g_strfreev(benchmark->gate_metrics);
    g_ptr_array_unref(benchmark->limits);
    g_free(benchmark->output.digest);
    for (size_t slot = 0; slot < PROFILE_SLOTS; slot++)
        profile_free(*benchmark_profile_slot(benchmark, slot));
    g_ptr_array_unref(benchmark->observed);
    g_ptr_array_unref(benchmark->calls);
    g_ptr_array_unref(benchmark->notes);
    g_free(benchmark);
}

static void trailer_free(void *pointer)
{
    Trailer *trailer = pointer;
    g_free(trailer->commit);
    g_free(trailer->text);
    g_free(trailer);
}

static int compare_names(const void *left, const void *right, G_GNUC_UNUSED void *data)
{
    return strcmp(left, right);
}

Run *run_new(const char *source)
{
    Run *run = g_new0(Run, 1);
    run->time = g_get_real_time() / G_USEC_PER_SEC;
    run->source = g_strdup(source);
    run->environment = g_tree_new_full(compare_names, NULL, g_free, g_free);
    run->benchmarks = g_ptr_array_new_with_free_func(benchmark_free);
    run->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    run->diagnostics = diagnostics_new();
    run->trailers = g_ptr_array_new_with_free_func(trailer_free);
    return run;
}

void run_free(Run *run)
{
    if (!run)
        return;
    g_free(run->commit);
    g_free(run->label);
    g_free(run->source);
    g_free(run->session);
    g_tree_unref(run->environment);
    g_hash_table_unref(run->by_name);
    g_ptr_array_unref(run->benchmarks);
    diagnostics_free(run->diagnostics);
    edits_free(run->edits);
    g_clear_pointer(&run->sources, g_hash_table_unref);
    g_ptr_array_unref(run->trailers);
    g_free(run);
}

Benchmark *run_find(const Run *run, const char *name)
{
    return g_hash_table_lookup(run->by_name, name);
}

static void adopt(Run *run, Benchmark *benchmark)
{
    g_ptr_array_add(run->benchmarks, benchmark);
    g_hash_table_insert(run->by_name, benchmark->name, benchmark);
}

Benchmark *run_benchmark(Run *run, const char *name)
{
    Benchmark *benchmark = run_find(run, name);
    if (benchmark)
        return benchmark;
    benchmark = g_new0(Benchmark, 1);
    benchmark->name = g_strdup(name);
    benchmark->gate = true;
    benchmark->gate_metrics = g_new0(char *, 1);
    benchmark->limits = limits_new();
    benchmark->metrics = g_ptr_array_new_with_free_func((GDestroyNotify)metric_free);
    benchmark->observed = g_ptr_array_new_with_free_func(observed_free);
    benchmark->calls = g_ptr_array_new_with_free_func(call_tally_free);
    benchmark->notes = g_ptr_array_new_with_free_func(g_free);
    adopt(run, benchmark);
    return benchmark;
}

void run_remove(Run *run, const char *name)
{
    Benchmark *benchmark = run_find(run, name);
    if (!benchmark)
        return;
    g_hash_table_remove(run->by_name, name);
    g_ptr_array_remove(run->benchmarks, benchmark);
}

void run_remove_where(Run *run, bool (*unwanted)(const Benchmark *benchmark, const void *data),
                      const void *data)
{
    gsize count = 0;
    g_autofree Benchmark **benchmarks = (Benchmark **)g_ptr_array_steal(run->benchmarks, &count);
    g_hash_table_remove_all(run->by_name);
    for (size_t i = 0; i < count; i++) {
        if (unwanted(benchmarks[i], data))
            benchmark_free(benchmarks[i]);
        else
            adopt(run, benchmarks[i]);
    }
}

bool run_rename(Run *run, Benchmark *benchmark, const char *name)
{
    if (run_find(run, name))
        return false;
    g_hash_table_remove(run->by_name, benchmark->name);
    g_free(benchmark->name);
    benchmark->name = g_strdup(name);
    g_hash_table_insert(run->by_name, benchmark->name, benchmark);
    return true;
}

void run_move_benchmarks(Run *into, Run *from)
{
    gsize count = 0;
    g_autofree void **benchmarks = g_ptr_array_steal(from->benchmarks, &count);
    g_hash_table_remove_all(from->by_name);
    for (size_t i = 0; i < count; i++)
        adopt(into, benchmarks[i]);
}

void run_set_environment(Run *run, const char *name, const char *value)
{
    g_tree_insert(run->environment, g_strdup(name), g_strdup(value));
}

Trailer *run_add_trailer(Run *run, const char *commit, const char *text)
{
    Trailer *trailer = g_memdup2(&(Trailer){g_strdup(commit), g_strdup(text)}, sizeof *trailer);
    g_ptr_array_add(run->trailers, trailer);
    return trailer;
}

Metric *benchmark_metric(const Benchmark *benchmark, const char *name)
{
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        Metric *metric = benchmark->metrics->pdata[i];
        if (g_str_equal(metric->name, name))
            return metric;
    }
    return NULL;
}

Metric *benchmark_take_metric(Benchmark *benchmark, Metric *metric)
{
    g_ptr_array_remove(benchmark->metrics, benchmark_metric(benchmark, metric->name));
    g_ptr_array_add(benchmark->metrics, metric);
    return metric;
}

const Profile *benchmark_first_profile(const Benchmark *benchmark)
{
    for (size_t mode = 0; mode < MODE_COUNT; mode++) {
        if (benchmark->profiles[mode])
            return benchmark->profiles[mode];
    }
    return NULL;
}

void benchmark_take_profile(Benchmark *benchmark, Mode mode, Profile *profile)
{
    profile_free(benchmark->profiles[mode]);
    benchmark->profiles[mode] = profile;
}

Profile **benchmark_profile_slot(const Benchmark *benchmark, size_t slot)
{
    Profile *const *profiles =
        slot < MODE_COUNT ? benchmark->profiles : benchmark->service_profiles;
    return (Profile **)&profiles[slot % MODE_COUNT];
}

const char *profile_slot_name(size_t slot)
{
    g_autofree char *name =
        g_strconcat(slot < MODE_COUNT ? "" : "service.", mode_name(slot % MODE_COUNT), NULL);
    return g_intern_string(name);
}

Observed *benchmark_add_observed(Benchmark *benchmark, const char *id, const char *unit)
{
    Observed *observed = g_new0(Observed, 1);
    observed->id = g_strdup(id);
    observed->unit = g_strdup(unit);
    observed->buckets = g_array_new(false, false, sizeof(Bucket));
    g_ptr_array_add(benchmark->observed, observed);
    return observed;
}

void benchmark_add_calls(Benchmark *benchmark, const char *function, const char *parameter,
                         const char *value, int64_t count)
{
    CallTally tally = {g_strdup(function), g_strdup(parameter), g_strdup(value), count};
    g_ptr_array_add(benchmark->calls, g_memdup2(&tally, sizeof tally));
}

void benchmark_note(Benchmark *benchmark, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(benchmark->notes, note, g_str_equal, NULL))
        g_ptr_array_add(benchmark->notes, g_steal_pointer(&note));
}

void benchmark_fail(Benchmark *benchmark, const GError *cause)
{
    if (benchmark->status != STATUS_OK)
        return;
    bool timed_out = g_error_matches(cause, TARE_ERROR, TARE_ERROR_TIMEOUT);
    benchmark->status = timed_out ? STATUS_TIMEOUT : STATUS_FAILED;
    benchmark->failure = g_strdup(cause->message);
}

const char *status_name(Status status)
{
    return (const char *[]){"ok", "failed", "timeout"}[status];
}
