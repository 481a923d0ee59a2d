#include "probes/cycles/branches.h"

#include <sys/mman.h>

#include "base/options.h"
#include "base/world.h"
#include "probes/cycles/chains.h"
#include "probes/cycles/ledger.h"
#include "probes/cycles/misses.h"
#include "probes/cycles/prices.h"

enum { WATCHED_RUNS = 32, TOLERATED_SURPRISES = 8 };
enum { COUNTERS = 4 << 20, HISTORIES = 1 << HISTORY_BITS, HUGE_PAGE_BYTES = 2 << 20 };
enum { UNKNOWN, SURELY_NOT, PROBABLY_NOT, PROBABLY_TAKEN, SURELY_TAKEN };

// Each varied branch has a window here, at a random place. Few of a window's counters are used.
static _Alignas(HUGE_PAGE_BYTES) uint8_t counters[COUNTERS];
static _Alignas(64) uint32_t history;
static uint64_t varied_count;
static uint8_t check_bytes[2]; // by whether the flags are free

static void emit_check(const BranchSite *branch, const Check *check)
{
    emit_check_outcome(&history, counters + branch->counters,
                       check->taken ? SURELY_TAKEN : SURELY_NOT, check->taken, code_at(check->stub),
                       check->flags_are_free);
    emit_restore_probe();
}

void branches_init(void)
{
    KERNEL(madvise, counters, sizeof counters, MADV_HUGEPAGE);
    for (int is_free = 0; is_free < 2; is_free++) {
        emit_cursor = stub_next();
        emit_check(&(BranchSite){0}, &(Check){.flags_are_free = is_free});
        check_bytes[is_free] = emit_cursor - stub_next();
    }
}

static void emit_waits(const Site *site, const Check *check)
{
    const BranchSite *branch = &site->branch;
    const Block *block = cache_block(check->block);
    bool hides = branch->state == BRANCH_VARIED && branch->hidden_ticks && check->flags_are_free;
    ledger_emit_wait(block, site->address, branch->wait_ticks + (hides ? 0 : branch->hidden_ticks),
                     check->flags_are_free);
    if (!hides)
        return;
    uint8_t *is_short = emit_jump_unless_all_taken(&history);
    ledger_emit_wait(block, site->address, branch->hidden_ticks, true);
    emit_patch(is_short, emit_cursor);
}

static void rewrite(const Site *site, const Check *check)
{
    const BranchSite *branch = &site->branch;
    uint8_t *start = code_at(check->start), *end = start + check->size, *cursor = emit_cursor;
    bool is_varied = branch->state == BRANCH_VARIED;
    if (!is_varied && check->taken != (branch->bias >= PROBABLY_TAKEN))
        return;
    if (check->skip)
        emit_patch(code_at(check->skip), is_varied ? start : end);
    if (check->taken && (branch->wait_ticks || branch->hidden_ticks)) {
        uint8_t *detour = stub_next();
        emit_cursor = end;
        stub_begin();
        emit_waits(site, check);
        if (is_varied)
            emit_check(branch, check);
        stub_end();
        emit_cursor = start;
        emit_jump(ALWAYS, detour);
    } else {
        emit_cursor = start;
        if (is_varied)
            emit_check(branch, check);
        emit_padding(end);
    }
    emit_cursor = cursor;
}

void branches_emit(const Run *run, const Block *block, const Instruction *jump, bool taken,
                   uint8_t *skip)
{
    bool goes_back = jump->target <= jump->address, is_conditional = jump->shape.kind != KIND_JUMP;
    if (!goes_back && !is_conditional)
        return;
    Site *site = site_make(block, jump->address, SITE_BRANCH);
    BranchSite *branch = &site->branch;
    branch->bias = branch->bias ?: goes_back ? PROBABLY_TAKEN : PROBABLY_NOT;
    bool is_free = run_flags_are_dead(run, taken ? jump->target : jump[1].address);
    site_add_check(site, block,
                   (Check){.skip = low_address(skip),
                           .size = is_conditional ? check_bytes[is_free] : JUMP_BYTES,
                           .taken = taken,
                           .flags_are_free = is_free});
    stub_begin();
    emit_call_on_outcome(site_number(site) << 1 | taken);
    stub_end();
    if (branch->state != BRANCH_NEW)
        rewrite(site, &checks[branch->first_check]);
}

static __attribute__((noinline)) void change_state(Site *site, BranchState state)
{
    BranchSite *branch = &site->branch;
    branch->state = state;
    if (state == BRANCH_VARIED)
        branch->counters = world_mix(options.random_world, varied_count++) % (COUNTERS - HISTORIES);
    chains_study(site);
    for (uint32_t number = branch->first_check; number; number = checks[number].next)
        rewrite(site, &checks[number]);
}

static inline uint8_t train(uint8_t counter, bool taken)
{
    static const uint8_t NEXT[][2] = {[SURELY_NOT] = {SURELY_NOT, PROBABLY_NOT},
                                      [PROBABLY_NOT] = {SURELY_NOT, PROBABLY_TAKEN},
                                      [PROBABLY_TAKEN] = {PROBABLY_NOT, SURELY_TAKEN},
                                      [SURELY_TAKEN] = {PROBABLY_TAKEN, SURELY_TAKEN}};
    return NEXT[counter][taken];
}

static inline bool is_wrong(uint8_t counter, bool taken)
{
    return (counter >= PROBABLY_TAKEN) != taken;
}

static __attribute__((noinline)) void watch(Site *site, bool taken)
{
    BranchSite *branch = &site->branch;
    branch->seen |= 1 << taken;
    if (is_wrong(branch->bias, taken)) {
        branch->surprises++;
        misses_add(site);
    }
    if (branch->state == BRANCH_NEW)
        branch->bias = train(branch->bias, taken);
    if (branch->surprises == TOLERATED_SURPRISES)
        change_state(site, BRANCH_VARIED);
    else if (branch->state == BRANCH_NEW && ++branch->runs == WATCHED_RUNS)
        change_state(site, BRANCH_BIASED);
}

void model_on_outcome(uint32_t subject)
{
    Site *site = &sites[subject >> 1];
    BranchSite *branch = &site->branch;
    bool taken = subject & 1;
    if (branch->state != BRANCH_VARIED) {
        watch(site, taken);
        return;
    }
    uint32_t before = history;
    uint8_t *counter = &counters[branch->counters + before], prediction = *counter;
    history = (before * 2 + taken) % HISTORIES;
    if (prediction == UNKNOWN) {
        prediction = branch->bias;
        branch->bias = train(prediction, taken);
        *counter = train(is_wrong(prediction, taken) ? PROBABLY_NOT + !taken : prediction, taken);
    } else {
        *counter = train(prediction, taken);
    }
    // What follows a mispredicted end of a loop cannot have run meanwhile.
    if (is_wrong(prediction, taken) && misses_add(site) && !taken && branch->hidden_ticks)
        ledger_charge(site, RECORD_LATENCY_TICKS,
                      (int64_t)__builtin_ctz(~before) * branch->hidden_ticks);
}
