// What the model remembers of single instructions, and the stubs that call it about them. An
// instruction has one Site however many translations it has, and all go when the cache is flushed.
#pragma once

#include "core/model.h"
#include "probes/tree.h"

typedef struct {
    uint64_t last_address; // to have missed
    int32_t stride;
    uint16_t last_miss[2]; // its number among the misses of L1, and of L2
    uint8_t run;           // of misses at that stride
    bool is_chased : 1;    // its address comes from a chain of loads
    bool is_waited_for : 1, only_prefetches : 1;
    bool has_source : 1, compares : 1; // of a repeated instruction
} AccessSite;

typedef enum { BRANCH_NEW, BRANCH_BIASED, BRANCH_VARIED } BranchState;

typedef struct {
    uint32_t first_check;
    union {
        uint32_t counters; // where those of a conditional branch start
        uint32_t target;   // the likeliest of an indirect one
    };
    // The next miss after its own: where, how much later, and how sure that is.
    uint32_t follower, distance_ticks;
    uint8_t confidence;
    uint8_t state; // BranchState
    uint8_t runs, surprises;
    uint8_t bias;
    uint8_t seen; // a bit for not taken, and one for taken
    // What a trip of the loop that it closes waits for: always, and unless the loop is short.
    uint16_t wait_ticks, hidden_ticks;
} BranchSite;

typedef enum { SITE_ACCESS, SITE_BRANCH } SiteKind;

typedef struct {
    uint64_t address;
    uint32_t next_in_bucket;
    uint32_t watch : 24; // of its block, which tells apart generated code at one address
    uint32_t kind : 8;
    Place *place; // once it has been charged under a probe
    union {
        AccessSite access;
        BranchSite branch;
    };
} Site;

// The room in translated code for checking one way out of a branch. It starts as a jump to the
// stub, and is rewritten as the branch shows its habits.
typedef struct {
    uint32_t next; // of the same site
    uint32_t start, stub;
    uint32_t skip;  // the offset of the jump that leads to it, or 0
    uint32_t block; // its index
    uint8_t size;
    bool taken, flags_are_free;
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

// Emits the first form of a Check, whose stub comes next.
void site_add_check(Site *site, const Block *block, Check check);

static inline uint8_t *code_at(uint32_t address)
{
    return (uint8_t *)(uint64_t)address;
}

// Where the next stub will be. What is emitted between the other two is that stub, which ends by
// jumping to where the cursor was.
uint8_t *stub_next(void);
void stub_begin(void);
void stub_end(void);
