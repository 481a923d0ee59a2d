#include "probes/cycles/branches.h"

#include "core/memory.h"
#include "probes/cycles/chains.h"
#include "probes/cycles/cold.h"
#include "probes/cycles/counter.h"
#include "probes/cycles/misses.h"
#include "probes/cycles/outcomes.h"
#include "probes/cycles/throughput.h"

enum { WATCHED_RUNS = 16, EARLY_SURPRISES = 6, LATER_SURPRISES = 128, SURPRISES_ON_TRIAL = 16 };

static uint8_t *inline_cursor; // while the way that a branch takes is emitted

static bool flags_are_free(const Site *site, const Check *check)
{
    static Run surroundings;
    if (site->watch)
        return check->flags_are_free;
    surroundings.span = memory_code_span(site->address);
    surroundings.trusted_start = surroundings.span.start;
    surroundings.trusted_end = surroundings.span.end;
    Shape shape = decode(site->address, surroundings.span.end);
    return run_flags_are_dead(&surroundings, check->taken
                                                 ? decode_branch_target(site->address, shape)
                                                 : site->address + shape.length);
}

// What a way adds to the ticks that its block is counted with. Without a probe, that is pending.
static int32_t ticks_of_way(const BranchSite *branch, bool taken)
{
    return branch->places_taken * (taken - branch->counts_taken) * TAKEN_BRANCH_TICKS;
}

static void recount(const Site *site, const Check *check)
{
    if (!check->taken)
        return;
    uint8_t more_ticks = site->branch.counts_taken * TAKEN_BRANCH_TICKS;
    throughput_note_recount(cache_block(check->block), more_ticks);
    stacks_recount(cache_block(check->block), check->increment, more_ticks);
}

static const uint8_t *make_detour(const Site *site, const Check *check, const uint8_t *way_on)
{
    const uint8_t *detour = area_next(AREA_DETOURS);
    uint8_t *cursor = area_enter(AREA_DETOURS);
    bool is_free = flags_are_free(site, check);
    const Block *block = cache_block(check->block);
    ledger_emit_charge(block, site->address, RECORD_LATENCY_TICKS,
                       check->taken ? site->branch.wait_ticks : 0, is_free);
    ledger_emit_charge(block, site->address, RECORD_THROUGHPUT_TICKS,
                       ticks_of_way(&site->branch, check->taken), is_free);
    if (site->branch.state == BRANCH_VARIED)
        outcomes_emit(site, check->taken, code_at(check->stub), way_on, is_free);
    else
        emit_jump(ALWAYS, way_on);
    area_leave(AREA_DETOURS, cursor);
    return detour;
}

static void rewrite(const Site *site, const Check *check, bool may_be_linked)
{
    const BranchSite *branch = &site->branch;
    bool is_varied = branch->state == BRANCH_VARIED;
    bool surprises = !is_varied && check->taken != counter_says_taken(branch->bias);
    if (branch->state == BRANCH_NEW || (surprises && !branch->was_varied))
        return;
    const uint8_t *way_on = code_at(check->way_on);
    if (may_be_linked && check->is_final && cache_has_code_at(emit_target_of_jump(way_on)))
        way_on = code_at(emit_target_of_jump(way_on));
    if (surprises)
        way_on = code_at(check->stub);
    else if (is_varied || (check->taken && branch->wait_ticks))
        way_on = make_detour(site, check, way_on);
    if (check->is_condition) {
        emit_patch(code_at(check->jump), way_on);
        return;
    }
    uint8_t *cursor = emit_cursor;
    emit_cursor = emit_start_of_jump(code_at(check->jump));
    if (way_on == code_at(check->way_on))
        emit_no_jump();
    else
        emit_jump(ALWAYS, way_on);
    emit_cursor = cursor;
}

// Leaves the cursor in the stub, where the way on is to follow.
static Check *begin_check(const Run *run, Site *site, const Block *block, const Instruction *jump,
                          bool taken)
{
    bool is_condition = taken && jump->shape.kind == KIND_BRANCH;
    int condition = is_condition ? emit_condition_of(jump->address, jump->shape) : ALWAYS;
    Check *check = site_add_check(site, block, emit_jump(condition, area_next(AREA_STUBS)));
    check->taken = taken;
    check->is_condition = is_condition;
    check->flags_are_free =
        block->watch && run_flags_are_dead(run, taken ? jump->target : jump[1].address);
    inline_cursor = area_enter(AREA_STUBS);
    emit_call_on_outcome(site_number(site) << 1 | taken);
    return check;
}

static void emit_inline_check(const Run *run, Site *site, const Block *block,
                              const Instruction *jump, bool taken)
{
    const Check *check = begin_check(run, site, block, jump, taken);
    emit_jump(ALWAYS, inline_cursor);
    area_leave(AREA_STUBS, inline_cursor);
    rewrite(site, check, false);
}

void branches_begin_taken(const Run *run, const Block *block, const Instruction *jump,
                          bool is_marked)
{
    bool goes_back = jump->target <= jump->address;
    if (!goes_back && jump->shape.kind == KIND_JUMP)
        return;
    Site *site = site_make(block, jump->address, SITE_BRANCH);
    site->branch.bias = site->branch.bias ?: goes_back ? PROBABLY_TAKEN : PROBABLY_NOT;
    if (jump->shape.kind != KIND_BRANCH) {
        emit_inline_check(run, site, block, jump, true);
        return;
    }
    Check *check = begin_check(run, site, block, jump, true);
    site->branch.places_taken = probe != NULL;
    check->increment = stacks_latest_increment();
    if (site->branch.counts_taken)
        recount(site, check);
    check->way_on = low_address(emit_cursor);
    bool stays_fixed =
        !block->watch && jump->target - run->span.start < run->span.end - run->span.start;
    check->is_final = !is_marked && (stays_fixed || jump->target_index != RUN_OUTSIDE);
}

void branches_end_taken(const Run *run, const Block *block, const Instruction *jump)
{
    if (jump->shape.kind == KIND_JUMP)
        return;
    Site *site = site_find(jump->address, SITE_BRANCH);
    if (jump->shape.kind == KIND_BRANCH) {
        area_leave(AREA_STUBS, inline_cursor);
        rewrite(site, &checks[site->branch.first_check], false);
    }
    emit_inline_check(run, site, block, jump, false);
}

static __attribute__((noinline)) void change_state(Site *site, BranchState state)
{
    BranchSite *branch = &site->branch;
    branch->state = state;
    chains_study(site);
    if (state == BRANCH_VARIED)
        outcomes_add_branch(site);
    // The usual way then needs no code of its own.
    bool turns = branch->places_taken && branch->counts_taken != counter_says_taken(branch->bias);
    branch->counts_taken ^= turns;
    for (uint32_t number = branch->first_check; number; number = checks[number].next) {
        if (turns)
            recount(site, &checks[number]);
        rewrite(site, &checks[number], true);
    }
}

static void watch(Site *site, bool taken)
{
    BranchSite *branch = &site->branch;
    if (!branch->seen)
        cold_note_branch(site->address);
    branch->seen |= taken ? SEEN_TAKEN : SEEN_NOT_TAKEN;
    if (ticks_of_way(branch, taken))
        ledger_charge(site, RECORD_THROUGHPUT_TICKS, ticks_of_way(branch, taken));
    if (counter_says_taken(branch->bias) != taken) {
        branch->surprises++;
        misses_add(site, MISPREDICTION);
    }
    if (branch->state == BRANCH_NEW)
        branch->bias = counter_train(branch->bias, taken);
    if (branch->surprises == (branch->state == BRANCH_NEW ? EARLY_SURPRISES : LATER_SURPRISES))
        change_state(site, BRANCH_VARIED);
    else if (branch->state == BRANCH_NEW && ++branch->runs == WATCHED_RUNS)
        change_state(site, BRANCH_BIASED);
}

static void settle(Site *site, bool taken)
{
    site->branch.bias = taken ? SURELY_TAKEN : SURELY_NOT;
    site->branch.surprises = LATER_SURPRISES - SURPRISES_ON_TRIAL;
    change_state(site, BRANCH_BIASED);
}

void model_on_outcome(uint32_t subject)
{
    Site *site = &sites[subject >> 1];
    if (site->branch.state == BRANCH_VARIED)
        outcomes_empty_log(settle);
    else
        watch(site, subject & 1);
}
