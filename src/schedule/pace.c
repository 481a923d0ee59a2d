#include "schedule/pace.h"

#include <sched.h>

struct Pace {
    const int64_t *clock_us;
    int64_t budget_us, start_us;
    int64_t turn_start_us, last_turn_us;
    int64_t turn_count;
    GRand *random;
    Turn in_turn, duet; // the last that was drawn, until its opposite has been given
};

static int64_t now_us(const Pace *pace)
{
    return pace->clock_us ? *pace->clock_us : g_get_monotonic_time();
}

Pace *pace_new(int64_t budget_ms, const int64_t *clock_us, uint32_t seed)
{
    Pace *pace = g_new0(Pace, 1);
    pace->clock_us = clock_us;
    pace->budget_us = budget_ms * 1000;
    pace->start_us = pace->turn_start_us = now_us(pace);
    pace->random = g_rand_new_with_seed(seed ?: g_random_int());
    return pace;
}

void pace_free(Pace *pace)
{
    if (!pace)
        return;
    g_rand_free(pace->random);
    g_free(pace);
}

Turn pace_draw(Pace *pace, const SideList *sides, Sampling sampling)
{
    size_t count = sides->count;
    // The scheduler has just woken tare on a core that it may use, and an idle one if there is one.
    // So duets move away from busy cores, and from those of another tare.
    Turn turn = {sampling, .side_count = count,
                 .core = sampling == SAMPLING_DUET ? sched_getcpu() : -1};
    Turn *drawn = sampling == SAMPLING_DUET ? &pace->duet : &pace->in_turn;
    // Sides only ever leave, so an equal count means the same sides.
    if (drawn->side_count == count) {
        for (size_t i = 0; i < count; i++)
            turn.order[i] = drawn->order[count - 1 - i];
        drawn->side_count = 0;
        return turn;
    }
    for (size_t i = 0; i < count; i++) {
        size_t place = (size_t)g_rand_int_range(pace->random, 0, (int)i + 1);
        turn.order[i] = turn.order[place];
        turn.order[place] = sides->sides[i];
    }
    return *drawn = turn;
}

void pace_count_turn(Pace *pace)
{
    int64_t end_us = now_us(pace);
    pace->last_turn_us = end_us - pace->turn_start_us;
    pace->turn_start_us = end_us;
    pace->turn_count++;
}

size_t pace_turn_count(const Pace *pace)
{
    return (size_t)pace->turn_count;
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

void pace_set_budget(Pace *pace, int64_t budget_ms)
{
    pace->budget_us = budget_ms * 1000;
}
