#include "probes/cycles/outcomes.h"

#include <sys/mman.h>

#include "base/options.h"
#include "base/world.h"
#include "probes/cycles/counter.h"
#include "probes/cycles/misses.h"

// A history is 16 outcomes, with a bit set for each that was not taken. To spare an instruction,
// SURELY_TAKEN is added to each bit, which only moves all histories by the same amount.
enum { HISTORIES = 1 << 16, ALL_TAKEN = HISTORIES - SURELY_TAKEN };
_Static_assert(SURELY_NOT == SURELY_TAKEN + 1, "an outcome is a bit of the history");

enum { WINDOW_BITS = 22, WINDOWS = 1 << WINDOW_BITS, HUGE_PAGE_BYTES = 2 << 20 };
_Static_assert((int)MAX_SITES <= WINDOWS, "each branch has a window of its own");
// Pairs whose product is 1, in so many bits.
enum { MIXER = 0x278ddd, UNMIXER = 0x233275 };

// The counters of more branches than this do not stay in the host's cache.
enum { CACHED_BRANCHES = 2048 };
// From this many full logs on, whenever their number has doubled, the busy branches among the
// latest outcomes are looked at.
enum { FIRST_REVIEW = 128, REVIEWED_OUTCOMES = 4096, BUSY_OUTCOMES = 16 };
// Random misses often repeat a distance a few times, most of all a short one.
enum { SHORTEST_FORESEEN_OUTCOMES = 3 };

// An entry of the log: where its branch's counters start, above the counter that is sure of it.
enum { WINDOW_SHIFT = 8, END_OF_LOG = UNKNOWN };

typedef struct {
    uint32_t site;
    uint16_t hidden_ticks;
    uint8_t bias; // for a history that is new to it
    Foresight foresight;
} Branch;

// Each branch has a window here, at a random place. Few of a window's counters are used.
static _Alignas(HUGE_PAGE_BYTES) uint8_t counters[WINDOWS + HISTORIES];
static Branch *branches;
static uint32_t branch_count, seed;

static OutcomeLog logged;
static uint16_t history;
static size_t first_new;   // the index that catching up starts from
static uint64_t log_count; // of full ones
static MissChain misses;

void outcomes_init(void)
{
    KERNEL(madvise, counters, WINDOWS, MADV_HUGEPAGE);
    branches = host_reserve(MAX_SITES * sizeof *branches, PAGE_BYTES);
    outcomes_forget();
}

void outcomes_forget(void)
{
    seed = world_mix(options.random_world, seed);
    branch_count = log_count = 0;
    logged.room = first_new = OUTCOME_LOG_ENTRIES;
    misses = (MissChain){&misses.first};
}

// With UNMIXER, this undoes what it did with MIXER.
static inline uint32_t shuffle(uint32_t value, uint32_t factor)
{
    value = value * factor % WINDOWS;
    return (value ^ value >> WINDOW_BITS / 2) * factor % WINDOWS;
}

static inline Branch *branch_of(uint32_t entry)
{
    return &branches[(shuffle(entry >> WINDOW_SHIFT, UNMIXER) ^ seed) % WINDOWS];
}

void outcomes_add_branch(Site *site)
{
    if (!site->branch.was_varied)
        site->branch.window = shuffle(branch_count++ ^ seed, MIXER);
    site->branch.was_varied = true;
    *branch_of(site->branch.window << WINDOW_SHIFT) =
        (Branch){site_number(site), site->branch.hidden_ticks, site->branch.bias};
}

void outcomes_emit(const Site *site, bool taken, const void *stub, const void *way_on,
                   bool flags_are_free)
{
    uint32_t entry = site->branch.window << WINDOW_SHIFT | (taken ? SURELY_TAKEN : SURELY_NOT);
    emit_log_outcome(&logged, entry, stub, way_on, flags_are_free);
}

static inline uint8_t *counter_of(uint32_t entry, size_t before)
{
    return &counters[(entry >> WINDOW_SHIFT) + before % HISTORIES];
}

// Only its low bits count. Dropping the rest here would make each outcome wait longer for the last.
static inline size_t history_after(uint32_t entry, size_t before)
{
    return before * 2 + (uint8_t)entry;
}

// For charging the outcome at that index, under the stack that it had.
static inline Site *visit(const Branch *branch, size_t index)
{
    if (probe)
        stacks_switch_to(logged.contexts[index]);
    return &sites[branch->site];
}

static void charge_hidden(const Branch *branch, size_t index, int64_t trips)
{
    ledger_charge(visit(branch, index), RECORD_LATENCY_TICKS, trips * branch->hidden_ticks);
}

// Returns whether the branch was predicted to be taken.
static inline bool train(Branch *branch, uint8_t *counter, bool taken)
{
    uint8_t prediction = *counter;
    *counter = counter_train(prediction, taken);
    if (prediction == UNKNOWN) {
        prediction = branch->bias;
        branch->bias = counter_train(prediction, taken);
        *counter = counter_says_taken(prediction) == taken ? branch->bias : *counter;
    }
    return counter_says_taken(prediction);
}

// A loop that has run for a whole history is not short, so nothing hides its waits. Returns the
// index of the last of its trips in a row.
static size_t pass_long_loop(const Branch *branch, size_t index)
{
    size_t last = index;
    while (logged.entries[last - 1] == logged.entries[index] &&
           logged.contexts[last - 1] == logged.contexts[index])
        last--;
    charge_hidden(branch, index, index + 1 - last);
    return last;
}

// For an outcome that its counter does not agree with. Returns the index of the last that it dealt
// with.
static inline __attribute__((always_inline)) size_t predict(size_t index, uint16_t before)
{
    uint32_t entry = logged.entries[index];
    Branch *branch = branch_of(entry);
    uint8_t *counter = counter_of(entry, before);
    bool taken = counter_says_taken(entry);
    if (train(branch, counter, taken) != taken &&
        !miss_was_foreseen(&misses, &branch->foresight, branch->site,
                           (log_count + 1) * OUTCOME_LOG_ENTRIES - index,
                           SHORTEST_FORESEEN_OUTCOMES)) {
        miss_charge(visit(branch, index), MISPREDICTION);
        // What follows a mispredicted end of a loop cannot have run meanwhile.
        if (branch->hidden_ticks && !taken)
            charge_hidden(branch, index, __builtin_ctz((before - ALL_TAKEN) | HISTORIES));
    }
    if (before != ALL_TAKEN || !branch->hidden_ticks)
        return index;
    // Such a loop is always expected to go on.
    *counter = IN_LONG_LOOP;
    return taken ? pass_long_loop(branch, index) : index;
}

// The history at an entry of the log, and at the one that is OUTCOME_LOG_MARGIN later.
typedef struct {
    size_t here, ahead;
} Histories;

static inline uint32_t entry_ahead_of(const uint32_t *entry)
{
    return load_int32((const uint8_t *)entry - OUTCOME_LOG_MARGIN * sizeof *entry);
}

static inline void prefetch_counter(uint32_t entry, Histories *histories)
{
    __builtin_prefetch(counter_of(entry, histories->ahead));
    histories->ahead = history_after(entry, histories->ahead);
}

// Moves on to the first outcome that its counter does not agree with.
static inline const uint32_t *pass_agreed(const uint32_t *entry, Histories *histories,
                                          bool prefetches)
{
#pragma GCC unroll 4
    for (; *counter_of(*entry, histories->here) & (uint8_t)*entry; entry--) {
        uint32_t agreed = *entry;
        *counter_of(agreed, histories->here) = agreed;
        histories->here = history_after(agreed, histories->here);
        if (prefetches)
            prefetch_counter(entry_ahead_of(entry), histories);
    }
    return entry;
}

static inline __attribute__((always_inline)) void predict_new_outcomes(bool prefetches)
{
    size_t end = logged.room;
    Histories histories = {history, history};
    for (size_t i = 0; prefetches && i < MINIMUM(first_new - end, OUTCOME_LOG_MARGIN); i++)
        prefetch_counter(logged.entries[first_new - i], &histories);
    logged.entries[end] = END_OF_LOG;
    for (size_t index = first_new;; index--) {
        index = pass_agreed(&logged.entries[index], &histories, prefetches) - logged.entries;
        if (index == end)
            break;
        index = predict(index, histories.here);
        histories.here = history_after(logged.entries[index], histories.here);
        if (prefetches)
            prefetch_counter(entry_ahead_of(&logged.entries[index]), &histories);
    }
    history = histories.here;
    first_new = end;
}

void outcomes_catch_up(void)
{
    if (logged.room == first_new)
        return;
    NodeId running = probe ? counts_current_id() : 0;
    if (branch_count > CACHED_BRANCHES)
        predict_new_outcomes(true);
    else
        predict_new_outcomes(false);
    if (probe)
        stacks_switch_to(running);
}

static void find_steady(void (*settle)(Site *site, bool taken))
{
    static uint16_t *tallies; // for each branch, of either outcome
    tallies = tallies ?: host_reserve(2 * MAX_SITES * sizeof *tallies, PAGE_BYTES);
    memset(tallies, 0, 2 * branch_count * sizeof *tallies);
    for (size_t index = REVIEWED_OUTCOMES; index > 0; index--) {
        uint32_t entry = logged.entries[index];
        tallies[2 * (branch_of(entry) - branches) + counter_says_taken(entry)]++;
    }
    for (size_t i = 0; i < 2 * (size_t)branch_count; i++) {
        if (tallies[i] >= BUSY_OUTCOMES && !tallies[i ^ 1])
            settle(&sites[branches[i / 2].site], i % 2);
    }
}

void outcomes_empty_log(void (*settle)(Site *site, bool taken))
{
    outcomes_catch_up();
    log_count++;
    if (log_count >= FIRST_REVIEW && !(log_count & (log_count - 1)))
        find_steady(settle);
    logged.room = first_new = OUTCOME_LOG_ENTRIES;
}
