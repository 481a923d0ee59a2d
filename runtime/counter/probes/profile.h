// Costs by address and by call, when profiling.
//
// Translated code always counts into `live` numbers. Whenever counting starts, stops or is dumped,
// those are settled: moved to the `kept` ones, or dropped.
#pragma once

#include "core/cache.h"
#include "record.h"

typedef struct Edge Edge;
typedef struct Frame Frame;

// An instruction that calls, is called, or has a cost beyond its block's. Spots and edges
// outlive the cache, and have 32-bit addresses.
typedef struct {
    Edge *latest_edge; // from here
    Frame *frame; // the last that opened the function which starts here; it may have been reused
    // The counter of the call's block, and how much of it has been put down to edges. The rest
    // belongs to the latest.
    const uint64_t *counter;
    uint64_t attributed;
    uint32_t next_in_bucket;
    int64_t cost; // live
    int64_t kept_cost;
    uint64_t address;
    uint64_t time_ns;
    uint32_t module;
    uint32_t version;  // of generated code: a hash of it
    uint8_t leaf_cost; // of each call, if that is constant; such calls get no frame
    bool is_counted;   // has had a counter
    bool skipped;
    bool resolves; // stands for the loader's resolver, which ends by jumping to the real callee
} Spot;

struct Edge {
    Spot *callee;
    uint64_t inclusive, calls; // live
    Spot *site;
    Edge *next_in_bucket;
    uint64_t kept_calls, kept_inclusive;
};

enum { PROFILE_EDGE_BUCKETS = 1 << 16 };
extern Edge *profile_edge_buckets[PROFILE_EDGE_BUCKETS];

static inline Edge **profile_edge_bucket(const Spot *site, const Spot *callee)
{
    uint32_t hash = ((uint32_t)(uint64_t)site * 31 + (uint32_t)(uint64_t)callee) * 0x9e3779b1;
    return &profile_edge_buckets[hash >> 16];
}

// NULL if it is new.
static inline Edge *profile_find_edge(const Spot *site, const Spot *callee)
{
    Edge *edge = *profile_edge_bucket(site, callee);
    while (edge && (edge->site != site || edge->callee != callee))
        edge = edge->next_in_bucket;
    return edge;
}

Edge *profile_edge(Spot *site, Spot *callee);
Spot *profile_spot(uint64_t address);
Spot *profile_function(uint64_t address);
// The site of what the kernel starts.
Spot *profile_kernel(void);
void profile_refresh_skipped(void);

void profile_adopt_block(Block *block);
// Each time the block runs is a call from `site`.
void profile_count_calls_by_block(const Block *block, Spot *site);
uint64_t *profile_counter(const Block *block);
void profile_add_cost(uint64_t address, int64_t instructions);

void profile_set_keeping(bool keeps);
void profile_settle(void);

// These settle, and then empty the kept numbers.
void profile_write(void);
void profile_discard(void);

// Writes what the blocks have counted, before the cache forgets them.
void profile_retire_blocks(void);
