#include "measure/suite/client_timing.h"

#include "base/units.h"
#include "measure/suite/pass.h"
#include "measure/suite/suite.h"
#include "schedule/pace.h"
#include "schedule/paired.h"

// A client decides for itself how long a run takes, and fewer pairs give no useful interval.
enum { FEWEST_PAIRS = 3 };

// One benchmark, on the sides that reported it in the turn in which it first came.
typedef struct {
    Job job; // with only those sides
    size_t first_side;
    int64_t share_us; // of the time spent
    Paired *series;
    size_t rounds;             // one for each turn, unless it came late or missed some
    double wall_ns[MAX_SIDES]; // in the present turn, or 0
} Track;

typedef struct {
    Job *job;
    GHashTable *by_name;
    GPtrArray *names; // in the order in which they came
    int64_t spent_ms; // without waits for the FIFOs
} Tracks;

static void track_free(void *track)
{
    paired_free(((Track *)track)->series);
    g_free(track);
}

static void tracks_clear(Tracks *tracks)
{
    g_hash_table_unref(tracks->by_name);
    g_ptr_array_unref(tracks->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Tracks, tracks_clear)

static Track *track_at(const Tracks *tracks, size_t index)
{
    return g_hash_table_lookup(tracks->by_name, tracks->names->pdata[index]);
}

static void note_results(Tracks *tracks, size_t side, const GArray *results)
{
    for (size_t i = 0; i < results->len; i++) {
        const Result *result = &g_array_index(results, Result, i);
        if (!job_selects(tracks->job, result->name))
            continue;
        Track *track = g_hash_table_lookup(tracks->by_name, result->name);
        if (!track) {
            char *name = g_strdup(result->name);
            g_ptr_array_add(tracks->names, name);
            g_hash_table_insert(tracks->by_name, name, track = g_new0(Track, 1));
        }
        // A series takes zero for a figure that is missing.
        track->wall_ns[side] = MAX(result->wall_ns, 1e-3);
    }
}

static void begin_series(Track *track, Tracks *tracks, const char *name)
{
    Job *job = tracks->job;
    bool is_paired = track->wall_ns[0] > 0 && track->wall_ns[1] > 0;
    track->first_side = track->wall_ns[0] > 0 ? 0 : 1;
    track->job = is_paired ? *job : job_with_only(job, track->first_side);
    PairedOptions options = {job->spec,
                             track->job.side_count,
                             suite_family_size(job),
                             "its harness gives only wall time",
                             .warms_itself = true,
                             .fewest_turns = SIZE_MAX,
                             .clock_us = &track->share_us};
    for (size_t side = 0; side < track->job.side_count; side++)
        options.results[side] = job_benchmark(&track->job, side, name);
    track->series = paired_new(&options);
}

static void add_round(Track *track, const Turn *turn)
{
    Timing timings[MAX_SIDES] = {0};
    bool is_whole = true;
    for (size_t side = 0; side < track->job.side_count; side++) {
        timings[side].wall_ns = track->wall_ns[track->first_side + side];
        is_whole &= timings[side].wall_ns > 0;
    }
    if (is_whole) {
        paired_add(track->series, turn, timings);
        track->rounds++;
    }
    memset(track->wall_ns, 0, sizeof track->wall_ns);
}

static bool take_turn(Tracks *tracks, const Turn *turn, GError **error)
{
    Job *job = tracks->job;
    Request request = {.mode = MODE_TIME};
    for (size_t i = 0; i < turn->side_count; i++) {
        size_t side = turn->order[i];
        g_autoptr(Launch) launch = pass_natively(job, side, &request, NULL, error);
        if (!launch || !pass_record_failure(job, side, launch, error))
            return false;
        note_results(tracks, side, launch->results);
        tracks->spent_ms += launch->duration_ms;
    }
    for (size_t i = 0; i < tracks->names->len; i++) {
        Track *track = track_at(tracks, i);
        if (!track->series)
            begin_series(track, tracks, tracks->names->pdata[i]);
        add_round(track, turn);
    }
    return true;
}

// One that is on a single side of a comparison has no verdict to wait for. Nor has one that is not
// in every run: a name with a time or a process id in it never comes again, and each run brings a
// new one with a budget of its own.
static bool track_wants_more(const Track *track, Job *job, size_t turns)
{
    bool can_go_on = suite_side_runs(job, track->first_side, NULL) &&
                     suite_side_runs(job, track->first_side + track->job.side_count - 1, NULL);
    bool has_enough = track->job.side_count < job->side_count && track->rounds >= FEWEST_PAIRS;
    return can_go_on && track->rounds == turns && !has_enough &&
           paired_next(track->series, &(Turn){0});
}

static int64_t whole_budget_ms(const Tracks *tracks)
{
    return tracks->job->spec->budget_ms * tracks->names->len;
}

static bool wants_more(const Tracks *tracks, size_t turns)
{
    bool fits = tracks->spent_ms + tracks->spent_ms / (int64_t)turns <= whole_budget_ms(tracks);
    if (!fits && (turns >= FEWEST_PAIRS || tracks->job->side_count == 1))
        return false;
    for (size_t i = 0; i < tracks->names->len; i++) {
        if (track_wants_more(track_at(tracks, i), tracks->job, turns))
            return true;
    }
    return false;
}

static void finish(Tracks *tracks, size_t turns)
{
    for (size_t i = 0; i < tracks->names->len; i++) {
        Track *track = track_at(tracks, i);
        track->share_us = 1000 * tracks->spent_ms / tracks->names->len;
        for (size_t side = 0; side < track->job.side_count; side++)
            paired_finish(track->series, side,
                          job_benchmark(&track->job, side, tracks->names->pdata[i]));
    }
    if (tracks->names->len > 0 && turns > 1 && turns <= FEWEST_PAIRS &&
        tracks->spent_ms > whole_budget_ms(tracks)) {
        g_autofree char *spent = format_quantity((double)tracks->spent_ms * 1e6, "ns");
        diagnostics_warn(tracks->job->diagnostics, "over-budget", tracks->job->spec->name,
                         "have its harness spend less time on each benchmark, or raise --budget",
                         "the fewest runs that give a result took %s, more than the budget", spent);
    }
}

bool clients_time(Job *job, GError **error)
{
    g_auto(Tracks) tracks = {job, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, track_free),
                             g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(Pace) orders = pace_new(job->spec->budget_ms, NULL, 0);
    size_t turns = 0;
    do {
        bool has_first = suite_side_runs(job, 0, NULL);
        bool is_pair = has_first && job->side_count == 2 && suite_side_runs(job, 1, NULL);
        Turn turn = is_pair ? pace_draw(orders, &(SideList){{0, 1}, 2}, SAMPLING_IN_TURN)
                            : (Turn){SAMPLING_ALONE, {!has_first}, 1, -1};
        job_progress(job, "%s %zu", is_pair ? "pair" : "run", ++turns);
        if (!take_turn(&tracks, &turn, error))
            return false;
    } while (wants_more(&tracks, turns));
    finish(&tracks, turns);
    return true;
}
