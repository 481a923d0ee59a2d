#include "measure/suite/harness_timing.h"

#include "measure/suite/collect.h"
#include "measure/suite/observed.h"
#include "measure/suite/pass.h"
#include "measure/suite/serve.h"
#include "measure/suite/suite.h"
#include "measure/time/sampling.h"
#include "schedule/pace.h"

#include <math.h>

// Several of the scheduler's slices, so that the sides of a duet really alternate.
static const double ROUND_NS = 25e6;

typedef struct {
    Job job;   // with only the sides that run the benchmark
    Spec spec; // the job's, with what is left of its budget
    Request request;
    size_t family_size;
    bool has_values, has_gated_values, has_observed_a_round;
    uint64_t bytes[MAX_SIDES], items[MAX_SIDES];
} Timer;

// What one run on each side shows.
typedef struct {
    double slowest_ns; // an iteration, with its pauses
    bool has_values, has_gated_values;
} Trial;

static bool try_each_side(Job *job, const char *name, Trial *trial, GError **error)
{
    Request request = {.benchmark = name, .mode = MODE_TIME};
    g_auto(Launches) launches = {0};
    if (!pass_on_all_sides(job, &request, NULL, &launches, error))
        return false;
    for (size_t side = 0; side < job->side_count; side++) {
        Launch *launch = launches.sides[side];
        if (launch && !launch->failure) {
            const uint64_t *result = launch->report->result;
            trial->slowest_ns = fmax(trial->slowest_ns, (double)result[RESULT_ELAPSED_NS] /
                                                            (double)result[RESULT_ITERATIONS]);
            trial->has_values |= launch->report->values->len > 0;
            trial->has_gated_values |= observed_has_gate(job, launch->report);
        }
        if (launch && !pass_record_failure(job, side, launch, error))
            return false;
    }
    return true;
}

static uint64_t iterations_for(const Trial *trial, double target_ns)
{
    return (uint64_t)fmax(1, target_ns / fmax(trial->slowest_ns, 0.01));
}

bool harness_choose_iterations(Job *job, const char *name, double target_ns, uint64_t *iterations,
                               GError **error)
{
    Trial trial = {0};
    bool tried = try_each_side(job, name, &trial, error);
    *iterations = iterations_for(&trial, target_ns);
    return tried;
}

static Timing timing_of(const HarnessReport *report)
{
    const uint64_t *result = report->result;
    double iterations = (double)result[RESULT_ITERATIONS];
    // Two figures were read across the pauses. Queueing explains what it can of the time off the
    // core, and other threads are taken to have run evenly.
    double off_core_ns = fmax(0, (double)result[RESULT_WALL_NS] - (double)result[RESULT_CPU_NS]);
    double share = (double)result[RESULT_WALL_NS] / fmax(1, (double)result[RESULT_ELAPSED_NS]);
    bool is_solitary = result[RESULT_OTHER_THREADS_NS] <= result[RESULT_CPU_NS] / 20;
    return (Timing){
        .is_solitary = is_solitary,
        .wall_ns = (double)result[RESULT_WALL_NS] / iterations,
        .cpu_ns = (double)result[RESULT_CPU_NS] / iterations,
        .peak_rss_bytes = (double)result[RESULT_PEAK_RSS_BYTES],
        .queued_ns = fmin((double)result[RESULT_QUEUED_NS], off_core_ns) / iterations,
        .thread_cpu_ns = (double)result[RESULT_OTHER_THREADS_NS] * share / iterations,
    };
}

static bool run_turn(Timer *timer, const Turn *turn, Launches *launches, GError **error)
{
    Launch *in_order[MAX_SIDES];
    for (size_t i = 0; i < turn->side_count; i++) {
        size_t side = turn->order[i];
        in_order[i] = launches->sides[side] = launch_new(&timer->job, side, &timer->request, error);
        if (!in_order[i])
            return false;
        in_order[i]->command->timeout_ms = turn_timeout_ms(turn, in_order[i]->command->timeout_ms);
    }
    size_t at_once = turn->sampling == SAMPLING_DUET ? turn->side_count : 1;
    for (size_t i = 0; i < turn->side_count; i += at_once) {
        if (!launches_serve(&timer->job, in_order + i, at_once, (Serving){.core = turn->core},
                            error))
            return false;
    }
    return true;
}

static bool take_turn(void *data, const Turn *turn, Timing *timings, GError **failures,
                      GError **error)
{
    Timer *timer = data;
    g_auto(Launches) launches = {0};
    if (!run_turn(timer, turn, &launches, error))
        return false;

    const HarnessReport *reports[MAX_SIDES] = {NULL};
    // In a duet, a latency includes the other side's slices.
    bool observes = turn->sampling != SAMPLING_DUET;
    for (size_t i = 0; i < turn->side_count; i++) {
        size_t side = turn->order[i];
        Launch *launch = launches.sides[side];
        launch_collect(launch, &timer->job, side);
        if ((failures[side] = g_steal_pointer(&launch->failure))) {
            observes = false;
            continue;
        }
        reports[side] = launch->report;
        timings[side] = timing_of(launch->report);
        timer->bytes[side] = launch->report->result[RESULT_BYTES];
        timer->items[side] = launch->report->result[RESULT_ITEMS];
    }
    if (observes)
        observed_add_round(&timer->job, timer->request.benchmark, reports, timer->family_size);
    timer->has_observed_a_round |= observes;
    return true;
}

static void add_throughput(Timer *timer, size_t side, const char *metric, const char *unit,
                           uint64_t amount)
{
    const char *name = timer->request.benchmark;
    const Metric *wall = benchmark_metric(job_benchmark(&timer->job, side, name), "wall_time");
    if (!wall || amount == 0)
        return;
    Metric *rate = job_add_metric(&timer->job, side, name, metric, unit, MODE_TIME, wall->sampling);
    rate->higher_is_better = rate->informative = true;
    rate->error_rate = wall->error_rate;
    for (size_t i = 0; i < wall->rounds->len; i++)
        metric_add_round(rate, (double)amount * 1e9 / g_array_index(wall->rounds, double, i));
}

static bool has_failed(Timer *timer)
{
    const char *name = timer->request.benchmark;
    return job_benchmark(&timer->job, 0, name)->status != STATUS_OK ||
           job_benchmark(&timer->job, timer->job.side_count - 1, name)->status != STATUS_OK;
}

// Takes pairs in turn until the gated values have their verdicts.
static bool settle_values(Timer *timer, int64_t budget_ms, GError **error)
{
    Job *job = &timer->job;
    const char *name = timer->request.benchmark;
    g_autoptr(Pace) pace = pace_new(budget_ms, NULL, 0);
    while (timer->has_values && !has_failed(timer) &&
           !(observed_review(job, name) && timer->has_observed_a_round) &&
           pace_turns_left(pace) > 0) {
        Turn turn = pace_draw(pace, &(SideList){{0, 1}, job->side_count},
                              job->side_count == 2 ? SAMPLING_IN_TURN : SAMPLING_ALONE);
        Timing timings[MAX_SIDES];
        GError *failures[MAX_SIDES] = {NULL};
        if (!take_turn(timer, &turn, timings, failures, error))
            return false;
        pace_count_turn(pace);
        for (size_t side = 0; side < job->side_count; side++) {
            if (failures[side] && !job_fail(job, side, name, &failures[side], error))
                return false;
        }
    }
    return true;
}

static bool time_rounds(Timer *timer, int64_t budget_ms, GError **error)
{
    timer->spec.budget_ms = MAX(1, timer->has_gated_values ? budget_ms / 2 : budget_ms);
    SeriesOptions options = {.name = timer->request.benchmark, .family_size = timer->family_size};
    TimingSource source = {.take_turn = take_turn, .data = timer, .warms_itself = true};
    if (!sample_timings(&timer->job, &options, &source, error))
        return false;
    for (size_t side = 0; side < timer->job.side_count; side++) {
        add_throughput(timer, side, "bytes_per_second", "bytes/s", timer->bytes[side]);
        add_throughput(timer, side, "items_per_second", "items/s", timer->items[side]);
    }
    return true;
}

static int64_t left_ms(int64_t end_us)
{
    return MAX(0, end_us - g_get_monotonic_time()) / 1000;
}

static bool measure(Job *job, const char *name, bool wants_times, GError **error)
{
    int64_t end_us = g_get_monotonic_time() + job->spec->budget_ms * 1000;
    Trial trial = {0};
    if (!try_each_side(job, name, &trial, error))
        return false;
    Timer timer = {
        .job = suite_narrow(job, name),
        .spec = *job->spec,
        .request = {name, MODE_TIME, PURPOSE_MEASURE, iterations_for(&trial, ROUND_NS)},
        .family_size = suite_family_size(job),
        .has_values = trial.has_values,
        .has_gated_values = trial.has_gated_values,
    };
    // The progress line then names the benchmark.
    g_autofree char *position = g_strdup_printf("%s%s in ", job->position ?: "", name);
    timer.job.position = position;
    timer.job.spec = &timer.spec;
    return timer.job.side_count == 0 ||
           ((!wants_times || time_rounds(&timer, left_ms(end_us), error)) &&
            settle_values(&timer, left_ms(end_us), error));
}

bool harness_time(Job *job, const char *name, GError **error)
{
    return measure(job, name, true, error);
}

bool harness_observe(Job *job, const char *name, GError **error)
{
    return measure(job, name, false, error);
}
