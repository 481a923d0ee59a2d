#include "arch/x86_64/entry.h"

#include "arch/x86_64/emit.h"
#include "linux/options.h"
#include "probes/callstack.h"
#include "probes/modules.h"

static size_t frame_length;

size_t entry_frame_length(void)
{
    return frame_length;
}

Spot *entry_function_at(uint64_t address)
{
    if (!options.profile || !(modules_starts_function(address) || run_lazy_resolver(address)))
        return NULL;
    return profile_function(address);
}

static void emit_jump_entry(uint64_t address)
{
    const Spot *function = entry_function_at(address);
    emit_unspill(RCX);
    if (function) {
        emit_store_constant(&gate_callee, function);
        emit_hook(hooks_on_tail_call);
    }
}

// A direct call knows its edge. An indirect one finds it here, where the callee is known.
static const uint8_t *emit_call_entry(const Run *run, uint64_t address)
{
    Spot *function = options.profile ? profile_function(address) : NULL;
    bool by_hook = callstack_is_skipping();
    bool flags_are_dead = function && run_flags_are_dead(run, address);
    if (function && !by_hook) {
        uint8_t *guessed = emit_guess_edge(function);
        emit_store_constant(&gate_callee, function);
        emit_hook(flags_are_dead ? (const void *)callstack_on_wrong_guess : hooks_on_wrong_guess);
        emit_land(guessed);
    }
    emit_unspill(RCX);

    const uint8_t *direct = cache_cursor;
    if (function && !by_hook && !function->leaf_cost) {
        emit_open_frame(function, 8);
        frame_length = cache_cursor - direct;
    }
    emit_move_sp(8);
    if (function && by_hook) {
        emit_store_constant(&gate_callee, function);
        emit_hook(flags_are_dead ? (const void *)callstack_on_call : hooks_on_call);
    }
    return direct;
}

Entry entry_emit(const Run *run, EntryKind kind)
{
    Entry entry = {cache_cursor};
    uint64_t address = run->instructions[0].address;
    if (kind == ENTRY_JUMP)
        emit_jump_entry(address);
    else if (kind == ENTRY_CALL)
        entry.direct = emit_call_entry(run, address);
    return entry;
}
