#include "probes/cycles/loops.h"

#include "core/memory.h"
#include "probes/cycles/sites.h"

// A loop with many forks and calls seldom waits for a chain, so the search soon gives it up.
enum { SEARCHED_INSTRUCTIONS = 1000, FORK_INSTRUCTIONS = 50, CALL_INSTRUCTIONS = 100 };
enum { VISITS = 2048 };

typedef struct {
    uint64_t address;
    size_t count;
    size_t depth;
    uint64_t returns[ROUTE_MAX_DEPTH];
} Position;

typedef struct {
    uint64_t place;
    uint32_t search, count;
} Visit;

typedef struct {
    uint32_t number;
    Visit visits[VISITS];
    uint64_t goal, lowest;
    int budget;
    CodeSpan span;
    Waypoint points[ROUTE_MAX_INSTRUCTIONS];
    Route best;
} Search;

static Search search;

// Says whether no way as short has led there.
static bool is_first_at(const Position *position)
{
    uint64_t place = position->address;
    for (size_t i = 0; i < position->depth; i++)
        place = place * 0x9e3779b97f4a7c15 + position->returns[i];
    size_t index = (place * 0xbf58476d1ce4e5b9 >> 32) % VISITS;
    while (search.visits[index].search == search.number && search.visits[index].place != place)
        index = (index + 1) % VISITS;
    Visit *visit = &search.visits[index];
    if (visit->search == search.number && visit->count <= position->count)
        return false;
    *visit = (Visit){place, search.number, position->count};
    return true;
}

// 0 unless it is direct, or goes through a slot of the GOT.
static uint64_t target_of(const Waypoint *point)
{
    Kind kind = point->shape.kind;
    if (kind != KIND_CALL_INDIRECT && kind != KIND_JUMP_INDIRECT)
        return decode_branch_target(point->address, point->shape);
    uint64_t slot = pattern_branch_slot(point->address, point->shape), target = 0;
    return slot && memory_read(&target, slot, sizeof target) ? target : 0;
}

static void explore(Position position);

// Says whether the way goes on.
static bool pass(Position *position, Waypoint *point)
{
    position->address += point->shape.length;
    switch (point->shape.kind) {
    case KIND_BRANCH: {
        const Site *site = site_find(point->address, SITE_BRANCH);
        unsigned seen = site ? site->branch.seen : 0;
        if (!is_first_at(position))
            return false;
        point->forks = seen == (SEEN_NOT_TAKEN | SEEN_TAKEN);
        search.budget -= point->forks * FORK_INSTRUCTIONS;
        if (point->forks)
            explore(*position);
        point->is_taken = seen & SEEN_TAKEN;
        position->address = point->is_taken ? target_of(point) : position->address;
        return seen;
    }
    case KIND_JUMP:
    case KIND_JUMP_INDIRECT:
        position->address = target_of(point);
        return is_first_at(position);
    case KIND_CALL:
    case KIND_CALL_INDIRECT:
        if (position->depth == ROUTE_MAX_DEPTH)
            return false;
        search.budget -= CALL_INSTRUCTIONS;
        position->returns[position->depth++] = position->address;
        position->address = target_of(point);
        return true;
    case KIND_RETURN:
        position->address = position->depth ? position->returns[--position->depth] : 0;
        return true;
    default:
        return point->shape.kind < KIND_REPEAT;
    }
}

static void explore(Position position)
{
    size_t longest = ROUTE_MAX_INSTRUCTIONS;
    for (; position.count < (search.best.count ?: longest) && search.budget > 0;) {
        uint64_t address = position.address;
        if (address < search.span.start || address >= search.span.end)
            search.span = memory_code_span(address);
        if (address < search.span.start || address >= search.span.end ||
            (address < search.lowest && !position.depth))
            return;
        Waypoint point = {address, decode(address, search.span.end), position.depth};
        if (point.shape.kind == KIND_NOTHING) {
            position.address += point.shape.length;
            continue;
        }
        search.budget--;
        search.points[position.count++] = point;
        if (address == search.goal && !position.depth) {
            search.points[position.count - 1].is_taken = point.shape.kind == KIND_BRANCH;
            search.best.count = position.count;
            memcpy(search.best.points, search.points, position.count * sizeof point);
            return;
        }
        if (!pass(&position, &search.points[position.count - 1]))
            return;
    }
}

const Route *loops_find_route(uint64_t start, uint64_t branch, uint64_t lowest)
{
    search.number++;
    search.goal = branch;
    search.lowest = lowest;
    search.budget = SEARCHED_INSTRUCTIONS;
    search.span = (CodeSpan){0};
    search.best.count = 0;
    explore((Position){start});
    return &search.best;
}
