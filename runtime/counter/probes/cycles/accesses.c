#include "probes/cycles/accesses.h"

#include "probes/cycles/caches.h"
#include "probes/cycles/ledger.h"

enum { ACCESSES_COMPARED = 8, FARTHEST_MOVE = 12 };

typedef struct {
    Operand operand;
    uint8_t index, position; // of the instruction, and of the one that its check comes before
    bool is_stale;           // its registers have changed since
} Access;

static Access accesses[RUN_MAX_INSTRUCTIONS + 2];
static size_t access_count, first_own; // those before it are of the blocks that fall into this one

static bool has_neighbour(const BlockView *view, Operand operand)
{
    for (size_t i = access_count; i > 0 && i + ACCESSES_COMPARED > access_count; i--) {
        const Operand *other = &accesses[i - 1].operand;
        int64_t distance = operand.displacement - other->displacement;
        if (accesses[i - 1].is_stale || other->base != operand.base ||
            other->index != operand.index || other->scale_shift != operand.scale_shift ||
            distance <= -LINE_BYTES || distance >= LINE_BYTES)
            continue;
        // It now relies on the block before it, so any other way there needs a copy of its own.
        if (i <= first_own)
            cache_withdraw(view->block);
        return true;
    }
    return false;
}

static bool only_follows_branch(const BlockView *view)
{
    static bool is_target[RUN_MAX_INSTRUCTIONS + 2];
    const Run *run = view->run;
    if (view->first->is_in_leaf)
        return false;
    if (view->first > run->instructions)
        return view->first[-1].shape.kind == KIND_BRANCH && !view->block->watch &&
               !is_target[view->first - run->instructions];
    memset(is_target, 0, run->count);
    for (int i = 0; i < run->count; i++)
        if (run->instructions[i].target_index != RUN_OUTSIDE)
            is_target[run->instructions[i].target_index] = true;
    return false;
}

static size_t find_position(BlockView *view, size_t index, uint64_t registers)
{
    for (size_t i = index; index - i < FARTHEST_MOVE; i--) {
        if (view->flags_are_dead[i])
            return i;
        if (i == 0 || view->effects[i - 1].writes & registers)
            break;
    }
    for (size_t i = index + 1; i < view->count && !(view->effects[i - 1].writes & registers); i++)
        if (view->flags_are_dead[i])
            return i;
    view->flags_are_dead[index] = run_flags_are_dead(view->run, view->first[index].address);
    return index;
}

static void plan_access(BlockView *view, size_t index)
{
    const Instruction *instruction = &view->first[index];
    Operand operand =
        effects_operand(&view->effects[index], instruction->address, instruction->shape);
    if (has_neighbour(view, operand))
        return;
    // Effects do not say when the stack pointer changes, so an operand that has it stays in place.
    size_t position = operand.base == EFFECTS_STACK_POINTER
                          ? index
                          : find_position(view, index, operand_registers(operand));
    accesses[access_count++] = (Access){operand, index, position};
}

// The index of the instruction that reads where the block's indirect jump goes, or else its count.
static size_t find_jump_table(const BlockView *view)
{
    size_t last = view->count - 1;
    if (view->first[last].shape.kind != KIND_JUMP_INDIRECT || view->effects[last].loads)
        return view->count;
    for (size_t i = last; i-- > 0;) {
        const Effects *effects = &view->effects[i];
        if (effects->loads && effects->writes & view->effects[last].reads)
            return effects->has_operand && effects->scale_shift ? i : view->count;
    }
    return view->count;
}

void accesses_plan(BlockView *view)
{
    uint8_t live = STATUS_ALL;
    for (size_t i = view->count; i-- > 0;) {
        live = (live & ~view->first[i].shape.status_written) | view->first[i].shape.status_read;
        view->flags_are_dead[i] = !live;
    }
    first_own = access_count = only_follows_branch(view) ? access_count : 0;
    size_t table_read = find_jump_table(view);
    for (size_t i = 0; i < view->count && view->first[i].shape.kind < KIND_BRANCH; i++) {
        if (view->effects[i].is_computed && i != table_read)
            plan_access(view, i);
        for (size_t j = access_count; j > 0 && j + ACCESSES_COMPARED > access_count; j--)
            accesses[j - 1].is_stale |=
                !!(view->effects[i].writes & operand_registers(accesses[j - 1].operand));
    }
}

bool accesses_emit(const BlockView *view, size_t index)
{
    bool has_any = false;
    for (const Access *access = accesses + first_own; access < accesses + access_count; access++) {
        if (access->position != index)
            continue;
        const Effects *effects = &view->effects[access->index];
        Site *site = site_make(view->block, view->first[access->index].address, SITE_ACCESS);
        site->access.is_waited_for = effects->loads && !effects->prefetches;
        site->access.only_prefetches = effects->prefetches;
        emit_check_line(access->operand, caches_grains(), area_next(AREA_STUBS),
                        view->flags_are_dead[index]);
        uint8_t *way_on = area_enter(AREA_STUBS);
        emit_begin_line_stub(view->flags_are_dead[index]);
        ledger_emit_lag(view->lag);
        stacks_emit_before_model(site->address);
        emit_call_on_access(site_number(site), access->operand);
        stacks_emit_after_model();
        emit_jump(ALWAYS, way_on);
        area_leave(AREA_STUBS, way_on);
        cache_end_step(view->block, STEP_OPAQUE, 0);
        has_any = true;
    }
    return has_any;
}
