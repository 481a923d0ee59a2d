#include "probes/cycles/chains.h"

#include "core/memory.h"
#include "probes/cycles/loops.h"
#include "probes/cycles/throughput.h"

enum { TRIPS = 3, CELLS = 16, PUSHES = 32 };
// Making something this many times slower shows what depends on it.
enum { SLOWING = 1 << 12 };

typedef struct {
    uint32_t ready;    // the cycle
    uint32_t identity; // equal for values that are computed in the same way
} Value;

typedef struct {
    uint32_t address; // its identity
    Value value;
} Cell;

typedef struct {
    Value registers[EFFECTS_REGISTERS];
    Cell cells[CELLS]; // the latest stores
    Value pushed[PUSHES];
    size_t cell_count, push_count;
    bool is_noting; // the times from which growth is measured
    bool slows_loads;
    uint64_t slow_start, slow_end;
} Paper;

typedef struct {
    Effects effects;
    Operand operand;
    // When it finished and when it had its address, and then how much later in TRIPS more trips.
    uint32_t finish, addressed;
    uint32_t finish_growth, address_growth;
} Link;

static Link links[ROUTE_MAX_INSTRUCTIONS];

static Value combine(Value first, Value second)
{
    return (Value){MAXIMUM(first.ready, second.ready),
                   (first.identity * 0x9e3779b97f4a7c15 + second.identity * 0xbf58476d1ce4e5b9) >>
                       32};
}

static Value address_of(const Paper *paper, const Link *link, const Waypoint *point)
{
    const Operand *operand = &link->operand;
    uint32_t frame = operand->base == EFFECTS_STACK_POINTER ? point->depth : 0;
    Value constant = {0, (operand->displacement << 4) + (frame << 2) + operand->scale_shift};
    return combine(combine(paper->registers[operand->base], paper->registers[operand->index]),
                   constant);
}

static Value load(const Paper *paper, Value address, bool is_vector, uint32_t scale)
{
    for (size_t i = paper->cell_count; i > 0 && i + CELLS > paper->cell_count; i--) {
        const Cell *cell = &paper->cells[(i - 1) % CELLS];
        if (cell->address == address.identity)
            return (Value){MAXIMUM(cell->value.ready, address.ready) +
                               scale * (is_vector ? VECTOR_FORWARDING_LATENCY : FORWARDING_LATENCY),
                           cell->value.identity};
    }
    return (Value){address.ready + (paper->slows_loads ? SLOWING : scale) * LOAD_LATENCY,
                   address.identity};
}

static void run_link(Paper *paper, Link *link, const Waypoint *point)
{
    const Effects *effects = &link->effects;
    Value address = effects->has_operand ? address_of(paper, link, point) : (Value){0};
    Value value = {0, point->address};
    bool is_slow = point->address >= paper->slow_start && point->address < paper->slow_end;
    uint32_t scale = is_slow ? SLOWING : 1;
    if (effects->pops && paper->push_count)
        value = paper->pushed[--paper->push_count % PUSHES];
    else if (effects->has_operand && effects->loads)
        value = load(paper, address, effects->is_vector, scale);
    bool copies = effects->operation == OPERATION_MOVE && !effects->loads;
    for (uint64_t rest = effects->pops ? 0 : effects->reads; rest; rest &= rest - 1) {
        Value source = paper->registers[__builtin_ctzl(rest)];
        value = copies && rest == effects->reads ? source : combine(value, source);
    }
    if (effects->operation != OPERATION_MOVE)
        value = combine(value, (Value){0, point->address});
    value.ready += scale * OPERATION_PRICES[effects->operation].latency;

    for (uint64_t rest = effects->writes; rest; rest &= rest - 1)
        paper->registers[__builtin_ctzl(rest)] = value;
    if (effects->pushes)
        paper->pushed[paper->push_count++ % PUSHES] = value;
    else if (effects->has_operand && effects->stores)
        paper->cells[paper->cell_count++ % CELLS] = (Cell){address.identity, value};
    link->finish_growth = value.ready - MINIMUM(link->finish, value.ready);
    link->address_growth = address.ready - MINIMUM(link->addressed, address.ready);
    if (paper->is_noting) {
        link->finish = value.ready;
        link->addressed = address.ready;
    }
}

// Returns the most cycles by which any instruction finishes later, after TRIPS more trips.
static uint32_t run_on_paper(const Route *route, Paper *paper)
{
    for (size_t i = 0; i < EFFECTS_REGISTERS; i++)
        paper->registers[i].identity = i + 1;
    for (size_t trip = 0; trip < 2 * TRIPS; trip++) {
        paper->is_noting = trip < TRIPS;
        for (size_t i = 0; i < route->count; i++)
            run_link(paper, &links[i], &route->points[i]);
    }
    uint32_t most = 0;
    for (size_t i = 0; i < route->count; i++)
        most = MAXIMUM(most, links[i].finish_growth);
    return most;
}

// Returns the ticks that a trip is charged already.
static int64_t read_route(const Route *route)
{
    Workload workload = {0};
    int64_t ticks = 0;
    for (size_t i = 0; i < route->count; i++) {
        const Waypoint *point = &route->points[i];
        Effects effects = effects_of(point->address, point->shape);
        links[i] = (Link){effects, effects_operand(&effects, point->address, point->shape)};
        ticks +=
            workload_add(&workload, &effects) + TICKS(OPERATION_PRICES[effects.operation].stall);
        ticks += point->is_taken * TAKEN_BRANCH_TICKS;
        if (point->shape.kind >= KIND_BRANCH)
            workload = (Workload){0};
    }
    return ticks;
}

static void mark_chased_loads(const Route *route)
{
    run_on_paper(route, &(Paper){.slows_loads = true});
    for (size_t i = 0; i < route->count; i++) {
        Site *site = links[i].address_growth >= SLOWING
                         ? site_find(route->points[i].address, SITE_ACCESS)
                         : NULL;
        if (site)
            site->access.is_chased = site->access.is_waited_for;
    }
}

// Only in a loop whose other branches go one way does the history show how long it has run.
static bool is_straight(const Route *route)
{
    bool forks = false;
    for (size_t i = 0; i < route->count; i++)
        forks |= route->points[i].forks;
    return !forks;
}

static bool feeds_its_next_run(uint64_t head, uint64_t branch, uint64_t exit, uint32_t cycles)
{
    const Route *outer = loops_find_route(exit, branch, 0);
    read_route(outer);
    return run_on_paper(outer, &(Paper){.slow_start = head, .slow_end = branch}) >=
           (uint64_t)cycles * SLOWING * 3 / 4;
}

void chains_study(Site *site)
{
    if (!(site->branch.seen & SEEN_TAKEN))
        return;
    Shape shape = decode(site->address, memory_code_span(site->address).end);
    uint64_t head = decode_branch_target(site->address, shape);
    if (head > site->address)
        return;
    // Of a loop's jumps backwards, just one leads to its lowest address.
    const Route *route = loops_find_route(head, site->address, head);
    int64_t charged = read_route(route);
    uint32_t cycles = route->count ? run_on_paper(route, &(Paper){0}) : 0;
    if (cycles >= TRIPS * LOAD_LATENCY)
        mark_chased_loads(route);
    int64_t wait = MINIMUM(MAXIMUM(TICKS(cycles) / TRIPS - charged, 0), UINT16_MAX);
    bool overlaps = wait && site->branch.state == BRANCH_VARIED && is_straight(route) &&
                    !feeds_its_next_run(head, site->address, site->address + shape.length, cycles);
    site->branch.hidden_ticks = overlaps ? wait * SHORT_LOOP_OVERLAP / 100 : 0;
    site->branch.wait_ticks = wait - site->branch.hidden_ticks;
}
