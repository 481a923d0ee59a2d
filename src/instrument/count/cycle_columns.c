#include "instrument/count/cycle_columns.h"

#include "instrument/count/system_calls.h"
#include "model/cycles.h"
#include "model/metric.h"

void cycle_columns_add(Profile *profile)
{
    static const char *const NAMES[RECORD_EVENTS] = {
        [RECORD_INSTRUCTIONS] = METRIC_INSTRUCTIONS,
        [RECORD_BRANCH_MISSES] = METRIC_BRANCH_MISSES,
        [RECORD_L1_MISSES] = METRIC_L1D_MISSES,
        [RECORD_LAST_LEVEL_MISSES] = METRIC_LLC_MISSES,
        [RECORD_SYSTEM_CALLS] = METRIC_SYSTEM_CALLS,
        [RECORD_PAGE_FAULTS] = METRIC_PAGE_FAULTS,
        [RECORD_THROUGHPUT_TICKS] = COLUMN_INSTRUCTION_CYCLES,
        [RECORD_LATENCY_TICKS] = COLUMN_LATENCY_CYCLES,
        [RECORD_BRANCH_TICKS] = COLUMN_BRANCH_CYCLES,
        [RECORD_MEMORY_TICKS] = COLUMN_MEMORY_CYCLES,
        [RECORD_KERNEL_TICKS] = COLUMN_KERNEL_CYCLES,
    };
    profile_add_column(profile, METRIC_CYCLES, "count");
    for (size_t event = 0; event < RECORD_EVENTS; event++)
        profile_add_column(profile, NAMES[event], "count");
}

StackId cycle_columns_push_call(Profile *profile, StackId caller, unsigned number)
{
    g_autofree char *call = system_call_name(number);
    g_autofree char *name = g_strconcat(SYSTEM_CALL_PREFIX, call, NULL);
    Frame frame = {profile_intern_function(profile, (Function){name, SYSTEM_CALL_MODULE})};
    return profile_intern_stack(profile, caller, profile_intern_frame(profile, frame));
}

// What one stack loses by rounding goes to the next, so that the totals are the metric's.
void cycle_columns_finish(Profile *profile)
{
    for (RecordEvent event = RECORD_THROUGHPUT_TICKS; event < RECORD_EVENTS; event++) {
        int64_t rest = 0;
        for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
            int64_t ticks = profile_cost(profile, stack, cycle_column_of(event));
            int64_t cycles = cost_add(rest, ticks) / RECORD_TICKS_PER_CYCLE;
            rest = cost_add(rest, ticks) % RECORD_TICKS_PER_CYCLE;
            profile_add_cost(profile, stack, cycle_column_of(event), cost_subtract(cycles, ticks));
            profile_add_cost(profile, stack, 0, cycles);
        }
    }
}
