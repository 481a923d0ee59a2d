// What the model remembers of single instructions, and the stubs that call it about them. An
// instruction has one Site however many translations it has, and all go when the cache is flushed.
#pragma once

#include "core/model.h"
#include "probes/stacks.h"

enum { MAX_SITES = 1 << 20 };

typedef struct {
    uint32_t last_address; // to have missed
    int32_t stride;
    uint16_t last_near_miss, last_far_miss; // its number among those that L2 served, and the others
    uint8_t run;                            // of misses at that stride
    bool is_chased : 1;                     // its address comes from a chain of loads
    bool is_waited_for : 1, only_prefetches : 1;
    bool has_source : 1, compares : 1; // of a repeated instruction
} AccessSite;

// The miss that follows a branch's own: how much later, where, and how sure that is.
typedef struct {
    uint32_t distance;
    uint32_t follower : 24, confidence : 8;
} Foresight;

enum { SEEN_NOT_TAKEN = 1, SEEN_TAKEN = 2 };

typedef enum { BRANCH_NEW, BRANCH_BIASED, BRANCH_VARIED } BranchState;

typedef struct {
    uint32_t first_check;
    union {
        uint32_t window; // of a conditional branch's counters, once it has been varied
        uint32_t target; // the likeliest of an indirect one
    };
    Foresight foresight;
    // What a trip of the loop that it closes waits for: always, and unless the loop is short.
    uint16_t wait_ticks, hidden_ticks;
    uint8_t runs, surprises;
    uint8_t bias;
    uint8_t state : 2; // BranchState
    uint8_t seen : 2;  // SEEN_NOT_TAKEN and SEEN_TAKEN
    bool was_varied : 1;
    bool places_taken : 1; // it is conditional, and a probe has to see how often it is taken
    bool counts_taken : 1; // the probe's counters of its blocks include the ticks for that
} BranchSite;

typedef enum { SITE_ACCESS, SITE_BRANCH } SiteKind;

typedef struct {
    uint64_t address;
    uint32_t next_in_bucket;
    uint32_t watch : 24; // of its block, which tells apart generated code at one address
    uint32_t kind : 8;
    Account account; // under a probe
    union {
        AccessSite access;
        BranchSite branch;
    };
} Site;

// One way out of one translation of a branch. It starts as a jump to the stub, which calls the
// model and goes on, and is rewritten as the branch shows its habits.
typedef struct {
    uint32_t next; // of the same site
    uint32_t jump; // the address of that jump's offset
    uint32_t stub, way_on;
    uint32_t block;      // its index
    Increment increment; // of that block, if the branch `places_taken`
    bool taken : 1;
    bool is_condition : 1; // the jump is the branch itself
    bool is_final : 1;     // the way on is a jump that stays as it is, once it is linked
    // Known in advance only for code that may change.
    bool flags_are_free : 1;
} Check;

// Both are numbered from 1.
extern Site *sites;
extern Check *checks;

void sites_init(void);
bool sites_have_room(void);
void sites_forget(void);

Site *site_make(const Block *block, uint64_t address, SiteKind kind);
// NULL unless it has been translated.
Site *site_find(uint64_t address, SiteKind kind);

static inline uint32_t site_number(const Site *site)
{
    return site - sites;
}

// Its jump has just been emitted, and its stub comes next.
Check *site_add_check(Site *site, const Block *block, uint8_t *jump);

static inline uint8_t *code_at(uint32_t address)
{
    return (uint8_t *)(uint64_t)address;
}

// Code out of line. Detours run often, and so are kept apart from stubs.
typedef enum { AREA_STUBS, AREA_DETOURS } Area;

uint8_t *area_next(Area area);
// Moves the cursor there, and returns where it was. Leaving puts it back.
uint8_t *area_enter(Area area);
void area_leave(Area area, uint8_t *cursor);
