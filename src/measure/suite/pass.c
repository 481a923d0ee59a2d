#include "measure/suite/pass.h"

#include "measure/suite/collect.h"
#include "measure/suite/serve.h"
#include "measure/suite/suite.h"

Launch *pass_natively(Job *job, size_t side, const Request *request, Sampler *sampler,
                      GError **error)
{
    while (true) {
        g_autoptr(Launch) launch = launch_new(job, side, request, error);
        if (!launch)
            return NULL;
        RecordingOptions options = {.windowed = true,
                                    .stacks = request->purpose == PURPOSE_PROFILE};
        if (request->mode == MODE_MEMORY && request->purpose != PURPOSE_LIST &&
            !(launch->recording = recording_new(launch->command, options, error)))
            return NULL;
        if (!launches_serve(job, &launch, 1, (Serving){.core = -1, .sampler = sampler}, error))
            return NULL;
        if (!launch_asked_for_flags(launch, job, side)) {
            launch_collect(launch, job, side);
            return g_steal_pointer(&launch);
        }
    }
}

// A benchmark stays on the engine that first counted it, whatever its neighbours needed.
static Engine engine_for(const Job *job, const char *name)
{
    const Benchmark *benchmark = name ? run_find(job->sides[job->side_count - 1].run, name) : NULL;
    const Metric *metric = benchmark ? benchmark_metric(benchmark, "instructions") : NULL;
    return metric && g_strcmp0(metric->engine, "callgrind") == 0 ? ENGINE_CALLGRIND : job->engine;
}

Counter pass_counter(Job *job, const Request *request)
{
    Counter counter = counter_for(job, request->mode);
    counter.by_region = true;
    counter.starts_on = !request->benchmark && suite_of(job)->counts_from_start;
    counter.call_graph = request->purpose == PURPOSE_PROFILE;
    if (request->benchmark && request->mode == MODE_INSTRUCTIONS)
        counter.engine = engine_for(job, request->benchmark);
    return counter;
}

static bool count_once(Job *job, const Request *request, Counter *counter, Launches *launches,
                       GError **error)
{
    const Command *commands[MAX_SIDES] = {NULL};
    Counts *counts[MAX_SIDES] = {NULL};
    for (size_t side = 0; side < job->side_count; side++) {
        if (!suite_side_runs(job, side, request->benchmark))
            continue;
        if (!(launches->sides[side] = launch_new(job, side, request, error)))
            return false;
        commands[side] = launches->sides[side]->command;
    }
    if (!counter_run(counter, commands, counts, error))
        return false;
    for (size_t side = 0; side < job->side_count; side++) {
        Launch *launch = launches->sides[side];
        if (launch) {
            launch->counts = counts[side];
            launch->failure = g_steal_pointer(&counts[side]->failure);
        }
    }
    return true;
}

// Returns whether the pass is void, and has to be made again with what it taught.
static bool learn_how_to_count(Job *job, Counter *counter, const Launches *launches)
{
    bool again = false;
    for (size_t side = 0; side < job->side_count; side++) {
        const Launch *launch = launches->sides[side];
        if (launch && launch_asked_for_flags(launch, job, side))
            again = true;
        else if (launch && !counter->starts_on && launch_never_started_counting(launch))
            again = counter->starts_on = suite_of(job)->counts_from_start = true;
    }
    return again;
}

static bool count_on_all_sides(Job *job, const Request *request, Counter *counter,
                               Launches *launches, GError **error)
{
    do {
        launches_clear(launches);
        if (!count_once(job, request, counter, launches, error))
            return false;
    } while (learn_how_to_count(job, counter, launches));
    for (size_t side = 0; side < job->side_count; side++) {
        if (launches->sides[side])
            launch_collect(launches->sides[side], job, side);
    }
    return true;
}

bool pass_on_all_sides(Job *job, const Request *request, Counter *counter, Launches *launches,
                       GError **error)
{
    if (request->mode == MODE_INSTRUCTIONS || request->mode == MODE_CACHE)
        return count_on_all_sides(job, request, counter, launches, error);
    for (size_t side = 0; side < job->side_count; side++) {
        if (suite_side_runs(job, side, request->benchmark) &&
            !(launches->sides[side] = pass_natively(job, side, request, NULL, error)))
            return false;
    }
    return true;
}

bool pass_record_failure(Job *job, size_t side, Launch *launch, GError **error)
{
    return !launch->failure ||
           job_fail(job, side, launch->request.benchmark, &launch->failure, error);
}
