#include "compare/functions_details.h"

#include "compare/functions_lines.h"

#include <math.h>

// For every function, whole paths and the search for the lines of calls would be quadratic.
enum { MOST_IN_FULL = 100, MOST_PARTS = 8 };

static const double SAME_COST = 0.01;

static void part_clear(void *data)
{
    Part *part = data;
    g_free(part->name);
    g_free(part->module);
    g_free(part->file);
}

void function_change_free(void *data)
{
    FunctionChange *change = data;
    g_free(change->name);
    g_free(change->renamed_from);
    g_free(change->module);
    g_free(change->file);
    g_array_unref(change->parts);
    g_array_unref(change->library);
    g_free(change->charged_to);
    g_strfreev(change->path);
    g_free(change->path_marks);
    g_array_unref(change->changed_lines);
    g_free(change->figures);
    g_free(change);
}

// All of a binary's nameless code is one match, whose calls are mostly its own.
static bool counts_calls(const Sides *sides, uint32_t match)
{
    return *(char *)sides->matching->names->pdata[match] != '[' &&
           sides->sides[SIDE_BASE].counts_calls && sides->sides[SIDE_HEAD].counts_calls;
}

// What the runtimes that it calls cost more, by the function through which it enters them or, with
// `innermost`, in which the cost arose. It leaves
// out what follows from its being called more often.
static void add_library_parts(const Evidence *evidence, uint32_t match, bool innermost,
                              GArray *parts)
{
    const Graph *graph = evidence->graph;
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); // match to its index plus one
    double ratio = sides_share(graph->sides, match) ? evidence->blames[match].ratio : 1;
    for (int index = 0; index < SIDES; index++) {
        const Side *side = &graph->sides->sides[index];
        const IdGroups *held = &graph->held[index];
        for (size_t i = held->start[match]; i < held->start[match + 1]; i++) {
            StackId stack = held->ids[i], entry = graph->charges[index][stack].entry;
            if (!entry || !side_cost(side, stack))
                continue;
            BlamedPart part = {side_match(side, innermost ? stack : entry), PART_LIBRARY, 0,
                               NO_LINK};
            size_t place =
                GPOINTER_TO_SIZE(g_hash_table_lookup(places, GUINT_TO_POINTER(part.match)));
            if (!place) {
                place = g_array_append_val(parts, part)->len;
                g_hash_table_insert(places, GUINT_TO_POINTER(part.match), GSIZE_TO_POINTER(place));
            }
            g_array_index(parts, BlamedPart, place - 1).amount +=
                (double)side_cost(side, stack) * (index == SIDE_HEAD ? 1 : -ratio);
        }
    }
}

static int larger_part_first(const void *left, const void *right)
{
    double first = fabs(((const BlamedPart *)left)->amount);
    double second = fabs(((const BlamedPart *)right)->amount);
    return (first < second) - (first > second);
}

// One for each function, which is described by the largest.
static void join_parts(GArray *parts)
{
    g_array_sort(parts, larger_part_first);
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < parts->len; i++) {
        BlamedPart *part = &g_array_index(parts, BlamedPart, i);
        BlamedPart *first = g_hash_table_lookup(firsts, GUINT_TO_POINTER(part->match));
        if (first) {
            first->amount += part->amount;
            part->amount = 0;
        } else {
            g_hash_table_insert(firsts, GUINT_TO_POINTER(part->match), part);
        }
    }
    g_array_sort(parts, larger_part_first);
}

static GArray *largest_parts(const Evidence *evidence, const FunctionChange *change, bool innermost)
{
    GArray *parts = g_array_new(false, false, sizeof(BlamedPart));
    const GArray *known = evidence->blames[change->match].parts;
    if (!change->blame)
        return parts;
    if (known && !innermost)
        g_array_append_vals(parts, known->data, known->len);
    add_library_parts(evidence, change->match, innermost, parts);
    join_parts(parts);
    size_t count = 0;
    while (count < MIN(parts->len, MOST_PARTS) &&
           fabs(g_array_index(parts, BlamedPart, count).amount) >= 1)
        count++;
    return g_array_set_size(parts, count);
}

static Part describe_part(const Graph *graph, const BlamedPart *blamed)
{
    const Sides *sides = graph->sides;
    const Function *function = sides_function(sides, blamed->match);
    const Link *link = blamed->link == NO_LINK ? NULL : graph_link(graph, blamed->link);
    Part part = {blamed->kind,
                 g_strdup(sides->matching->names->pdata[blamed->match]),
                 g_strdup(function->module),
                 g_strdup(function->file),
                 function->line,
                 cost_round(blamed->amount)};
    bool has_run[SIDES];
    for (int side = 0; side < SIDES; side++) {
        const Usage *usage = &sides->sides[side].usage[blamed->match];
        has_run[side] = link ? link->total[side] != 0 : usage->chief != NULL;
        part.calls[side] = link ? cost_round(link->calls[side]) : usage->calls;
    }
    part.is_new = !has_run[SIDE_BASE];
    part.is_gone = !has_run[SIDE_HEAD];
    if (!counts_calls(sides, blamed->match) || (link && link->is_uncounted) ||
        blamed->kind == PART_LIBRARY || !(part.calls[SIDE_BASE] || part.calls[SIDE_HEAD]))
        part.calls[SIDE_BASE] = part.calls[SIDE_HEAD] = CALLS_UNKNOWN;
    else if (link && !part.is_new && !part.is_gone)
        part.costs_the_same = fabs(link->total[SIDE_HEAD] * link->calls[SIDE_BASE] /
                                       (link->total[SIDE_BASE] * link->calls[SIDE_HEAD]) -
                                   1) <= SAME_COST;
    return part;
}

static void add_line(GArray *lines, const Side *side, StackId stack, int64_t cost)
{
    const Frame *frame = side_frame(side, stack);
    LineCost line = {.line = frame->line, .file = frame->file, .self = cost};
    g_array_append_val(lines, line);
}

// Of LineCost: its self cost and, where the stacks are real, that of the runtimes that it calls.
static GArray *held_lines(const Graph *graph, int index, uint32_t match)
{
    const Side *side = &graph->sides->sides[index];
    bool self_only = graph->is_runtime[match] || graph->sides->sides[SIDE_BASE].estimate ||
                     graph->sides->sides[SIDE_HEAD].estimate;
    const IdGroups *stacks = self_only ? &side->stacks : &graph->held[index];
    GArray *lines = g_array_new(false, false, sizeof(LineCost));
    for (size_t i = stacks->start[match]; i < stacks->start[match + 1]; i++) {
        StackId stack = stacks->ids[i];
        add_line(lines, side, self_only ? stack : graph->charges[index][stack].holder,
                 side_cost(side, stack));
    }
    return lines;
}

// Of LineCost: what the calls of `match` that lead to `callee` cost.
static GArray *calling_lines(const Graph *graph, int index, uint32_t match, uint32_t callee)
{
    // The stacks between the two are few, unless they recurse.
    enum { FARTHEST = 32 };
    const Side *side = &graph->sides->sides[index];
    GArray *lines = g_array_new(false, false, sizeof(LineCost));
    for (size_t i = side->stacks.start[callee]; i < side->stacks.start[callee + 1]; i++) {
        StackId stack = side->stacks.ids[i], site = profile_stack_caller(side->profile, stack);
        for (int step = 0; site && step < FARTHEST && side_match(side, site) != match &&
                           side_match(side, site) != callee;
             step++)
            site = profile_stack_caller(side->profile, site);
        if (site && side_match(side, site) == match)
            add_line(lines, side, site, cost_round(side->total[stack]));
    }
    return lines;
}

// `callee` is the function whose calls make most of its blame, or NO_MATCH. A line is only given in
// the head's numbering, unless the function is gone and git cannot tell where from.
static void locate(FunctionChange *change, const Graph *graph, uint32_t callee)
{
    const Sides *sides = graph->sides;
    const Function *functions[SIDES];
    GArray *costs[SIDES];
    for (int side = 0; side < SIDES; side++) {
        functions[side] = sides->sides[side].usage[change->match].chief;
        costs[side] = callee == NO_MATCH ? held_lines(graph, side, change->match)
                                         : calling_lines(graph, side, change->match, callee);
    }
    g_autoptr(GPtrArray) files = lines_pair(functions, costs, sides->edits);
    SourceLine found = lines_find_change(files, (change->blame ?: change->delta) > 0);
    const Function *chief = sides_function(sides, change->match);
    change->module = g_strdup(chief->module);
    change->file = g_strdup(found.line ? found.file : chief->file);
    change->line = found.line ?: chief->line;
    for (int side = 0; side < SIDES; side++)
        g_array_unref(costs[side]);
}

static void count_calls(FunctionChange *change, const Sides *sides)
{
    for (int side = 0; side < SIDES; side++)
        change->calls[side] = sides->sides[side].usage[change->match].calls;
    int64_t before = change->calls[SIDE_BASE], after = change->calls[SIDE_HEAD];
    if (!counts_calls(sides, change->match) || !(before || after)) {
        change->calls[SIDE_BASE] = change->calls[SIDE_HEAD] = CALLS_UNKNOWN;
    } else if (!change->base || !change->head) {
        change->from_calls = before != after ? change->delta : 0;
    } else if (before && after) {
        change->from_calls =
            cost_round((double)change->base * ((double)after - (double)before) / (double)before);
    }
}

static GArray *describe_parts(const Graph *graph, const GArray *blamed)
{
    GArray *parts = g_array_new(false, false, sizeof(Part));
    g_array_set_clear_func(parts, part_clear);
    for (size_t i = 0; i < blamed->len; i++) {
        Part part = describe_part(graph, &g_array_index(blamed, BlamedPart, i));
        g_array_append_val(parts, part);
    }
    return parts;
}

// The callee that makes most of the blame, or NO_MATCH.
static uint32_t add_parts(FunctionChange *change, const Evidence *evidence)
{
    g_autoptr(GArray) parts = largest_parts(evidence, change, false);
    g_autoptr(GArray) innermost = largest_parts(evidence, change, true);
    change->parts = describe_parts(evidence->graph, parts);
    change->library = describe_parts(evidence->graph, innermost);
    uint32_t callee = NO_MATCH;
    double in_callees = 0;
    for (size_t i = 0; i < parts->len; i++) {
        const BlamedPart *blamed = &g_array_index(parts, BlamedPart, i);
        if (blamed->kind != PART_CALLS && blamed->kind != PART_WORK)
            continue;
        in_callees += blamed->amount;
        if (callee == NO_MATCH && (blamed->amount > 0) == (change->blame > 0))
            callee = blamed->match;
    }
    return change->blame && in_callees / (double)change->blame > 0.5 ? callee : NO_MATCH;
}

void details_add(FunctionChange *change, const Evidence *evidence, size_t rank)
{
    const Graph *graph = evidence->graph;
    const Sides *sides = graph->sides;
    uint32_t match = change->match, callee = add_parts(change, evidence);
    change->name = g_strdup(sides->matching->names->pdata[match]);
    change->renamed_from = g_strdup(sides->matching->base_names[match]);
    count_calls(change, sides);
    locate(change, graph, rank < MOST_IN_FULL ? callee : NO_MATCH);

    Path path = paths_find(evidence->paths, match, (change->blame ?: change->delta) > 0,
                           callee != NO_MATCH);
    paths_describe(evidence->paths, path, rank < MOST_IN_FULL, change);
    uint32_t holder =
        side_match(&sides->sides[path.side], graph->charges[path.side][path.stack].holder);
    change->charged_to = holder == match ? NULL : g_strdup(sides->matching->names->pdata[holder]);

    const Figures *figures =
        callee == NO_MATCH ? evidence->figures->held : evidence->figures->total;
    change->figures = figures ? g_memdup2(&figures[match], sizeof *figures) : NULL;
    change->is_runtime = graph->is_runtime[match];
    change->changed_lines =
        edited_lines_on(evidence->edited, rank < MOST_IN_FULL ? path : (Path){0});
    change->has_edited_path = change->changed_lines->len > 0;
    if (rank == 0 && !change->has_edited_path) {
        g_array_unref(change->changed_lines);
        change->changed_lines = edited_lines_anywhere(evidence->edited);
    }
}
