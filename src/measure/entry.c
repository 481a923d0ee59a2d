#include "measure/entry.h"

#include "base/error.h"
#include "base/masking.h"
#include "schedule/budget.h"

static bool enter(Entry *entry, size_t side, const char *const *argv, GError **error)
{
    g_autoptr(GError) cause = NULL;
    Stage *stage = &entry->stages[side];
    if (!stage_enter(stage, entry->spec, entry->sides[side], argv, entry->stages, side, &cause))
        return entry_fail(entry, side, NULL, cause, error);
    entry->suite.commands[side] = stage->command;
    entry->digests[side] = stage_output_digest(stage);
    return true;
}

// Without its set-up, which a filter that leaves the entry out is meant to save.
static bool runs_a_harness(const Spec *spec, const Side *side, const char *const *argv)
{
    Spec bare = *spec;
    bare.setup = bare.teardown = NULL;
    Stage stage;
    bool runs_one = stage_enter(&stage, &bare, side, argv, NULL, 0, NULL) &&
                    harness_for(&(Suite){&bare, 1, {stage.command}}, NULL) != &HARNESS_COMMAND;
    stage_leave(&stage, NULL);
    return runs_one;
}

bool entry_is_wanted(const Plan *plan, const Spec *spec, const GPtrArray *sides,
                     const CommandSide *commands)
{
    bool is_wanted = selection_has_entry(plan->selection, spec);
    for (size_t i = 0; !is_wanted && selection_shard_has(plan->selection, spec) && i < sides->len;
         i++)
        is_wanted = runs_a_harness(spec, sides->pdata[i], commands ? commands[i].argv : NULL);
    return is_wanted;
}

Entry *entry_new(const Plan *plan, size_t position, const GPtrArray *sides,
                 const CommandSide *commands, Diagnostics *diagnostics, GError **error)
{
    const Spec *spec = plan->specs->pdata[position];
    g_autoptr(Entry) entry = g_new0(Entry, 1);
    *entry = (Entry){plan,
                     spec,
                     position,
                     sides->len,
                     .diagnostics = diagnostics,
                     .start_us = g_get_monotonic_time(),
                     .suite = {spec, sides->len, .diagnostics = diagnostics},
                     .unlisted_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .is_warm = spec->size_path != NULL};
    for (size_t side = 0; side < sides->len; side++) {
        entry->sides[side] = sides->pdata[side];
        entry->runs[side] = run_new("tare");
        catalogue_init(&entry->suite.catalogues[side]);
    }
    for (size_t side = 0; side < sides->len; side++) {
        if (!enter(entry, side, commands ? commands[side].argv : NULL, error))
            return NULL;
    }
    entry->date_us = g_get_real_time();
    if (!(entry->harness = harness_for(&entry->suite, error)))
        return NULL;
    if (entry->harness->open)
        entry->harness->open(&entry->suite);
    return g_steal_pointer(&entry);
}

// A service that died voids what was measured against it.
static void leave(Entry *entry)
{
    if (entry->harness && entry->harness->close)
        entry->harness->close(&entry->suite);
    entry->harness = NULL;
    for (size_t side = entry->side_count; side-- > 0;) {
        g_autoptr(GError) cause = NULL;
        if (!stage_leave(&entry->stages[side], &cause))
            entry_fail(entry, side, NULL, cause, NULL);
    }
}

void entry_free(Entry *entry)
{
    if (!entry)
        return;
    leave(entry);
    for (size_t side = 0; side < entry->side_count; side++) {
        run_free(entry->runs[side]);
        catalogue_clear(&entry->suite.catalogues[side]);
        output_digest_free(entry->digests[side]);
    }
    g_hash_table_unref(entry->unlisted_names);
    g_free(entry->no_duets_because);
    g_free(entry);
}

InstrumentOptions entry_instrument_options(const Entry *entry, Mode mode)
{
    return (InstrumentOptions){&entry->plan->settings,
                               entry->spec,
                               mode,
                               entry->side_count,
                               entry->sides[entry->side_count - 1]->root,
                               entry->diagnostics};
}

bool entry_is_command(const Entry *entry)
{
    return entry->harness == &HARNESS_COMMAND;
}

bool entry_selects(const Entry *entry, const char *name)
{
    return selection_has(entry->plan->selection, entry->spec, name);
}

const Spec *entry_spec_for_one(Entry *entry)
{
    const GPtrArray *names = entry->suite.catalogues[entry->side_count - 1].names;
    if (names->len == 0)
        return entry->spec;
    if (entry->for_one.name)
        return &entry->for_one;
    size_t count = 0;
    for (size_t i = 0; i < names->len; i++)
        count += entry_selects(entry, names->pdata[i]);
    entry->for_one = *entry->spec;
    entry->for_one.budget_ms = budget_share_ms(entry->spec, count);
    entry->spare_us = budget_spare_us(entry->spec, entry->side_count, count);
    return &entry->for_one;
}

Benchmark *entry_result(Entry *entry, size_t side, const char *name)
{
    const Spec *spec = entry->spec;
    Benchmark *benchmark = run_find(entry->runs[side], name ?: spec->name);
    if (benchmark)
        return benchmark;
    benchmark = run_benchmark(entry->runs[side], name ?: spec->name);
    benchmark->suite = name && !entry_is_command(entry) ? g_strdup(spec->name) : NULL;
    benchmark->gate = spec->gate;
    benchmark->same_output = spec->same_output;
    g_strfreev(benchmark->gate_metrics);
    benchmark->gate_metrics = g_strdupv(spec->gate_metrics);
    limits_set_all(benchmark->limits, spec->limits);
    return benchmark;
}

bool entry_is_sound(const Entry *entry, size_t side, const char *name)
{
    const Benchmark *benchmark = name ? run_find(entry->runs[side], name) : NULL;
    return !entry->has_failed[side] && (!benchmark || benchmark->status == STATUS_OK);
}

bool entry_fail(Entry *entry, size_t side, const char *name, const GError *cause, GError **error)
{
    // A harness's own report of a failure may quote the environment too.
    g_autofree char *message = mask_secrets(cause->message, entry->spec->env);
    g_autoptr(GError) failure = g_error_new_literal(cause->domain, cause->code, message);
    if (error_is_users(failure) && !entry->sides[side]->build_failure)
        side_check_disk(entry->stages[side].side, failure);
    if (!error_is_users(failure)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    entry->has_failed[side] |= !name;
    benchmark_fail(entry_result(entry, side, name), failure);
    return true;
}

void entry_note_output(Entry *entry, size_t side)
{
    OutputSum sum = output_digest_take(entry->digests[side]);
    g_autofree char *digest = g_strdup_printf("%016" G_GINT64_MODIFIER "x", sum.hash);
    Printed *output = &entry_result(entry, side, NULL)->output;
    if (!output->digest)
        *output = (Printed){g_steal_pointer(&digest), (int64_t)sum.bytes, true};
    else
        output->is_steady &= g_str_equal(output->digest, digest);
}

void entry_progress(const Entry *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *activity = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    unsigned total = entry->plan->specs->len;
    g_autofree char *position =
        total > 1 ? g_strdup_printf("[%zu/%u] ", entry->position + 1, total) : NULL;
    g_autofree char *line =
        g_strdup_printf("%s%s: %s", position ?: "", entry->spec->name, activity);
    entry->plan->show_progress(line);
}

// Every side is measured by one tare.yml, so an older one may well fail for want of a benchmark
// that came later. Only then is its failure no failure.
static void excuse_if_too_old(Entry *entry, size_t side)
{
    const Side *old = entry->sides[side];
    const Side *head = entry->sides[entry->side_count - 1];
    bool is_variant =
        old != head && old->dirty == head->dirty && g_strcmp0(old->sources, head->sources) == 0;
    if (!entry->has_failed[side] || is_variant || !old->work_tree)
        return;
    const char *missing = side_missing_file(old, entry->spec, old->work_tree);
    bool lacks = side_lacks_benchmark(old, entry->spec, head) ||
                 (old == head && missing && !old->build_failure);
    // Once its files have been brought, its failure is a real one.
    if (!lacks || (*entry->plan->overlay && !missing))
        return;
    run_remove(entry->runs[side], entry->spec->name);
    g_autofree char *cure = g_strdup_printf(
        "to run it there too, bring its sources from the work tree: --with PATH%s%s",
        missing ? ", for whatever gives " : "", missing ?: "");
    diagnostics_warn(entry->diagnostics, NEW_BENCHMARK, entry->spec->name, cure,
                     "an older revision lacks this benchmark, so it was not measured there");
}

static bool is_taken(const Record *record, const char *name)
{
    for (size_t side = 0; side < record->run_count; side++) {
        if (run_find(record->runs[side], name))
            return true;
    }
    return false;
}

// Two suites may use one name; the later is then known by its suite as well.
static void keep_names_apart(const Entry *entry, Run *own, const Record *record)
{
    for (size_t i = 0; i < own->benchmarks->len; i++) {
        Benchmark *benchmark = own->benchmarks->pdata[i];
        while (is_taken(record, benchmark->name)) {
            g_autofree char *name = g_strdup_printf("%s (%s)", benchmark->name, entry->spec->name);
            if (!run_rename(own, benchmark, name))
                break;
        }
    }
}

void entry_hand_over(Entry *entry, Record *record)
{
    leave(entry);
    int64_t duration_ms = (g_get_monotonic_time() - entry->start_us) / 1000;
    size_t head = entry->side_count - 1;
    if (entry->has_failed[head])
        side_explain_failure(entry->sides[head], entry->spec, entry->diagnostics);
    for (size_t side = 0; side < entry->side_count; side++) {
        if (side < head || entry->plan->spans_history)
            excuse_if_too_old(entry, side);
        keep_names_apart(entry, entry->runs[side], record);
    }
    for (size_t side = 0; side < entry->side_count; side++) {
        const GPtrArray *results = entry->runs[side]->benchmarks;
        for (size_t i = 0; i < results->len; i++) {
            Benchmark *benchmark = results->pdata[i];
            benchmark->position = (int64_t)entry->position;
            if (!benchmark->suite || !benchmark->duration_ms)
                benchmark->duration_ms = duration_ms / results->len;
        }
        run_move_benchmarks(record->runs[side], entry->runs[side]);
    }
}
