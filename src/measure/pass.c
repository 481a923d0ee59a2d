#include "measure/pass.h"

#include "base/error.h"

// One benchmark during a pass.
typedef struct {
    char *name;
    Schedule *schedules[MOST_SCHEDULES];
    const Observation *seen[MOST_SIDES]; // in the present round
    bool is_present[MOST_SIDES];         // in the rounds before
    bool has_begun;
    // It was missing from a round, so that later ones would not pair up. A name with a time or a
    // process id in it never comes again, and each round would bring a new one to wait for.
    bool is_closed;
    bool came_late;
    bool knows_no_duets;
} Subject;

typedef struct {
    Pass *pass;
    GPtrArray *subjects; // of Subject, in the order in which they came
    GHashTable *by_name;
    size_t rounds;
    const char *no_duets_because; // as its harness says
} Loop;

static void subject_free(void *pointer)
{
    Subject *subject = pointer;
    for (size_t i = 0; i < MOST_SCHEDULES; i++)
        schedule_free(subject->schedules[i]);
    g_free(subject->name);
    g_free(subject);
}

static void loop_clear(Loop *loop)
{
    g_hash_table_unref(loop->by_name);
    g_ptr_array_unref(loop->subjects);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Loop, loop_clear)

static bool shares_trials(const Pass *pass)
{
    return pass->target.listed ? pass->target.listed[1] != NULL : !entry_is_command(pass->entry);
}

static ScheduleOptions options_for(const Pass *pass, const char *name)
{
    Entry *entry = pass->entry;
    ScheduleOptions options = {entry_spec_for_one(entry), entry->side_count,
                               .warms_itself = !entry_is_command(entry),
                               .shares_trials = shares_trials(pass)};
    options.spare_us = entry->for_one.name ? &entry->spare_us : NULL;
    size_t most_listed = 0;
    for (size_t side = 0; side < entry->side_count; side++) {
        options.known[side] = run_find(entry->runs[side], name);
        options.shares_directory |=
            side > 0 && g_str_equal(entry->sides[0]->root, entry->sides[side]->root);
        most_listed = MAX(most_listed, entry->suite.catalogues[side].names->len);
    }
    // Each entry has an equal share, which a suite divides among its benchmarks.
    options.family_size =
        entry->plan->family_size * MAX(most_listed + g_hash_table_size(entry->unlisted_names), 1);
    return options;
}

static Subject *subject_named(Loop *loop, const char *name)
{
    Subject *subject = g_hash_table_lookup(loop->by_name, name);
    if (subject)
        return subject;
    subject = g_new0(Subject, 1);
    subject->name = g_strdup(name);
    subject->came_late = loop->rounds > 0;
    ScheduleOptions options = options_for(loop->pass, name);
    loop->pass->schedule(loop->pass, &options, subject->schedules);
    g_ptr_array_add(loop->subjects, subject);
    g_hash_table_insert(loop->by_name, subject->name, subject);
    return subject;
}

static bool wants_round(Subject *subject, Round *round)
{
    bool wants = false;
    for (size_t i = 0; i < MOST_SCHEDULES && subject->schedules[i] && !subject->is_closed; i++)
        wants = wants || subject->schedules[i]->next(subject->schedules[i], round);
    return wants;
}

// Listed benchmarks that share trials take turns to choose the round, and each leaves once it is
// settled.
static bool next_round(Loop *loop, Round *round)
{
    const char *no_duets_because = loop->pass->entry->no_duets_because ?: loop->no_duets_because;
    bool found = false;
    for (size_t i = 0; i < loop->subjects->len; i++) {
        size_t first = loop->pass->target.listed ? loop->rounds : 0;
        Subject *subject = loop->subjects->pdata[(first + i) % loop->subjects->len];
        for (size_t j = 0; j < MOST_SCHEDULES && subject->schedules[j]; j++) {
            Schedule *schedule = subject->schedules[j];
            if (no_duets_because && !subject->knows_no_duets && schedule->forbid_duets)
                schedule->forbid_duets(schedule, no_duets_because);
        }
        subject->knows_no_duets = no_duets_because != NULL;
        if (found && !loop->pass->target.listed)
            continue;
        bool wants = wants_round(subject, found ? &(Round){0} : round);
        subject->is_closed |= !wants && loop->pass->target.listed;
        found |= wants;
    }
    return found;
}

// The listed benchmarks that stay, or NULL for unlisted ones. The names are borrowed.
static const char **keep_unsettled(const Loop *loop)
{
    if (!loop->pass->target.listed)
        return NULL;
    GPtrArray *names = g_ptr_array_new();
    for (size_t i = 0; i < loop->subjects->len; i++) {
        const Subject *subject = loop->subjects->pdata[i];
        if (!subject->is_closed)
            g_ptr_array_add(names, subject->name);
    }
    g_ptr_array_add(names, NULL);
    return (const char **)g_ptr_array_free(names, false);
}

static bool has_window(const Trial *trial, const char *name)
{
    for (size_t i = 0; i < trial->windows->len; i++) {
        if (g_str_equal(((const Window *)trial->windows->pdata[i])->name, name))
            return true;
    }
    return false;
}

// A round that is only for a profile or a cause fails no benchmark.
static bool note_failure(Entry *entry, const RoundResult *result, size_t side, const char *name,
                         const GError *failure, GError **error)
{
    if (!result->round.is_optional)
        return entry_fail(entry, side, name, failure, error);
    if (result->round.detail != DETAIL_TOTALS && entry_is_sound(entry, side, name))
        diagnostics_warn(entry->diagnostics, "no-profile", name ?: entry->spec->name, NULL,
                         "when it was run again for a profile, it %.*s",
                         (int)strcspn(failure->message, "\n"), failure->message);
    return true;
}

static bool note_failures(Entry *entry, const RoundResult *result, size_t side, GError **error)
{
    const Trial *trial = result->trials[side];
    for (size_t i = 0; i < trial->windows->len; i++) {
        const Window *window = trial->windows->pdata[i];
        if (window->failure && entry_selects(entry, window->name) &&
            !note_failure(entry, result, side, window->name, window->failure, error))
            return false;
    }
    if (!trial->benchmarks)
        return !trial->failure || note_failure(entry, result, side, NULL, trial->failure, error);
    g_autoptr(GError) silence = g_error_new(TARE_ERROR, TARE_ERROR_FAILED, "gave no result");
    for (const char *const *name = trial->benchmarks; *name; name++) {
        if ((trial->failure || !has_window(trial, *name)) &&
            !note_failure(entry, result, side, *name, trial->failure ?: silence, error))
            return false;
    }
    return true;
}

static void add_notes(Benchmark *benchmark, const GPtrArray *notes)
{
    for (size_t i = 0; i < notes->len; i++)
        benchmark_note(benchmark, "%s", (const char *)notes->pdata[i]);
}

static void replace_profile(Profile **kept, Profile **seen)
{
    if (!*seen)
        return;
    profile_free(*kept);
    *kept = g_steal_pointer(seen);
}

static void keep_observation(Loop *loop, size_t side, const Window *window,
                             Observation *observation)
{
    Entry *entry = loop->pass->entry;
    Benchmark *benchmark = entry_result(entry, side, window->name);
    add_notes(benchmark, window->notes);
    add_notes(benchmark, observation->notes);
    Mode mode = loop->pass->target.instrument->mode;
    replace_profile(&benchmark->profiles[mode], &observation->profile);
    replace_profile(&benchmark->service_profiles[mode], &observation->service_profile);
    benchmark->duration_ms += observation->duration_ms;
    loop->pass->has_values |= window->values && window->values->len > 0;
    subject_named(loop, window->name)->seen[side] = observation;
}

static void keep_side(Loop *loop, const RoundResult *result, size_t side)
{
    Entry *entry = loop->pass->entry;
    const Trial *trial = result->trials[side];
    for (size_t i = 0; !trial->benchmarks && i < trial->windows->len; i++)
        g_hash_table_add(entry->unlisted_names,
                         g_strdup(((const Window *)trial->windows->pdata[i])->name));
    for (size_t i = 0; i < trial->windows->len; i++) {
        Observation *observation = result->observations[side]->pdata[i];
        if (observation)
            keep_observation(loop, side, trial->windows->pdata[i], observation);
    }
    loop->no_duets_because = loop->no_duets_because ?: trial->no_duets_because;
    // Asking for a profile may change what a runtime prints.
    if (trial->prints_result && !trial->failure && result->round.detail == DETAIL_TOTALS &&
        !entry->spec->size_path) {
        entry_note_output(entry, side);
        entry->real_outputs += side == 0 && !trial->clock_is_virtual;
    }
}

static void hand_to_schedules(const Entry *entry, Subject *subject, const Round *round)
{
    bool is_seen = false;
    for (size_t side = 0; side < entry->side_count; side++) {
        const Benchmark *result = run_find(entry->runs[side], subject->name);
        bool has_failed = result && result->status != STATUS_OK;
        subject->is_closed |= subject->has_begun && !round->is_optional && !has_failed &&
                              subject->is_present[side] != (subject->seen[side] != NULL);
        is_seen |= subject->seen[side] != NULL;
    }
    for (size_t i = 0; i < MOST_SCHEDULES && subject->schedules[i] && !subject->is_closed; i++)
        subject->schedules[i]->add(subject->schedules[i], round, subject->seen);
    subject->is_closed |= subject->came_late || (!is_seen && !round->is_optional);
    for (size_t side = 0; !round->is_optional && side < entry->side_count; side++)
        subject->is_present[side] = subject->seen[side] != NULL;
    subject->has_begun |= !round->is_optional;
    memset(subject->seen, 0, sizeof subject->seen);
}

static bool take_round(Loop *loop, const Round *round, GError **error)
{
    Pass *pass = loop->pass;
    Entry *entry = pass->entry;
    g_auto(RoundResult) result = {0};
    g_autofree const char **unsettled = keep_unsettled(loop);
    Target target = pass->target;
    target.listed = unsettled;
    if (!round_run(entry, &target, round, &result, error))
        return false;
    bool has_failure = false;
    for (size_t side = 0; side < entry->side_count; side++) {
        const Trial *trial = result.trials[side];
        has_failure |= trial && trial->failure;
        pass->failed_together |=
            trial && trial->failure && trial->benchmarks && trial->benchmarks[1];
    }
    if (pass->failed_together)
        return true;
    // One side's profile is of no use beside the other's of another kind of run.
    bool is_lost = has_failure && round->detail == DETAIL_NAMED_PROFILE;
    for (size_t side = 0; side < entry->side_count && !is_lost; side++) {
        if (!result.trials[side])
            continue;
        keep_side(loop, &result, side);
        if (!note_failures(entry, &result, side, error))
            return false;
    }
    for (size_t i = 0; i < loop->subjects->len; i++) {
        Subject *subject = loop->subjects->pdata[i];
        hand_to_schedules(entry, subject, &result.round);
        subject->is_closed |= has_failure && round->is_optional && pass->target.wanted;
    }
    loop->rounds++;
    return true;
}

static void finish(Entry *entry, const Subject *subject)
{
    Benchmark *results[MOST_SIDES] = {NULL};
    for (size_t side = 0; side < entry->side_count; side++) {
        Benchmark *result = run_find(entry->runs[side], subject->name);
        results[side] = result && result->status == STATUS_OK ? result : NULL;
    }
    for (size_t i = 0; i < MOST_SCHEDULES && subject->schedules[i]; i++) {
        if (subject->schedules[i]->finish)
            subject->schedules[i]->finish(subject->schedules[i], results);
    }
}

bool pass_run(Pass *pass, GError **error)
{
    Entry *entry = pass->entry;
    g_auto(Loop) loop = {pass, g_ptr_array_new_with_free_func(subject_free),
                         g_hash_table_new(g_str_hash, g_str_equal)};
    // Unlisted benchmarks have no names yet, so the entry's own stands in to ask for the first
    // round.
    for (const char *const *name = pass->target.listed ?: (const char *[]){entry->spec->name, NULL};
         *name; name++)
        subject_named(&loop, *name);

    const char *title = pass->target.listed && !shares_trials(pass) ? pass->target.listed[0] : NULL;
    Round round;
    for (size_t number = 1; !pass->failed_together && next_round(&loop, &round); number++) {
        entry_progress(entry, "%s: %s%s%s %zu", mode_name(pass->target.instrument->mode),
                       title ?: "", title ? ", " : "",
                       round.detail == DETAIL_TOTALS ? "round" : "profile", number);
        if (!take_round(&loop, &round, error))
            return false;
    }
    for (size_t i = 0; i < loop.subjects->len && !pass->failed_together; i++)
        finish(entry, loop.subjects->pdata[i]);
    return true;
}

bool pass_narrow(Pass *pass, Mode mode, bool (*needs_it)(const Entry *, Mode, const char *))
{
    const Entry *entry = pass->entry;
    g_autofree void *unlisted = g_hash_table_get_keys_as_array(entry->unlisted_names, NULL);
    const char *own[] = {entry->spec->name, NULL};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const char *const *name = pass->target.listed
                                       ?: entry_is_command(entry) ? own
                                                                  : unlisted;
         *name; name++) {
        if (needs_it(entry, mode, *name))
            g_strv_builder_add(builder, *name);
    }
    pass->names = g_strv_builder_end(builder);
    pass->target.listed = pass->target.listed ? (const char *const *)pass->names : NULL;
    pass->target.wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **name = pass->names; *name; name++)
        g_hash_table_add(pass->target.wanted, *name);
    return *pass->names != NULL;
}

void pass_clear(Pass *pass)
{
    g_clear_pointer(&pass->target.wanted, g_hash_table_unref);
    g_strfreev(pass->names);
}
