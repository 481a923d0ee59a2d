#include "base/error.h"
#include "format/callgrind.h"
#include "model/call_graph.h"
#include "model/profile_analysis.h"
#include "model/profile_copier.h"

static void add_edge_costs(Profile *flat, const Profile *profile, const StackId *sites,
                           const EdgeId *entries, size_t column)
{
    g_autofree int64_t *inclusive = g_new0(int64_t, profile_stack_count(profile));
    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        StackId site = profile_edge(profile, id)->site;
        int64_t cost = profile_edge_cost(profile, id, column);
        inclusive[site] = cost_add(inclusive[site], cost);
        profile_add_edge_cost(flat, entries[profile_stack_count(profile) + id], column, cost);
    }
    for (StackId stack = profile_stack_count(profile); stack-- > 0;) {
        int64_t self = profile_cost(profile, stack, column);
        profile_add_cost(flat, sites[stack], column, self);
        inclusive[stack] = cost_add(inclusive[stack], self);
        StackId caller = profile_stack_caller(profile, stack);
        if (!caller)
            continue;
        inclusive[caller] = cost_add(inclusive[caller], inclusive[stack]);
        profile_add_edge_cost(flat, entries[stack], column, inclusive[stack]);
    }
}

// A profile of edges whose stacks are one frame each.
static Profile *flatten(const Profile *profile)
{
    size_t stacks = profile_stack_count(profile);
    Profile *flat = profile_new();
    g_autoptr(ProfileCopier) copier = profile_copier_new(flat, profile, NULL);
    g_autofree bool *recursions = profile_stack_recursions(profile);
    g_autofree StackId *sites = g_new0(StackId, stacks);
    // The edge that each stack became, then the one that each edge did.
    g_autofree EdgeId *entries = g_new0(EdgeId, stacks + profile_edge_count(profile));

    sites[STACK_EMPTY] = profile_push_function(flat, STACK_EMPTY, NULL);
    for (StackId stack = 1; stack < stacks; stack++) {
        FrameId frame = profile_copier_frame(copier, profile_stack_frame(profile, stack));
        sites[stack] = profile_intern_stack(flat, STACK_EMPTY, frame);
        StackId caller = profile_stack_caller(profile, stack);
        FunctionId callee = profile_frame(flat, frame)->function;
        if (caller)
            entries[stack] = profile_add_edge(flat, (Edge){sites[caller], callee, recursions[stack],
                                                           profile_calls(profile, stack)});
    }
    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        Edge edge = *profile_edge(profile, id);
        edge.site = sites[edge.site];
        edge.callee = profile_copier_function(copier, edge.callee);
        entries[stacks + id] = profile_add_edge(flat, edge);
    }
    for (size_t column = 0; column < profile_column_count(profile); column++)
        add_edge_costs(flat, profile, sites, entries, column);
    return flat;
}

typedef struct {
    const Profile *profile;
    GString *out;
    // From names to their numbers.
    GHashTable *objects, *files, *functions, *recursions;
    unsigned names_given;
    const char *file; // of the last cost line
} Writer;

static void write_name(Writer *writer, const char *key, GHashTable *numbers, const char *name)
{
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (number) {
        g_string_append_printf(writer->out, "%s=(%u)\n", key, number);
        return;
    }
    number = ++writer->names_given;
    g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
    g_autofree char *one_line = g_strdelimit(g_strdup(name ?: "???"), "\r\n", ' ');
    g_string_append_printf(writer->out, "%s=(%u) %s%s\n", key, number,
                           *g_strstrip(one_line) ? one_line : "???",
                           numbers == writer->recursions ? "'2" : "");
}

// The column of an event: the default one, then the others in their order.
static size_t column_of(const Profile *profile, size_t event)
{
    size_t first = profile_default_column(profile);
    return event == 0 ? first : event <= first ? event - 1 : event;
}

// Writes the cost of a stack or of an edge, after the place of `site`.
static void write_costs(Writer *writer, StackId site, uint32_t id,
                        int64_t (*cost_of)(const Profile *, uint32_t, size_t))
{
    const Profile *profile = writer->profile;
    g_string_append_printf(writer->out, "%u",
                           profile_frame(profile, profile_stack_frame(profile, site))->line);
    for (size_t event = 0; event < profile_column_count(profile); event++)
        g_string_append_printf(writer->out, " %" G_GINT64_FORMAT,
                               cost_of(profile, id, column_of(profile, event)));
    g_string_append_c(writer->out, '\n');
}

static void enter_file(Writer *writer, const char *key, const char *file)
{
    if (file != writer->file)
        write_name(writer, key, writer->files, file);
    writer->file = file;
}

static const char *file_of(const Profile *profile, StackId stack)
{
    return profile_frame(profile, profile_stack_frame(profile, stack))->file;
}

static void write_call(Writer *writer, EdgeId id)
{
    const Edge *edge = profile_edge(writer->profile, id);
    const Function *callee = profile_function(writer->profile, edge->callee);
    enter_file(writer, "fi", file_of(writer->profile, edge->site));
    write_name(writer, "cob", writer->objects, callee->module);
    write_name(writer, "cfi", writer->files, callee->file);
    write_name(writer, "cfn", edge->reentrant ? writer->recursions : writer->functions,
               callee->name);
    // callgrind_annotate would take the cost after "calls=0" for self cost.
    g_string_append_printf(writer->out, "calls=%" G_GINT64_FORMAT " %u\n", MAX(edge->calls, 1),
                           callee->line);
    write_costs(writer, edge->site, id, profile_edge_cost);
}

static void write_function(Writer *writer, const CallGraph *graph, FunctionId id)
{
    const Profile *profile = writer->profile;
    const uint32_t *stacks = &graph->stacks.start[id], *calls = &graph->outgoing.start[id];
    bool has_cost = calls[0] < calls[1];
    for (size_t i = stacks[0]; i < stacks[1] && !has_cost; i++)
        has_cost = profile_has_cost(profile, graph->stacks.ids[i]);
    if (!has_cost)
        return;

    const Function *function = profile_function(profile, id);
    g_string_append_c(writer->out, '\n');
    write_name(writer, "ob", writer->objects, function->module);
    write_name(writer, "fl", writer->files, function->file);
    write_name(writer, "fn", writer->functions, function->name);
    writer->file = function->file;
    for (size_t i = stacks[0]; i < stacks[1]; i++) {
        StackId stack = graph->stacks.ids[i];
        if (!profile_has_cost(profile, stack))
            continue;
        enter_file(writer, "fi", file_of(profile, stack));
        write_costs(writer, stack, stack, profile_cost);
    }
    for (size_t i = calls[0]; i < calls[1]; i++)
        write_call(writer, graph->outgoing.ids[i]);
    enter_file(writer, "fe", function->file);
}

static void write_totals(const Profile *profile, const char *key, GString *out)
{
    g_string_append(out, key);
    for (size_t event = 0; event < profile_column_count(profile); event++)
        g_string_append_printf(out, " %" G_GINT64_FORMAT,
                               profile_total(profile, column_of(profile, event)));
    g_string_append_c(out, '\n');
}

static void write_header(const Profile *profile, GString *out)
{
    g_string_append(out, "# callgrind format\nversion: 1\ncreator: tare-" TARE_VERSION "\n");
    g_autoptr(GString) events = g_string_new("events:");
    for (size_t event = 0; event < profile_column_count(profile); event++) {
        const Column *column = profile_column(profile, column_of(profile, event));
        g_autofree char *name = g_strdelimit(g_strdup(column->name), " \t\r\n:=", '_');
        g_autofree char *unit = g_strdelimit(g_strdup(column->unit), "\r\n", ' ');
        if (!g_str_equal(unit, "count"))
            g_string_append_printf(out, "event: %s : %s (%s)\n", name, name, unit);
        g_string_append_printf(events, " %s", name);
    }
    // callgrind_annotate takes "events:" for the end of the header.
    g_string_append_printf(out, "positions: line\n%s\n", events->str);
    write_totals(profile, "summary:", out);
}

static bool check_costs(const Profile *profile, GError **error)
{
    for (size_t column = 0; column < profile_column_count(profile); column++) {
        bool negative = false;
        for (StackId stack = 0; stack < profile_stack_count(profile); stack++)
            negative |= profile_cost(profile, stack, column) < 0;
        for (EdgeId edge = 0; edge < profile_edge_count(profile); edge++)
            negative |= profile_edge_cost(profile, edge, column) < 0;
        if (negative)
            return fail(error, TARE_ERROR_BAD_DATA,
                        "the metric '%s' has negative costs, which Callgrind's format cannot hold; "
                        "choose another with --metric, or write pprof",
                        profile_column(profile, column)->name);
    }
    return true;
}

bool callgrind_write(const Profile *profile, GString *out, GError **error)
{
    g_autoptr(Profile) flat = flatten(profile);
    if (!check_costs(flat, error))
        return false;
    g_autoptr(CallGraph) graph = call_graph_new(flat, profile_default_column(flat));
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) recursions = g_hash_table_new(NULL, NULL);
    Writer writer = {flat, out, objects, files, functions, recursions};
    write_header(flat, out);
    for (FunctionId function = 0; function < profile_function_count(flat); function++)
        write_function(&writer, graph, function);
    write_totals(flat, "\ntotals:", out);
    return true;
}
