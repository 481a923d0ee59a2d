#include "probes/profile.h"

#include "arch/x86_64/run.h"
#include "core/output.h"
#include "linux/clock.h"
#include "linux/memory.h"
#include "linux/options.h"
#include "probes/callstack.h"
#include "probes/modules.h"

enum { MAX_SPOTS = 1 << 20, MAX_EDGES = 1 << 20, SPOT_BUCKETS = 1 << 17, RESOLVER_VERSION = 1 };

// Of a block whose code may change, and so may be gone by the time it is written.
typedef struct {
    uint64_t time_ns;
    uint32_t module;
} Origin;

Edge *profile_edge_buckets[PROFILE_EDGE_BUCKETS];

static uint64_t counters[CACHE_MAX_BLOCKS];
static uint64_t kept_counts[CACHE_MAX_BLOCKS];
static Origin *origins;
static Spot spots[MAX_SPOTS]; // the first is the kernel
static uint32_t spot_buckets[SPOT_BUCKETS];
static Edge edges[MAX_EDGES];
static size_t spot_count = 1, edge_count;
static bool keeping;

static uint32_t version_of(uint64_t address)
{
    uint64_t code[2] = {0};
    memory_read(code, address, MINIMUM(sizeof code, page_ceiling(address + 1) - address));
    return (code[0] * 0x9e3779b97f4a7c15 + code[1]) * 0xbf58476d1ce4e5b9 >> 32;
}

static Spot *find_spot(uint64_t address, uint32_t module, uint32_t version)
{
    uint32_t *bucket =
        &spot_buckets[((address >> 4) + (address >> 21) * 40503 + version) % SPOT_BUCKETS];
    for (uint32_t index = *bucket; index; index = spots[index].next_in_bucket) {
        Spot *spot = &spots[index];
        if (spot->address == address && spot->module == module && spot->version == version)
            return spot;
    }
    if (spot_count == MAX_SPOTS)
        refuse("it has too many call sites to profile");
    spots[spot_count] = (Spot){.latest_edge = callstack_no_edge(),
                               .frame = callstack_no_frame(),
                               .address = address,
                               .time_ns = module ? 0 : clock_now(),
                               .module = module,
                               .version = version,
                               .next_in_bucket = *bucket,
                               .skipped = modules_is_skipped(module)};
    *bucket = spot_count;
    return &spots[spot_count++];
}

Spot *profile_spot(uint64_t address)
{
    uint32_t module = modules_number_at(address);
    return find_spot(address, module, module ? 0 : version_of(address));
}

Spot *profile_function(uint64_t address)
{
    uint64_t resolver = run_lazy_resolver(address);
    if (!resolver)
        return profile_spot(address);
    Spot *spot = find_spot(resolver, modules_number_at(resolver), RESOLVER_VERSION);
    spot->resolves = true;
    return spot;
}

Spot *profile_kernel(void)
{
    return &spots[0];
}

void profile_refresh_skipped(void)
{
    profile_settle();
    for (Spot *spot = spots; spot < spots + spot_count; spot++) {
        spot->skipped = modules_is_skipped(spot->module);
        spot->leaf_cost = 0;
    }
}

Edge *profile_edge(Spot *site, Spot *callee)
{
    Edge *edge = profile_find_edge(site, callee);
    if (edge)
        return edge;
    if (edge_count == MAX_EDGES)
        refuse("it makes too many different calls to profile");
    Edge **bucket = profile_edge_bucket(site, callee);
    edges[edge_count] = (Edge){.callee = callee, .site = site, .next_in_bucket = *bucket};
    return *bucket = &edges[edge_count++];
}

void profile_adopt_block(Block *block)
{
    uint32_t module = modules_number_at(block->address);
    block->skipped = modules_is_skipped(module);
    origins = origins ?: host_reserve(CACHE_MAX_BLOCKS * sizeof *origins, PAGE_BYTES);
    if (block->watch)
        origins[cache_block_index(block)] = (Origin){module ? 0 : clock_now(), module};
}

static void attribute_calls(Spot *site)
{
    site->latest_edge->calls += *site->counter - site->attributed;
    site->attributed = 0;
}

void profile_count_calls_by_block(const Block *block, Spot *site)
{
    if (site->counter)
        attribute_calls(site);
    site->counter = profile_counter(block);
    site->is_counted = true;
}

uint64_t *profile_counter(const Block *block)
{
    return &counters[cache_block_index(block)];
}

void profile_add_cost(uint64_t address, int64_t instructions)
{
    if (modules_is_skipped(modules_number_at(address)))
        gate_skipped += instructions;
    else
        profile_spot(address)->cost += instructions;
}

void profile_set_keeping(bool keeps)
{
    keeping = keeps;
}

static void settle_number(uint64_t *live, uint64_t *kept)
{
    if (!*live)
        return;
    if (keeping)
        *kept += *live;
    *live = 0;
}

static void attribute_all_calls(void)
{
    for (Spot *spot = spots; spot < spots + spot_count; spot++)
        if (spot->counter)
            attribute_calls(spot);
}

// Comes before the blocks are settled, since calls are read from their counters.
static void settle_spots_and_edges(void)
{
    callstack_settle();
    attribute_all_calls();
    for (Spot *spot = spots; spot < spots + spot_count; spot++)
        settle_number((uint64_t *)&spot->cost, (uint64_t *)&spot->kept_cost);
    for (Edge *edge = edges; edge < edges + edge_count; edge++) {
        if (edge->site->is_counted)
            edge->inclusive += edge->calls * edge->callee->leaf_cost;
        settle_number(&edge->calls, &edge->kept_calls);
        settle_number(&edge->inclusive, &edge->kept_inclusive);
    }
}

void profile_settle(void)
{
    settle_spots_and_edges();
    for (size_t i = 1, count = cache_block_count(); i < count; i++)
        settle_number(&counters[i], &kept_counts[i]);
}

static RecordAddress address_of_block(const Block *block)
{
    if (!block->watch)
        return (RecordAddress){block->address, .module = modules_number_at(block->address)};
    const Origin *origin = &origins[cache_block_index(block)];
    return (RecordAddress){block->address, origin->time_ns, origin->module};
}

static void write_block(const Block *block, uint64_t count)
{
    static struct {
        RecordBlock head;
        uint8_t lengths[RUN_MAX_INSTRUCTIONS + 2];
    } record;
    record.head = (RecordBlock){address_of_block(block), count};
    RecordCost stub = {record.head.start, count * block->folded};
    const Step *steps = cache_steps(block);
    for (const Step *step = steps; step < steps + block->step_count; step++)
        if (step->guest_length)
            record.lengths[record.head.instructions++] = step->guest_length;
    output_write(RECORD_BLOCKS, &record, sizeof record.head + record.head.instructions);
    if (!block->folded)
        return;
    for (size_t i = 0; i + 1 < record.head.instructions; i++)
        stub.at.address += record.lengths[i];
    output_write(RECORD_COSTS, &stub, sizeof stub);
}

// Leaves untouched pages so, which is most of them unless regions are in use.
static uint64_t take(uint64_t *number)
{
    uint64_t value = *number;
    if (value)
        *number = 0;
    return value;
}

static void write_blocks(void)
{
    modules_write();
    for (size_t i = 1; i < cache_block_count(); i++) {
        uint64_t count = take(&kept_counts[i]);
        settle_number(&counters[i], &count);
        if (count)
            write_block(cache_block(i), count);
    }
}

static RecordAddress address_of_spot(const Spot *spot)
{
    return (RecordAddress){spot->address, spot->time_ns, spot->module};
}

static void empty_spots_and_edges(void)
{
    for (Spot *spot = spots; spot < spots + spot_count; spot++)
        spot->kept_cost = 0;
    for (Edge *edge = edges; edge < edges + edge_count; edge++)
        edge->kept_calls = edge->kept_inclusive = 0;
}

void profile_write(void)
{
    settle_spots_and_edges();
    write_blocks();
    for (const Spot *spot = spots; spot < spots + spot_count; spot++)
        if (spot->kept_cost)
            output_write(RECORD_COSTS, &(RecordCost){address_of_spot(spot), spot->kept_cost},
                         sizeof(RecordCost));
    for (const Edge *edge = edges; edge < edges + edge_count; edge++)
        if (edge->kept_calls || edge->kept_inclusive)
            output_write(RECORD_CALLS,
                         &(RecordCall){address_of_spot(edge->site), address_of_spot(edge->callee),
                                       edge->kept_calls, edge->kept_inclusive},
                         sizeof(RecordCall));
    empty_spots_and_edges();
}

void profile_discard(void)
{
    profile_settle();
    for (size_t i = 1; i < cache_block_count(); i++)
        take(&kept_counts[i]);
    empty_spots_and_edges();
    modules_discard();
}

void profile_retire_blocks(void)
{
    if (!options.profile)
        return;
    attribute_all_calls();
    write_blocks();
    for (Spot *spot = spots; spot < spots + spot_count; spot++)
        spot->counter = NULL;
}
