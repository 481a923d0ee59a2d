#include "measure/modes.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "measure/explain.h"
#include "measure/pass.h"

enum { OUTPUTS_TO_CONFIRM = 2 };

// Appends to `unlisted`, which may be NULL, the benchmarks that the program named only as it ran.
static bool list_side(Entry *entry, size_t side, GPtrArray *unlisted, GError **error)
{
    if (entry->is_listed[side] || entry->has_failed[side])
        return true;
    entry->is_listed[side] = true;
    entry_progress(entry, "listing its benchmarks");
    if (entry->harness->list) {
        g_autoptr(GError) cause = NULL;
        return entry->harness->list(&entry->suite, side, &cause) ||
               entry_fail(entry, side, NULL, cause, error);
    }
    g_autoptr(Instrument) listener = listener_new();
    Round round = {{SAMPLING_ALONE, {side}, 1, -1}};
    g_auto(RoundResult) result = {0};
    if (!round_run(entry, &(Target){listener}, &round, &result, error))
        return false;
    const Trial *trial = result.trials[side];
    for (size_t i = 0; unlisted && i < trial->windows->len; i++)
        g_ptr_array_add(unlisted, g_strdup(((const Window *)trial->windows->pdata[i])->name));
    return !trial->failure || entry_fail(entry, side, NULL, trial->failure, error);
}

static void schedule_measuring(const Pass *pass, const ScheduleOptions *options,
                               Schedule **schedules)
{
    const Entry *entry = pass->entry;
    if (pass->target.instrument->marking == MARK_BY_CLOCK) {
        schedules[0] = schedule_timed(options);
        schedules[1] = entry_is_command(entry) ? NULL : schedule_values(options);
    } else if (entry_is_command(entry) && explain_is_due_anyway(entry)) {
        schedules[0] = schedule_profile(options, true);
        schedules[1] = schedule_repeat(options);
    } else {
        schedules[0] = schedule_repeat(options);
    }
}

static void schedule_observing(G_GNUC_UNUSED const Pass *pass, const ScheduleOptions *options,
                               Schedule **schedules)
{
    schedules[0] = schedule_values(options);
}

static void schedule_one_run(G_GNUC_UNUSED const Pass *pass, const ScheduleOptions *options,
                             Schedule **schedules)
{
    schedules[0] = schedule_once(options);
}

static bool run_natively(Pass *pass, GError **error)
{
    InstrumentOptions options = entry_instrument_options(pass->entry, MODE_TIME);
    g_autoptr(Instrument) clock = pass->target.instrument = clock_new(&options, error);
    return clock && pass_run(pass, error);
}

static bool has_unlisted(const Entry *entry)
{
    bool has_any = false;
    for (size_t side = 0; side < entry->side_count; side++)
        has_any |= !entry->has_failed[side] && entry->suite.catalogues[side].has_unlisted;
    return has_any;
}

// For an instrument that cannot tell apart the benchmarks of one process. A wrapper may yet turn
// out to start only programs that can be asked for one.
static bool decline_unlisted(Entry *entry, Mode mode, GError **error)
{
    for (size_t side = 0; side < entry->side_count; side++) {
        if (entry->suite.catalogues[side].names->len == 0 && !list_side(entry, side, NULL, error))
            return false;
    }
    if (!has_unlisted(entry))
        return true;
    const char *cause =
        "calls can be counted only for benchmarks that can be run one by one, as libtare's can";
    const char *cure = "to count those of the whole command, list it under `run:`";
    if (entry->spec->modes == 1U << mode)
        return fail(error, TARE_ERROR_UNSUPPORTED, "%s: %s; %s", entry->spec->name, cause, cure);
    diagnostics_warn(entry->diagnostics, "calls-not-counted", entry->spec->name, cure, "%s", cause);
    return true;
}

// Measures the `listed` benchmarks together, or with NULL the unlisted ones. Sets `must_part` if
// they have to be taken one by one instead.
static bool measure_together(Entry *entry, Mode mode, const char *const *listed, bool *must_part,
                             GError **error)
{
    InstrumentOptions options = entry_instrument_options(entry, mode);
    g_autoptr(Instrument) instrument = instrument_new(&options, error);
    if (!instrument)
        return false;
    if (instrument->needs_own_process && !listed && !entry_is_command(entry))
        return decline_unlisted(entry, mode, error);
    *must_part = instrument->needs_own_process && listed && listed[1];
    Pass pass = {entry, {instrument, listed}, schedule_measuring};
    if (*must_part || !pass_run(&pass, error))
        return *must_part;
    if ((*must_part = pass.failed_together))
        return true;

    // A benchmark's own values have to come from native runs, whatever the mode.
    ModeSet earlier_or_time = ((1U << mode) - 1) | 1U << MODE_TIME;
    if (pass.has_values && !(entry->spec->modes & earlier_or_time) &&
        !run_natively(&(Pass){entry, {NULL, listed}, schedule_observing}, error))
        return false;
    return explain(entry, instrument, listed, error);
}

static gboolean is_selected(void *name, G_GNUC_UNUSED void *value, void *entry)
{
    return entry_selects(entry, name);
}

// The selected ones of every side, each once, with the head's first. The strings are borrowed.
static GPtrArray *listed_names(const Entry *entry)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t side = entry->side_count; side-- > 0;) {
        const GPtrArray *own = entry->suite.catalogues[side].names;
        for (size_t i = 0; !entry->has_failed[side] && i < own->len; i++) {
            if (g_hash_table_add(seen, own->pdata[i]) && entry_selects(entry, own->pdata[i]))
                g_ptr_array_add(names, own->pdata[i]);
        }
    }
    g_ptr_array_add(names, NULL);
    return names;
}

static bool measure_mode(Entry *entry, Mode mode, GError **error)
{
    for (size_t side = 0; side < entry->side_count; side++) {
        const Catalogue *catalogue = &entry->suite.catalogues[side];
        if (!catalogue->has_unlisted && catalogue->names->len == 0 &&
            !list_side(entry, side, NULL, error))
            return false;
    }
    bool must_part = false;
    bool wants_unlisted = g_hash_table_size(entry->unlisted_names) == 0 ||
                          g_hash_table_find(entry->unlisted_names, is_selected, entry);
    if (has_unlisted(entry) && wants_unlisted &&
        !measure_together(entry, mode, NULL, &must_part, error))
        return false;

    g_autoptr(GPtrArray) listed = listed_names(entry);
    const char *const *names = (const char *const *)listed->pdata;
    must_part = !entry->suite.catalogues[entry->side_count - 1].runs_together;
    if (!must_part && *names && !measure_together(entry, mode, names, &must_part, error))
        return false;
    for (bool unused = false; must_part && *names; names++) {
        if (!measure_together(entry, mode, (const char *[]){*names, NULL}, &unused, error))
            return false;
    }
    return true;
}

// Under the engine, a time or a process id in the output is the same in every run, and yet differs
// between the sides. Only native runs can show that such output is not steady.
static bool has_unconfirmed_output(const Entry *entry)
{
    const Benchmark *base = run_find(entry->runs[0], entry->spec->name);
    bool differs = false;
    for (size_t side = 1; base && base->output.is_steady && side < entry->side_count; side++) {
        const Benchmark *other = run_find(entry->runs[side], entry->spec->name);
        differs |= other && other->output.is_steady && !entry->has_failed[side] &&
                   !g_str_equal(other->output.digest, base->output.digest);
    }
    return differs && !entry->has_failed[0] && entry->real_outputs < OUTPUTS_TO_CONFIRM;
}

bool modes_measure(Entry *entry, GError **error)
{
    for (size_t mode = 0; mode < MODE_COUNT; mode++) {
        bool applies = entry->spec->size_path
                           ? mode == MODE_SIZE
                           : mode != MODE_SIZE && entry->spec->modes & 1U << mode;
        if (applies && !measure_mode(entry, mode, error))
            return false;
    }
    for (size_t i = 0; i < OUTPUTS_TO_CONFIRM && has_unconfirmed_output(entry); i++) {
        if (!run_natively(&(Pass){entry, .schedule = schedule_one_run}, error))
            return false;
    }
    return interrupt_check(error);
}

bool modes_name_benchmarks(Entry *entry, GPtrArray *names, GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func(g_free);
    if (!list_side(entry, 0, found, error))
        return false;
    if (entry->has_failed[0])
        return fail(error, TARE_ERROR_FAILED, "%s: %s", entry->spec->name,
                    entry_result(entry, 0, NULL)->failure);
    const Catalogue *catalogue = &entry->suite.catalogues[0];
    g_ptr_array_extend(found, catalogue->names, (GCopyFunc)(void (*)(void))g_strdup, NULL);
    // Some programs name their benchmarks only to a counter.
    if (found->len == 0 && catalogue->has_unlisted) {
        if (!measure_together(entry, MODE_INSTRUCTIONS, NULL, &(bool){false}, error))
            return false;
        for (size_t i = 0; !entry->has_failed[0] && i < entry->runs[0]->benchmarks->len; i++)
            g_ptr_array_add(
                found, g_strdup(((const Benchmark *)entry->runs[0]->benchmarks->pdata[i])->name));
    }
    if (found->len == 0 && (entry->has_failed[0] || g_hash_table_size(entry->unlisted_names) == 0))
        return fail(
            error, TARE_ERROR_FAILED,
            "%s names no benchmark; check that it is built with a harness that tare knows and "
            "that its arguments select any, or list it under `run:` to measure it whole",
            entry->spec->name);
    for (size_t i = 0; i < found->len; i++) {
        if (entry_selects(entry, found->pdata[i]))
            g_ptr_array_add(names, g_strdup(found->pdata[i]));
    }
    return true;
}
