#include "schedule/schedule.h"

void schedule_free(Schedule *schedule)
{
    if (schedule)
        schedule->free(schedule);
}

Round round_in_turn(size_t side_count, size_t number)
{
    Round round = {.turn = {.sampling = side_count > 1 ? SAMPLING_IN_TURN : SAMPLING_ALONE,
                            .side_count = side_count,
                            .core = -1}};
    for (size_t i = 0; i < side_count; i++)
        round.turn.order[i] = number % 2 ? side_count - 1 - i : i;
    return round;
}
