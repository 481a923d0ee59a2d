#include "measure/time/habits.h"

#include "stats/summary.h"

#include <math.h>

static const double PARALLEL_SHARE = 0.1;
static const double WAITING_SHARE = 0.05;
static const double LEAST_WAITING_DIFFERENCE = 0.005;
static const double WIDE_RATIO = 1.5;

static double waiting_share(const Timing *timing)
{
    double busy_ns = timing->wall_ns - timing->queued_ns - timing->latency_ns;
    return busy_ns > 0 ? fmax(0, 1 - timing->cpu_ns / busy_ns) : 0;
}

static double thread_share(const Timing *timing)
{
    return timing->cpu_ns > 0 ? timing->thread_cpu_ns / timing->cpu_ns : 0;
}

static double overlap_share(const Timing *timing)
{
    return timing->wall_ns > 0 ? timing->cpu_ns / timing->wall_ns - 1 : 0;
}

static double wrote_files(const Timing *timing)
{
    return timing->wrote_files;
}

// One of the values, that of the nearest rank.
static double quantile(const Habits *habits, size_t side, double (*property)(const Timing *),
                       double fraction)
{
    double values[HABITS_MOST_TURNS];
    for (size_t i = 0; i < habits->turn_count; i++)
        values[i] = property(&habits->timings[i][side]);
    g_autofree double *sorted = sorted_copy(values, habits->turn_count);
    return sorted[lround(fraction * (double)(habits->turn_count - 1))];
}

static bool differs_widely(const Habits *habits)
{
    size_t slower = 0;
    size_t faster = 0;
    for (size_t i = 0; i < habits->turn_count; i++) {
        const Timing *pair = habits->timings[i];
        slower += pair[1].cpu_ns > pair[0].cpu_ns * WIDE_RATIO;
        faster += pair[0].cpu_ns > pair[1].cpu_ns * WIDE_RATIO;
    }
    return MAX(slower, faster) == habits->turn_count;
}

void habits_learn(Habits *habits, const Timing *timings, double threshold)
{
    if (habits->turn_count == HABITS_MOST_TURNS)
        return;
    memcpy(habits->timings[habits->turn_count++], timings, MAX_SIDES * sizeof *timings);

    // A busy machine adds to what looks like waiting and hides overlap, so the calmer runs count.
    double waiting[MAX_SIDES];
    habits->is_parallel = habits->writes_files = false;
    for (size_t side = 0; side < MAX_SIDES; side++) {
        waiting[side] = quantile(habits, side, waiting_share, 0.15);
        habits->is_parallel |= quantile(habits, side, thread_share, 0.5) > PARALLEL_SHARE ||
                               quantile(habits, side, overlap_share, 1) > PARALLEL_SHARE;
        habits->writes_files |= quantile(habits, side, wrote_files, 0.45) > 0;
    }
    habits->waits = fmax(waiting[0], waiting[1]) > WAITING_SHARE ||
                    fabs(waiting[1] - waiting[0]) > fmax(threshold / 2, LEAST_WAITING_DIFFERENCE);
    habits->differs_widely = differs_widely(habits);
}
