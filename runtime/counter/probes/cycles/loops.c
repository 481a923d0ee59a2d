#include "probes/cycles/loops.h"

#include "core/memory.h"
#include "probes/cycles/sites.h"

enum { SEARCHED_INSTRUCTIONS = 1000, SEEN_NOT_TAKEN = 1, SEEN_TAKEN = 2 };

typedef struct {
    uint64_t address;
    size_t count;
    size_t depth;
    uint64_t returns[ROUTE_MAX_DEPTH];
} Position;

typedef struct {
    uint64_t goal, lowest;
    int budget;
    CodeSpan span;
    Waypoint points[ROUTE_MAX_INSTRUCTIONS];
    Route best;
} Search;

static Search search;

static bool jump(Position *position, uint64_t target)
{
    bool goes_back = target <= search.points[position->count - 1].address;
    position->address = target;
    for (size_t i = position->count; goes_back && i-- > 0;) {
        if (search.points[i].depth < position->depth)
            break;
        if (search.points[i].address == target)
            return false;
    }
    return position->depth || target >= search.lowest;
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
        point->forks = seen == (SEEN_NOT_TAKEN | SEEN_TAKEN);
        if (point->forks)
            explore(*position);
        return seen & SEEN_TAKEN ? jump(position, target_of(point)) : seen;
    }
    case KIND_JUMP:
    case KIND_JUMP_INDIRECT:
        return jump(position, target_of(point));
    case KIND_CALL:
    case KIND_CALL_INDIRECT:
        if (position->depth == ROUTE_MAX_DEPTH)
            return false;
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
        if (address < search.span.start || address >= search.span.end)
            return;
        Waypoint point = {address, decode(address, search.span.end), position.depth};
        if (point.shape.kind == KIND_NOTHING) {
            position.address += point.shape.length;
            continue;
        }
        search.budget--;
        search.points[position.count++] = point;
        if (address == search.goal && !position.depth) {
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
    search.goal = branch;
    search.lowest = lowest;
    search.budget = SEARCHED_INSTRUCTIONS;
    search.span = (CodeSpan){0};
    search.best.count = 0;
    explore((Position){start});
    return &search.best;
}
