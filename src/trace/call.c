#include "trace/call.h"

#include "base/cursor.h"
#include "trace/stream.h"

static bool unpack(const FunctionPlan *plan, const RecordHeader *record, unsigned moment,
                   uint64_t *site, uint64_t *values, unsigned value_count, Captured *captures)
{
    Cursor cursor =
        cursor_over(record ? record + 1 : NULL, record ? record_size(record) - sizeof *record : 0);
    if (site)
        *site = cursor_u64(&cursor);
    for (unsigned i = 0; i < value_count; i++)
        values[i] = cursor_u64(&cursor);
    for (unsigned i = 0; i < plan->capture_count; i++) {
        captures[i] = (Captured){.outcome = CAPTURED_NOTHING};
        if (!record || !(plan->captures[i].moments & moment))
            continue;
        captures[i].size = cursor_u32(&cursor);
        captures[i].outcome = cursor_u32(&cursor);
        captures[i].bytes = cursor_bytes(&cursor, ((uint64_t)captures[i].size + 7) / 8 * 8);
    }
    return !record || !cursor.overrun;
}

bool call_unpack(Call *call, const RecordHeader *entry, const RecordHeader *exit)
{
    const FunctionPlan *plan = &call->function->plan;
    return unpack(plan, entry, ON_ENTRY, &call->site, call->values, plan->argument_count,
                  call->on_entry) &&
           unpack(plan, exit, ON_EXIT, NULL, call->values + plan->argument_count,
                  plan->result_count, call->on_exit);
}
