#include "compare/calls.h"

#include "base/units.h"
#include "compare/call_sites.h"

#include <math.h>
#include <string.h>

enum { BASE, HEAD, SIDES };
enum { MAX_NAMED_VALUES = 8 };

// A function, one of its parameters, or one of that parameter's values.
typedef struct {
    char *name;
    int64_t counts[SIDES];
    GPtrArray *tallies[SIDES]; // of borrowed CallTally: those that the counts add up
    GPtrArray *parts;          // of Node, in order of first mention
    GHashTable *parts_by_name;
} Node;

static void node_free(void *data)
{
    Node *node = data;
    g_ptr_array_unref(node->parts);
    g_hash_table_unref(node->parts_by_name);
    g_ptr_array_unref(node->tallies[BASE]);
    g_ptr_array_unref(node->tallies[HEAD]);
    g_free(node->name);
    g_free(node);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

static Node *node_new(const char *name)
{
    Node *node = g_new0(Node, 1);
    node->name = g_strdup(name);
    node->tallies[BASE] = g_ptr_array_new();
    node->tallies[HEAD] = g_ptr_array_new();
    node->parts = g_ptr_array_new_with_free_func(node_free);
    node->parts_by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return node;
}

static Node *node_part(Node *node, const char *name)
{
    Node *part = g_hash_table_lookup(node->parts_by_name, name);
    if (!part) {
        part = node_new(name);
        g_ptr_array_add(node->parts, part);
        g_hash_table_insert(node->parts_by_name, part->name, part);
    }
    return part;
}

static void add_tallies(Node *root, const Benchmark *benchmark, int side)
{
    for (guint i = 0; i < benchmark->calls->len; i++) {
        const CallTally *tally = benchmark->calls->pdata[i];
        Node *node = node_part(root, tally->function);
        if (tally->parameter && tally->value)
            node = node_part(node_part(node, tally->parameter), tally->value);
        node->counts[side] += tally->count;
        g_ptr_array_add(node->tallies[side], (void *)tally);
    }
}

static int by_rise(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    int64_t rise_a = a->counts[HEAD] - a->counts[BASE], rise_b = b->counts[HEAD] - b->counts[BASE];
    return rise_a != rise_b ? (rise_a < rise_b ? 1 : -1) : strcmp(a->name, b->name);
}

// The names of the parts that only `side` has, joined; NULL if there are none.
static char *parts_only_in(const Node *node, int side)
{
    g_autoptr(GString) names = g_string_new("");
    size_t count = 0;
    for (guint i = 0; i < node->parts->len; i++) {
        const Node *part = node->parts->pdata[i];
        if (part->counts[side] && !part->counts[!side] && count++ < MAX_NAMED_VALUES)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", part->name);
    }
    if (count > MAX_NAMED_VALUES)
        g_string_append_printf(names, " and %zu more", count - MAX_NAMED_VALUES);
    return count ? g_strdup(names->str) : NULL;
}

// A set of flags is tallied as "A|B". This counts each flag by itself.
static Node *split_flags(const Node *parameter)
{
    Node *flags = node_new(parameter->name);
    for (guint i = 0; i < parameter->parts->len; i++) {
        const Node *value = parameter->parts->pdata[i];
        g_auto(GStrv) names = g_strsplit(value->name, "|", -1);
        for (char **name = names; *name; name++)
            for (int side = 0; side < SIDES && !g_str_equal(*name, "0"); side++) {
                Node *flag = node_part(flags, *name);
                flag->counts[side] += value->counts[side];
                g_ptr_array_extend(flag->tallies[side], value->tallies[side], NULL, NULL);
            }
    }
    return flags;
}

// ", from main (app.c:12)" for where the head has more of the node's calls; otherwise "".
static char *origin_of_rise(const Node *node)
{
    return call_sites_describe_rise(node->tallies[BASE], node->tallies[HEAD]);
}

// Where a flag is gained, its own calls rise. Where one is only lost, those of the value left do.
static char *origin_of_change(const Node *parameter, const Node *flags, bool has_gain)
{
    g_autoptr(Node) changed = node_new("");
    const Node *node = has_gain ? flags : parameter;
    for (guint i = 0; i < node->parts->len; i++) {
        const Node *part = node->parts->pdata[i];
        bool has_risen = has_gain ? !part->counts[BASE] : part->counts[HEAD] > part->counts[BASE];
        for (int side = 0; has_risen && side < SIDES; side++)
            g_ptr_array_extend(changed->tallies[side], part->tallies[side], NULL, NULL);
    }
    return origin_of_rise(changed);
}

// The values are the same on both sides, but some calls moved from one to another.
static void describe_shift(const Node *function, const Node *flags, GPtrArray *sentences)
{
    for (guint i = 0; i < flags->parts->len; i++) {
        const Node *flag = flags->parts->pdata[i];
        int64_t rise = flag->counts[HEAD] - flag->counts[BASE];
        g_autofree char *count = format_count(ABS(rise));
        g_autofree char *origin = rise > 0 ? origin_of_rise(flag) : g_strdup("");
        if (rise)
            g_ptr_array_add(sentences,
                            g_strdup_printf("%s: %s %s %s in %s call%s%s", function->name,
                                            flags->name, rise > 0 ? "gained" : "lost", flag->name,
                                            count, ABS(rise) == 1 ? "" : "s", origin));
    }
}

static void describe_parameter(const Node *function, const Node *parameter, GPtrArray *sentences)
{
    g_autoptr(Node) flags = split_flags(parameter);
    g_autofree char *gained = parts_only_in(flags, HEAD);
    g_autofree char *lost = parts_only_in(flags, BASE);
    if (!gained && !lost) {
        if (function->counts[BASE] == function->counts[HEAD])
            describe_shift(function, flags, sentences);
        return;
    }
    g_autofree char *origin = origin_of_change(parameter, flags, gained);
    g_ptr_array_add(sentences,
                    g_strconcat(function->name, ": ", parameter->name, gained ? " gained " : "",
                                gained ? gained : "", gained && lost ? " and" : "",
                                lost ? " lost " : "", lost ? lost : "", origin, NULL));
}

static void describe_function(const Node *function, GPtrArray *sentences)
{
    if (function->counts[BASE] != function->counts[HEAD]) {
        g_autofree char *before = format_count(function->counts[BASE]);
        g_autofree char *after = format_count(function->counts[HEAD]);
        g_autofree char *origin = function->counts[HEAD] > function->counts[BASE]
                                      ? origin_of_rise(function)
                                      : g_strdup("");
        g_ptr_array_add(sentences,
                        g_strdup_printf("%s: %s call%s became %s%s", function->name, before,
                                        function->counts[BASE] == 1 ? "" : "s", after, origin));
    }
    if (function->counts[BASE] && function->counts[HEAD])
        for (guint i = 0; i < function->parts->len; i++)
            describe_parameter(function, function->parts->pdata[i], sentences);
}

static Verdict judge_function(const Node *function, const Metric *metric)
{
    double change = (double)(function->counts[HEAD] - function->counts[BASE]);
    if (fabs(change) <= metric->threshold * (double)function->counts[BASE] ||
        fabs(change) < metric->least)
        return VERDICT_UNCHANGED;
    return change > 0 ? VERDICT_REGRESSED : VERDICT_IMPROVED;
}

Verdict calls_compare(const Benchmark *base, const Benchmark *head, GPtrArray *sentences)
{
    const Metric *metric = benchmark_metric(head, "calls");
    if (!metric || !benchmark_metric(base, "calls"))
        return VERDICT_UNCHANGED;

    g_autoptr(Node) root = node_new("");
    add_tallies(root, base, BASE);
    add_tallies(root, head, HEAD);
    g_ptr_array_sort(root->parts, by_rise);

    Verdict verdict = VERDICT_UNCHANGED;
    for (guint i = 0; i < root->parts->len; i++) {
        describe_function(root->parts->pdata[i], sentences);
        Verdict own = judge_function(root->parts->pdata[i], metric);
        if (own != VERDICT_UNCHANGED && verdict != VERDICT_REGRESSED)
            verdict = own;
    }
    return verdict;
}
