#include "measure/time/pace.h"

#include <sched.h>

// The orders of one kind of turn come in twos: one drawn, then its opposite.
typedef struct {
    size_t count;
    size_t first;
} Orders;

struct Pace {
    const int64_t *clock_us;
    int64_t budget_us, start_us;
    int64_t turn_start_us, last_turn_us;
    int64_t turn_count;
    GRand *random;
    Orders in_turn, duets;
};

static int64_t now_us(const Pace *pace)
{
    return pace->clock_us ? *pace->clock_us : g_get_monotonic_time();
}

Pace *pace_new(int64_t budget_ms, const int64_t *clock_us)
{
    Pace *pace = g_new0(Pace, 1);
    pace->clock_us = clock_us;
    pace->budget_us = budget_ms * 1000;
    pace->start_us = pace->turn_start_us = now_us(pace);
    pace->random = g_rand_new_with_seed(clock_us ? (guint32)*clock_us : g_random_int());
    return pace;
}

void pace_free(Pace *pace)
{
    if (!pace)
        return;
    g_rand_free(pace->random);
    g_free(pace);
}

Turn pace_pair(Pace *pace, Sampling sampling)
{
    Orders *orders = sampling == SAMPLING_DUET ? &pace->duets : &pace->in_turn;
    orders->first = orders->count++ % 2 ? !orders->first : g_rand_boolean(pace->random);
    // The scheduler has just woken tare on a core that it may use, and an idle one if there is one.
    // So duets move away from busy cores, and from those of another tare.
    return (Turn){
        .sampling = sampling,
        .order = {orders->first, !orders->first},
        .side_count = 2,
        .core = sampling == SAMPLING_DUET ? sched_getcpu() : -1,
    };
}

Turn pace_single(size_t side)
{
    return (Turn){.sampling = SAMPLING_ALONE, .order = {side}, .side_count = 1, .core = -1};
}

void pace_count_turn(Pace *pace)
{
    int64_t end_us = now_us(pace);
    pace->last_turn_us = end_us - pace->turn_start_us;
    pace->turn_start_us = end_us;
    pace->turn_count++;
}

size_t pace_turns_left(const Pace *pace)
{
    if (pace->turn_count == 0)
        return SIZE_MAX;
    int64_t spent_us = now_us(pace) - pace->start_us;
    int64_t turn_us = MAX(pace->last_turn_us, spent_us / pace->turn_count) + 1;
    return (size_t)(MAX(pace->budget_us - spent_us, 0) / turn_us);
}

int64_t pace_spent_ms(const Pace *pace)
{
    return (now_us(pace) - pace->start_us + 999) / 1000;
}
