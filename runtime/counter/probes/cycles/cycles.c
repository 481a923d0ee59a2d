#include "probes/cycles/cycles.h"

#include "probes/cycles/accesses.h"
#include "probes/cycles/branches.h"
#include "probes/cycles/caches.h"
#include "probes/cycles/cold.h"
#include "probes/cycles/indirect.h"
#include "probes/cycles/kernel.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/misses.h"
#include "probes/cycles/outcomes.h"
#include "probes/cycles/pages.h"
#include "probes/cycles/throughput.h"

static BlockView view;
static Sweep sweep;

static int begin_block(const Run *run, Block *block, const Instruction *first,
                       const Instruction *last)
{
    view.run = run;
    view.block = block;
    view.first = first;
    view.count = last + 1 - first;
    for (size_t i = 0; i < view.count; i++)
        view.effects[i] = effects_of(first[i].address, first[i].shape);
    view.lag = pending_instructions(block->pending);
    accesses_plan(&view);
    return throughput_price(run, block, first, last, view.effects);
}

static void emit_before(const Instruction *instruction, bool needs_probe)
{
    size_t index = instruction - view.first;
    view.has_taken_probe |= accesses_emit(&view, index);
    view.lag++;
    const uint8_t *start = emit_cursor;
    bool repeats =
        instruction->shape.kind == KIND_REPEAT || instruction->shape.kind == KIND_REPEAT_WHILE;
    int32_t stall = TICKS(OPERATION_PRICES[view.effects[index].operation].stall);
    if (view.has_taken_probe && (needs_probe || repeats || stall)) {
        emit_restore_probe();
        view.has_taken_probe = false;
    }
    if (repeats)
        emit_begin_sweep(&sweep);
    ledger_emit_charge(view.block, instruction->address, RECORD_LATENCY_TICKS, stall,
                       view.flags_are_dead[index]);
    if (emit_cursor != start)
        cache_end_step(view.block, STEP_OPAQUE, 0);
}

static void emit_after_repeat(const Instruction *instruction)
{
    Site *site = site_make(view.block, instruction->address, SITE_ACCESS);
    site->access.has_source = emit_repeat_has_source(instruction->address, instruction->shape);
    site->access.compares = instruction->shape.kind == KIND_REPEAT_WHILE;
    stacks_emit_before_model(site->address);
    emit_call_on_repeat(site_number(site), &sweep);
    stacks_emit_after_model();
    cache_end_step(view.block, STEP_OPAQUE, 0);
}

void model_on_repeat(uint32_t subject)
{
    Site *site = &sites[subject];
    bool descends = sweep.destination < sweep.first_destination;
    uint64_t start = MINIMUM(sweep.first_destination, sweep.destination);
    int64_t size = MAXIMUM(sweep.first_destination, sweep.destination) - start;
    if (site->access.has_source)
        caches_sweep(site, descends ? sweep.source : sweep.source - size, size);
    caches_sweep(site, start, size);
    int64_t ticks = site->access.compares || descends ? TICKS(size * REPEAT_WHILE_CYCLES_PER_BYTE)
                                                      : TICKS(size) / REPEAT_BYTES_PER_CYCLE;
    ledger_charge(site, RECORD_THROUGHPUT_TICKS, TICKS(REPEAT_START) + ticks);
}

static void emit_addition(Pending addition, Freedom freedom)
{
    view.lag -= pending_instructions(addition);
    ledger_emit_blocks(pending_ticks(addition), freedom);
}

static void begin_taken(const Instruction *jump, bool is_marked)
{
    branches_begin_taken(view.run, view.block, jump, is_marked);
}

static void end_taken(const Instruction *jump)
{
    branches_end_taken(view.run, view.block, jump);
}

static void emit_target(const Instruction *branch)
{
    indirect_emit(view.block, branch);
}

static void forget_blocks(void)
{
    sites_forget();
    throughput_forget();
    indirect_forget();
    outcomes_forget();
    misses_forget();
}

static void correct(const Block *block, size_t index, uint64_t address, bool has_run,
                    bool is_counted)
{
    int32_t ticks = throughput_as_counted(block, index);
    ledger_add_blocks(has_run * ticks);
    if (probe)
        ledger_charge_at(address, RECORD_THROUGHPUT_TICKS, 0, (has_run - is_counted) * ticks);
}

const Model *cycles_model(void)
{
    static const Model CYCLES = {
        .taken_ticks = TAKEN_BRANCH_TICKS,
        .begin_block = begin_block,
        .emit_before = emit_before,
        .emit_after_repeat = emit_after_repeat,
        .emit_addition = emit_addition,
        .begin_taken = begin_taken,
        .end_taken = end_taken,
        .emit_target = emit_target,
        .has_room = sites_have_room,
        .forget_blocks = forget_blocks,
        .catch_up = outcomes_catch_up,
        .add_ticks = ledger_add_blocks,
        .correct = correct,
        .begin_syscall = kernel_begin_call,
        .end_syscall = kernel_end_call,
        .settle = ledger_settle,
        .write_part = ledger_write_part,
        .begin_part = ledger_begin_part,
    };
    effects_init();
    sites_init();
    throughput_init();
    caches_init();
    pages_init();
    cold_init();
    outcomes_init();
    indirect_init();
    return &CYCLES;
}
