#include "measure/round.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "measure/service_trial.h"
#include "workspace/leftovers.h"

enum { MOST_TRIES = 17, MOST_WARM_UPS = 3, MOST_COLLISION_TRIES = 5 };

// One try at a round.
typedef struct {
    Entry *entry;
    const Target *target;
    RoundResult *result;
    bool is_watched;
} Try;

static void clear_side(RoundResult *result, size_t side)
{
    g_clear_pointer(&result->observations[side], g_ptr_array_unref);
    g_clear_pointer(&result->trials[side], trial_free);
    g_clear_pointer(&result->services[side], trial_free);
    g_clear_pointer(&result->listed[side], g_strfreev);
}

void round_result_clear(RoundResult *result)
{
    for (size_t side = 0; side < MOST_SIDES; side++)
        clear_side(result, side);
}

// Returns whether the side has any part in the round.
static bool choose_benchmarks(const Try *try, size_t side)
{
    const Entry *entry = try->entry;
    const Catalogue *catalogue = &entry->suite.catalogues[side];
    if (try->target->runs_failed_sides ? !entry->suite.commands[side] : entry->has_failed[side])
        return false;
    if (!try->target->listed)
        return catalogue->has_unlisted || try->target->instrument->marking == MARK_NAMES;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *const *name = try->target->listed; *name; name++) {
        if (catalogue_has(catalogue, *name) && entry_is_sound(entry, side, *name))
            g_strv_builder_add(names, *name);
    }
    try->result->listed[side] = g_strv_builder_end(names);
    return *try->result->listed[side] != NULL;
}

static Trial *trial_for(const Try *try, size_t side, const Command *command)
{
    const Entry *entry = try->entry;
    const Instrument *instrument = try->target->instrument;
    const Round *round = &try->result->round;
    Trial *trial = trial_new(entry->spec, command);
    trial->side = side;
    trial->side_count = entry->side_count;
    trial->root = entry->stages[side].side->root;
    trial->marking = instrument->marking;
    trial->clock_is_virtual = instrument->clock_is_virtual;
    trial->clock_tells_all = instrument->clock_tells_all;
    trial->detail = round->detail;
    trial->world = round->world;
    trial->date_us = entry->date_us;
    trial->is_only_instrument = entry->spec->modes == 1U << instrument->mode;
    trial->is_warm_up = try->is_watched && instrument->is_easily_disturbed;
    trial->diagnostics = entry->diagnostics;
    trial->show_progress = entry->plan->show_progress;
    return trial;
}

static bool prepare_side(const Try *try, size_t side, GError **error)
{
    Entry *entry = try->entry;
    Instrument *instrument = try->target->instrument;
    const Turn *turn = &try->result->round.turn;
    Stage *stage = &entry->stages[side];
    Trial *trial = try->result->trials[side] = trial_for(try, side, stage->command);
    trial->benchmarks = (const char *const *)try->result->listed[side];
    trial->used_files = stage->files && !try->is_watched ? file_log_uses(stage->files) : NULL;
    trial->core = turn->sampling == SAMPLING_DUET ? turn->core : -1;
    if (!entry->harness->prepare(&entry->suite, trial, error))
        return false;
    trial->command->timeout_ms = turn_timeout_ms(turn, trial->command->timeout_ms);
    if (trial->prints_result) {
        output_digest_take(entry->digests[side]);
        trial->process_options.output_digest = entry->digests[side];
    }
    if (try->is_watched)
        leftovers_watch(stage, &trial->process_options);
    if (instrument->attach && !instrument->attach(instrument, trial, error))
        return false;

    // A service's work can be given to one benchmark only if the client runs no other.
    if (!stage->service_command || !entry_is_command(entry) ||
        instrument->service_use == SERVICE_UNSEEN)
        return true;
    Trial *service = try->result->services[side] = trial_for(try, side, stage->service_command);
    service->is_service = service->has_windows = true;
    return !instrument->attach || instrument->attach(instrument, service, error);
}

// How many of the trials run at once.
static size_t group_size(const Try *try, Trial *const *trials, size_t count)
{
    const Entry *entry = try->entry;
    if (try->result->round.turn.sampling == SAMPLING_DUET)
        return count;
    bool saves_time = try->target->instrument->ignores_load && !try->is_watched &&
                      !entry->no_duets_because && !entry->spec->service_run &&
                      entry->spec->pairing != PAIRING_IN_TURN;
    for (size_t i = 1; i < count; i++)
        saves_time &= g_strcmp0(trials[0]->command->directory, trials[i]->command->directory) != 0;
    return saves_time ? MIN(count, g_get_num_processors()) : 1;
}

static bool run_group(const Try *try, Trial *const *trials, size_t count, GError **error)
{
    Instrument *instrument = try->target->instrument;
    for (size_t i = 0; i < count; i++) {
        size_t side = trials[i]->side;
        if (!service_trial_begin(&try->entry->stages[side], instrument, try->result->services[side],
                                 trials[i], error))
            return false;
    }
    if (!(instrument->run ? instrument->run(instrument, trials, count, error)
                          : trials_run(trials, count, error)))
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t side = trials[i]->side;
        if (!service_trial_end(&try->entry->stages[side], instrument, try->result->services[side],
                               trials[i], error) ||
            (instrument->collect && !instrument->collect(instrument, trials[i], error)))
            return false;
        if (!trials[i]->is_void)
            try->entry->harness->read(&try->entry->suite, trials[i]);
    }
    return true;
}

static bool any_trial(const RoundResult *result, bool (*holds)(const Trial *trial))
{
    for (size_t side = 0; side < MOST_SIDES; side++) {
        if (result->trials[side] && !result->is_final[side] && holds(result->trials[side]))
            return true;
    }
    return false;
}

static bool is_void(const Trial *trial)
{
    return trial->is_void;
}

static bool has_failed(const Trial *trial)
{
    return g_error_matches(trial->failure, TARE_ERROR, TARE_ERROR_FAILED);
}

static bool has_any_failure(const Trial *trial)
{
    return trial->failure != NULL;
}

// Sets `ran_at_once` if any two trials did.
static bool try_once(const Try *try, const Round *round, bool *ran_at_once, GError **error)
{
    RoundResult *result = try->result;
    Instrument *instrument = try->target->instrument;
    Trial *trials[MOST_SIDES];
    size_t count = 0;
    bool keeps_timeouts = result->round.turn.sampling != SAMPLING_DUET;
    result->round = *round;
    result->round.turn.side_count = 0;
    for (size_t i = 0; i < round->turn.side_count; i++) {
        size_t side = round->turn.order[i];
        const Trial *earlier = result->trials[side];
        result->is_final[side] |= keeps_timeouts && earlier && !earlier->is_void &&
                                  g_error_matches(earlier->failure, TARE_ERROR, TARE_ERROR_TIMEOUT);
        if (!result->is_final[side])
            clear_side(result, side);
        if (result->trials[side] || choose_benchmarks(try, side))
            result->round.turn.order[result->round.turn.side_count++] = side;
    }
    for (size_t i = 0; i < result->round.turn.side_count; i++) {
        size_t side = result->round.turn.order[i];
        if (result->trials[side])
            continue;
        if (!prepare_side(try, side, error))
            return false;
        trials[count++] = result->trials[side];
    }
    *ran_at_once = false;
    if (count == 0 || any_trial(result, is_void))
        return true;
    if (instrument->begin_round)
        instrument->begin_round(instrument, trials, count);
    size_t size = group_size(try, trials, count);
    *ran_at_once = size > 1;
    for (size_t i = 0; i < count; i += size) {
        if (!interrupt_check(error) || !run_group(try, trials + i, MIN(size, count - i), error))
            return false;
    }
    return true;
}

static void forbid_duets(Entry *entry, const char *reason, const char *detail)
{
    if (!entry->no_duets_because)
        entry->no_duets_because = g_strconcat(reason, detail, NULL);
}

// Sets `is_lost` if the watched round must be run again.
static bool heed_leftovers(Try *try, bool *is_lost, GError **error)
{
    Entry *entry = try->entry;
    Leftovers found = {0};
    if (!leftovers_assess(entry->stages, entry->side_count, &found, error))
        return false;
    if (found.shared_path)
        forbid_duets(entry, "the sides both use ", found.shared_path);
    bool has_sound_side = false;
    for (size_t side = 0; side < entry->side_count; side++) {
        const Trial *trial = try->result->trials[side];
        has_sound_side |= trial && !trial->failure;
        if (!trial || !trial->failure || try->result->is_final[side])
            continue;
        // A crash on a cold start is no less a crash.
        try->result->is_final[side] = !leftovers_hindered(&entry->stages[side]);
        *is_lost |= !try->result->is_final[side];
    }
    *is_lost |= has_sound_side && (found.left_files || found.warm_again ||
                                   try->target->instrument->is_easily_disturbed);
    if (*is_lost)
        entry->date_us = g_get_real_time();
    // A harness warms its benchmarks up itself, and keeps new records with every run.
    bool may_fill_more = found.left_files && entry_is_command(entry);
    entry->is_warm = !has_sound_side ||
                     (!found.warm_again && (!may_fill_more || ++entry->warm_ups == MOST_WARM_UPS));
    return true;
}

static void mention_duet(GError *failure)
{
    int line_length = (int)strcspn(failure->message, "\n");
    g_autofree char *message = failure->message;
    failure->message =
        g_strdup_printf("%.*s, once, while both sides ran at the same time; if they share a file "
                        "or a port, use `--pairing in-turn`%s",
                        line_length, message, message + line_length);
}

// A duet has failed. If the sides pass in turn and then duet after duet, the program fails now and
// then, and that failure stands. Otherwise `collides` is set, so that only runs in turn count.
static bool examine_duet(const Try *failed, const Round *duet, bool *collides, GError **error)
{
    Round in_turn = *duet;
    in_turn.turn.sampling = SAMPLING_IN_TURN;
    int64_t end_us = g_get_monotonic_time() + failed->entry->spec->budget_ms * 1000;
    for (size_t i = 0;
         !*collides && i <= MOST_COLLISION_TRIES && (i < 2 || g_get_monotonic_time() < end_us);
         i++) {
        g_auto(RoundResult) again = {0};
        bool ran_at_once = false;
        if (!try_once(&(Try){failed->entry, failed->target, &again}, i ? duet : &in_turn,
                      &ran_at_once, error))
            return false;
        *collides = any_trial(&again, has_any_failure);
    }
    for (size_t side = 0; !*collides && side < MOST_SIDES; side++) {
        const Trial *trial = failed->result->trials[side];
        if (trial && trial->failure)
            mention_duet(trial->failure);
    }
    return true;
}

static bool wants_window(const Try *try, const Window *window)
{
    GHashTable *wanted = try->target->wanted;
    return !window->failure && (wanted ? g_hash_table_contains(wanted, window->name)
                                       : entry_selects(try->entry, window->name));
}

static bool observe_side(const Try *try, size_t side, GPtrArray *profiles, GError **error)
{
    Instrument *instrument = try->target->instrument;
    Trial *trial = try->result->trials[side];
    GPtrArray *observations = try->result->observations[side] =
        g_ptr_array_new_with_free_func((GDestroyNotify)observation_free);
    for (size_t i = 0; i < trial->windows->len; i++) {
        const Window *window = trial->windows->pdata[i];
        Observation *observation =
            instrument->observe && wants_window(try, window) ? observation_new() : NULL;
        g_ptr_array_add(observations, observation);
        if (!observation)
            continue;
        if (trial->spec->service_run && !entry_is_command(try->entry))
            observation_note(observation, "Its service shows only in wall time. To measure the "
                                          "service itself, list a client under `run:`.");
        observation->duration_ms = trial->duration_ms / trial->windows->len;
        if (!instrument->observe(instrument, trial, window, observation, error) ||
            !service_trial_observe(instrument, try->result->services[side], observation, error))
            return false;
        if (observation->profile)
            g_ptr_array_add(profiles, &observation->profile);
    }
    return true;
}

// Sets `is_lost` if the harness finds the profiles void.
static bool observe(const Try *try, bool *is_lost, GError **error)
{
    Entry *entry = try->entry;
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (size_t side = 0; side < entry->side_count; side++) {
        if (try->result->trials[side] && !observe_side(try, side, places, error))
            return false;
    }
    if (places->len == 0 || !entry->harness->tidy_profiles)
        return true;
    g_autofree Profile **profiles = g_new(Profile *, places->len);
    for (size_t i = 0; i < places->len; i++)
        profiles[i] = *(Profile **)places->pdata[i];
    *is_lost = entry->harness->tidy_profiles(&entry->suite, try->target->instrument->marking,
                                             profiles, places->len);
    for (size_t i = 0; i < places->len; i++)
        *(Profile **)places->pdata[i] = profiles[i];
    return true;
}

// The sides may have met at a fixed port, a lock or a file outside their trees.
static bool suspect_collision(const Try *try, Round *round, bool *is_lost, GError **error)
{
    if (round->turn.sampling != SAMPLING_DUET)
        *is_lost = any_trial(try->result, has_failed);
    else if (any_trial(try->result, has_any_failure) && !examine_duet(try, round, is_lost, error))
        return false;
    if (*is_lost) {
        forbid_duets(try->entry, "the sides fail when they run at the same time", NULL);
        round->turn.sampling = SAMPLING_IN_TURN;
    }
    return true;
}

bool round_run(Entry *entry, const Target *target, const Round *round, RoundResult *result,
               GError **error)
{
    Round own = *round;
    for (size_t tries = 0; tries < MOST_TRIES; tries++) {
        Try try = {entry, target, result,
                   !entry->is_warm && target->instrument->marking != MARK_NAMES};
        bool ran_at_once = false;
        if (!try_once(&try, &own, &ran_at_once, error))
            return false;
        bool is_lost = any_trial(result, is_void);
        if ((!is_lost && try.is_watched && !heed_leftovers(&try, &is_lost, error)) ||
            (!is_lost && ran_at_once && !own.is_optional &&
             !suspect_collision(&try, &own, &is_lost, error)) ||
            (!is_lost && !observe(&try, &is_lost, error)))
            return false;
        if (!is_lost)
            return true;
    }
    return fail(error, TARE_ERROR_UNSUPPORTED, "%s: tare found no way to run it in %d tries",
                entry->spec->name, MOST_TRIES);
}
