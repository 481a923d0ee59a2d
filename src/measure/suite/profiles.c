#include "measure/suite/profiles.h"

#include "measure/suite/harness_timing.h"
#include "measure/suite/pass.h"
#include "model/profile_edit.h"

#define ROOT_FRAME "__codspeed_root_frame__"

enum { SAMPLING_HZ = 4999, HARNESS_RUN_NS = 200 * 1000 * 1000, MOST_RUNS = 3 };

static const char *INTERPRETERS[] = {"node",   "nodejs",  "libnode.so*", "libpython*",
                                     "python", "python?", "python3.*",   NULL};

bool has_interpreter(const SuiteSide *side)
{
    return suite_side_is_node(side) || suite_side_is_pytest(side);
}

GStrv runtime_objects(const SuiteSide *side)
{
    g_autoptr(GStrvBuilder) globs = g_strv_builder_new();
    g_strv_builder_addv(globs, (const char **)side->skipped_objects->pdata);
    g_strv_builder_addv(globs, INTERPRETERS);
    return g_strv_builder_end(globs);
}

bool profile_has_root_frame(const Profile *profile)
{
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        if (strstr(profile_function(profile, id)->name, ROOT_FRAME))
            return true;
    }
    return false;
}

static void replace(Profile **profile, Profile *with)
{
    profile_free(*profile);
    *profile = with;
}

void profile_hide_runtime(Profile **profile, const SuiteSide *side)
{
    g_auto(GStrv) globs = has_interpreter(side) && profile_has_root_frame(*profile)
                              ? runtime_objects(side)
                              : g_strdupv((char **)side->skipped_objects->pdata);
    if (*globs)
        replace(profile, profile_skip_objects(*profile, (const char *const *)globs));
}

// An optimiser may inline the root frame away, and a callback runs without it. Then all is kept,
// and on both sides, or what one side lost would pass for a change.
static void keep_under_root_frame(Profile **profiles)
{
    Profile *under[MAX_SIDES] = {NULL};
    bool holds_most = true;
    for (size_t side = 0; side < MAX_SIDES; side++) {
        if (!profiles[side])
            continue;
        under[side] = profile_under(profiles[side], "*" ROOT_FRAME "*");
        size_t column = profile_default_column(profiles[side]);
        holds_most &=
            profile_total(under[side], column) > profile_total(profiles[side], column) / 2;
    }
    for (size_t side = 0; side < MAX_SIDES; side++) {
        if (holds_most)
            replace(&profiles[side], under[side]);
        else
            profile_free(under[side]);
    }
}

bool profile_run_succeeded(const Job *job, const Launch *launch)
{
    const GError *failure = launch->failure;
    if (failure)
        diagnostics_warn(job->diagnostics, "no-profile",
                         launch->request.benchmark ?: job->spec->name, NULL,
                         "when it was run again for a profile, it %.*s",
                         (int)strcspn(failure->message, "\n"), failure->message);
    return !failure;
}

// Where one benchmark ran on one side, over all runs.
typedef struct {
    GArray *spans; // of TimeWindow
    double iterations;
} Coverage;

static void coverage_free(void *coverage)
{
    g_array_unref(((Coverage *)coverage)->spans);
    g_free(coverage);
}

typedef struct {
    Sampler *sampler;
    GHashTable *coverage; // by name
} Sampled;

typedef struct {
    Job *job;
    Diagnostics *diagnostics; // the samplers'
    Sampled sides[MAX_SIDES];
} SampledSides;

static void sampled_sides_clear(SampledSides *all)
{
    for (size_t side = 0; side < MAX_SIDES; side++) {
        sampler_free(all->sides[side].sampler);
        g_clear_pointer(&all->sides[side].coverage, g_hash_table_unref);
    }
    // Vitest always kills its workers, which cuts their dumps short; their maps have every name.
    bool is_node = suite_side_is_node(&suite_of(all->job)->sides[all->job->side_count - 1]);
    for (size_t i = 0; i < diagnostics_count(all->diagnostics); i++) {
        const Diagnostic *diagnostic = diagnostics_get(all->diagnostics, i);
        if (!is_node || !g_str_equal(diagnostic->code, "damaged-jitdump"))
            diagnostics_add(all->job->diagnostics, diagnostic);
    }
    diagnostics_free(all->diagnostics);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SampledSides, sampled_sides_clear)

// libtare keeps only so many spans, so their length says how many iterations they cover.
static double iterations_covered(const Launch *launch, const Result *result)
{
    if (!launch->request.benchmark || result->wall_ns <= 0)
        return result->iterations;
    double length_ns = 0;
    for (size_t i = 0; i < result->spans->len; i++) {
        const TimeWindow *span = &g_array_index(result->spans, TimeWindow, i);
        length_ns += (double)(span->end_ns - span->start_ns);
    }
    return length_ns / result->wall_ns;
}

static void cover(Sampled *sampled, const Launch *launch)
{
    for (size_t i = 0; i < launch->results->len; i++) {
        const Result *result = &g_array_index(launch->results, Result, i);
        if (!result->spans || result->spans->len == 0)
            continue;
        Coverage *coverage = g_hash_table_lookup(sampled->coverage, result->name);
        if (!coverage) {
            coverage = g_new0(Coverage, 1);
            coverage->spans = g_array_new(false, false, sizeof(TimeWindow));
            g_hash_table_insert(sampled->coverage, g_strdup(result->name), coverage);
        }
        g_array_append_vals(coverage->spans, result->spans->data, result->spans->len);
        coverage->iterations += iterations_covered(launch, result);
    }
}

static void hand_over(Job *job, const SampledSides *all, const char *name)
{
    Profile *profiles[MAX_SIDES] = {NULL};
    for (size_t side = 0; side < job->side_count; side++) {
        const Coverage *coverage = g_hash_table_lookup(all->sides[side].coverage, name);
        if (!run_find(job->sides[side].run, name))
            continue;
        if (!coverage) {
            diagnostics_warn(job->diagnostics, "no-profile", name, NULL,
                             "its harness did not say when it ran, so it has no profile");
            continue;
        }
        const GArray *spans = coverage->spans;
        profiles[side] = sampler_profile(all->sides[side].sampler, (const TimeWindow *)spans->data,
                                         spans->len, coverage->iterations);
        profile_hide_runtime(&profiles[side], &suite_of(job)->sides[side]);
    }
    keep_under_root_frame(profiles);
    for (size_t side = 0; side < job->side_count; side++) {
        if (profiles[side])
            benchmark_take_profile(job_benchmark(job, side, name), MODE_TIME, profiles[side]);
    }
}

// The sides take turns, in alternating order, for about half a budget.
static bool sample_in_turn(Job *job, const Request *request, SampledSides *all, GError **error)
{
    int64_t end_us = g_get_monotonic_time() + job->spec->budget_ms * 1000 / 2;
    for (size_t run = 0; run == 0 || (run < MOST_RUNS && g_get_monotonic_time() < end_us); run++) {
        for (size_t i = 0; i < job->side_count; i++) {
            size_t side = (i + run) % job->side_count;
            if (!suite_side_runs(job, side, request->benchmark))
                continue;
            g_autoptr(Launch) launch =
                pass_natively(job, side, request, all->sides[side].sampler, error);
            if (!launch)
                return false;
            if (profile_run_succeeded(job, launch))
                cover(&all->sides[side], launch);
        }
    }
    return true;
}

bool profiles_sample(Job *job, const char *name, const char *const *names, GError **error)
{
    if (!sampler_available(job->diagnostics))
        return true;
    Request request = {.benchmark = name, .mode = MODE_TIME, .purpose = PURPOSE_PROFILE};
    if (name && !harness_choose_iterations(job, name, HARNESS_RUN_NS, &request.iterations, error))
        return false;

    g_auto(SampledSides) all = {job, diagnostics_new()};
    for (size_t side = 0; side < job->side_count; side++)
        all.sides[side] =
            (Sampled){sampler_new(job->sides[side].root, SAMPLING_HZ, all.diagnostics),
                      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, coverage_free)};
    if (!sample_in_turn(job, &request, &all, error))
        return false;
    for (; *names; names++) {
        if (name ? g_str_equal(name, *names)
                 : g_hash_table_contains(suite_of(job)->client_names, *names))
            hand_over(job, &all, *names);
    }
    return true;
}
