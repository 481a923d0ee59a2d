#include "schedule/traits.h"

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

static const Timing *timings_of(const Traits *traits, size_t side)
{
    return (const Timing *)traits->timings[side]->data;
}

// One of the values, that of the nearest rank.
static double quantile(const Traits *traits, size_t side, double (*property)(const Timing *),
                       double fraction)
{
    size_t count = traits->timings[side]->len;
    double values[TRAITS_MOST_TURNS];
    for (size_t i = 0; i < count; i++)
        values[i] = property(&timings_of(traits, side)[i]);
    g_autofree double *sorted = sorted_copy(values, count);
    return sorted[lround(fraction * (double)(count - 1))];
}

static bool differ_widely(const Traits *traits, size_t base, size_t head)
{
    size_t count = traits->timings[base]->len;
    size_t slower = 0;
    size_t faster = 0;
    for (size_t i = 0; i < count; i++) {
        double before = timings_of(traits, base)[i].cpu_ns;
        double after = timings_of(traits, head)[i].cpu_ns;
        slower += after > before * WIDE_RATIO;
        faster += before > after * WIDE_RATIO;
    }
    return MAX(slower, faster) == count;
}

static void count_stalls(Traits *traits, const SideList *sides, const Timing *timings)
{
    double all_cpu_ns = 0;
    for (size_t i = 0; i < sides->count; i++)
        all_cpu_ns += timings[sides->sides[i]].cpu_ns;
    for (size_t i = 0; i < sides->count; i++) {
        const Timing *run = &timings[sides->sides[i]];
        double explained_ns = fmax(run->cpu_ns + run->queued_ns, all_cpu_ns) + run->latency_ns;
        traits->stalls[sides->sides[i]] += run->wall_ns - explained_ns > run->cpu_ns;
    }
}

void traits_learn(Traits *traits, const SideList *sides, Sampling sampling, const Timing *timings,
                  double threshold)
{
    if (sampling == SAMPLING_DUET)
        count_stalls(traits, sides, timings);
    size_t base = sides->sides[0];
    if (sampling != SAMPLING_IN_TURN ||
        (traits->timings[base] && traits->timings[base]->len == TRAITS_MOST_TURNS))
        return;

    // A busy machine adds to what looks like waiting and hides overlap, so the calmer runs count.
    double least_waiting = INFINITY;
    double most_waiting = 0;
    traits->is_parallel = traits->writes_files = traits->differs_widely = false;
    for (size_t i = 0; i < sides->count; i++) {
        size_t side = sides->sides[i];
        if (!traits->timings[side])
            traits->timings[side] = g_array_new(false, false, sizeof(Timing));
        g_array_append_vals(traits->timings[side], &timings[side], 1);
        double waiting = quantile(traits, side, waiting_share, 0.15);
        least_waiting = fmin(least_waiting, waiting);
        most_waiting = fmax(most_waiting, waiting);
        traits->is_parallel |= quantile(traits, side, thread_share, 0.5) > PARALLEL_SHARE ||
                               quantile(traits, side, overlap_share, 1) > PARALLEL_SHARE;
        traits->writes_files |= quantile(traits, side, wrote_files, 0.45) > 0;
        traits->differs_widely |= differ_widely(traits, base, side);
    }
    traits->waits = most_waiting > WAITING_SHARE ||
                    most_waiting - least_waiting > fmax(threshold / 2, LEAST_WAITING_DIFFERENCE);
}

void traits_clear(Traits *traits)
{
    for (size_t side = 0; side < MOST_SIDES; side++)
        g_clear_pointer(&traits->timings[side], g_array_unref);
}
