#include "format/cpuprofile.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "format/lines.h"
#include "format/size_limits.h"
#include "model/profile_analysis.h"

enum { BYTES_EXAMINED = 16 << 20, NO_NODE = -1, COLUMN_SAMPLES = 0, COLUMN_TIME = 1 };

bool cpuprofile_recognise(const void *data, size_t size)
{
    Span text = lines_over(data, MIN(size, BYTES_EXAMINED)).rest;
    span_skip_space(&text);
    return span_has_prefix(text, "{") && span_contains(text, "\"functionName\"") &&
           (span_contains(text, "\"nodes\"") || span_contains(text, "\"head\"")) &&
           !span_contains(text, "\"traceEvents\":") && !span_contains(text, "\"selfSize\":");
}

typedef struct {
    const json_t *json;
    int parent; // a position, or NO_NODE
    bool placed, on_path;
    StackId stack;
    int64_t costs[2]; // by column
} Node;

typedef struct {
    Profile *profile;
    GArray *nodes;
    GHashTable *positions; // from the id of a node to its position plus one
} Reader;

static Node *node_at(const Reader *reader, int position)
{
    return &g_array_index(reader->nodes, Node, position);
}

static void *key_of(const json_t *id)
{
    return GSIZE_TO_POINTER(cost_round(json_number_value(id)));
}

static int position_of(const Reader *reader, const json_t *id)
{
    if (!json_is_number(id))
        return NO_NODE;
    return GPOINTER_TO_INT(g_hash_table_lookup(reader->positions, key_of(id))) - 1;
}

static void add_node(Reader *reader, const json_t *json, int parent)
{
    Node node = {.json = json, .parent = parent};
    g_array_append_val(reader->nodes, node);
    void *key = key_of(json_object_get(json, "id"));
    g_hash_table_insert(reader->positions, key, GINT_TO_POINTER(reader->nodes->len));
}

// A node's children are ids or, in the older shape, nodes. Chrome gives a "parent" instead.
static void collect_nodes(Reader *reader, const json_t *document)
{
    size_t index = 0;
    const json_t *json = json_object_get(document, "head");
    if (json_is_object(json))
        add_node(reader, json, NO_NODE);
    json_array_foreach (json_object_get(document, "nodes"), index, json)
        add_node(reader, json, NO_NODE);

    for (int position = 0; position < (int)reader->nodes->len; position++) {
        const json_t *node = node_at(reader, position)->json;
        int parent = position_of(reader, json_object_get(node, "parent"));
        if (parent != NO_NODE)
            node_at(reader, position)->parent = parent;
        json_array_foreach (json_object_get(node, "children"), index, json) {
            if (json_is_object(json))
                add_node(reader, json, position);
            else if (position_of(reader, json) != NO_NODE)
                node_at(reader, position_of(reader, json))->parent = position;
        }
    }
}

static uint32_t line_number(double line)
{
    return line >= 1 && line <= UINT32_MAX ? (uint32_t)line : 0;
}

static StackId push_node(Reader *reader, const Node *node, StackId caller)
{
    const json_t *call_frame = json_object_get(node->json, "callFrame");
    const json_t *place = call_frame ?: node->json;
    const char *name = json_text_member(place, "functionName") ?: "";
    if (node->parent == NO_NODE && g_str_equal(name, "(root)"))
        return STACK_EMPTY;

    const char *url = json_text_member(place, "url") ?: "";
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    // The lines of a callFrame count from 0.
    uint32_t line = line_number(json_amount_member(place, "lineNumber", -1) + (call_frame != NULL));
    Function function = {.name = name, .file = path ?: url, .line = *url ? line : 0};
    g_autofree char *stand_in = NULL;
    if (!*name)
        function.name = stand_in =
            *url ? g_strdup_printf("(anonymous) %s:%u", path_file_name(function.file), line)
                 : g_strdup("(anonymous)");
    Frame frame = {.function = profile_intern_function(reader->profile, function),
                   .line = function.line};
    return profile_intern_stack(reader->profile, caller,
                                profile_intern_frame(reader->profile, frame));
}

static bool place_nodes(Reader *reader, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    for (int position = 0; position < (int)reader->nodes->len; position++) {
        int outer = position;
        for (; outer != NO_NODE && !node_at(reader, outer)->placed;
             outer = node_at(reader, outer)->parent) {
            if (node_at(reader, outer)->on_path)
                return fail(error, TARE_ERROR_BAD_DATA,
                            "a node of the cpuprofile is its own caller");
            node_at(reader, outer)->on_path = true;
            g_ptr_array_add(path, node_at(reader, outer));
        }
        StackId stack = outer == NO_NODE ? STACK_EMPTY : node_at(reader, outer)->stack;
        while (path->len) {
            Node *node = g_ptr_array_steal_index(path, path->len - 1);
            stack = node->stack = push_node(reader, node, stack);
            node->placed = true;
        }
    }
    return true;
}

typedef struct {
    int node;
    double time_us;
} Sample;

static int earlier_first(const void *left, const void *right)
{
    const Sample *first = left, *second = right;
    return (first->time_us > second->time_us) - (first->time_us < second->time_us);
}

// A sample lasts until the next. Deltas can be negative, so the times are summed and then sorted.
static void add_times(Reader *reader, const json_t *document, GArray *samples)
{
    const json_t *deltas = json_object_get(document, "timeDeltas");
    const json_t *stamps = json_object_get(document, "timestamps");
    if (!samples->len || json_array_size(deltas ?: stamps) != samples->len)
        return;
    double time_us = deltas ? json_amount_member(document, "startTime", 0) : 0;
    double end_us = deltas ? json_amount_member(document, "endTime", 0) : 0;
    for (size_t i = 0; i < samples->len; i++) {
        time_us = (deltas ? time_us : 0) + json_number_value(json_array_get(deltas ?: stamps, i));
        g_array_index(samples, Sample, i).time_us = time_us;
    }
    g_array_sort(samples, earlier_first);

    profile_add_column(reader->profile, "wall_time", "ns");
    for (size_t i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        double until_us = i + 1 < samples->len ? sample[1].time_us : MAX(end_us, sample->time_us);
        if (sample->node == NO_NODE)
            continue;
        int64_t *time = &node_at(reader, sample->node)->costs[COLUMN_TIME];
        *time = cost_add(*time, cost_round((until_us - sample->time_us) * 1000));
    }
}

static void count_samples(Reader *reader, const json_t *document, Diagnostics *diagnostics)
{
    const json_t *ids = json_object_get(document, "samples");
    for (int position = 0; !json_array_size(ids) && position < (int)reader->nodes->len;
         position++) {
        Node *node = node_at(reader, position);
        node->costs[COLUMN_SAMPLES] = cost_round(json_amount_member(node->json, "hitCount", 0));
    }
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Sample));
    for (size_t i = 0; i < json_array_size(ids); i++) {
        Sample sample = {.node = position_of(reader, json_array_get(ids, i))};
        g_array_append_val(samples, sample);
        if (sample.node != NO_NODE)
            node_at(reader, sample.node)->costs[COLUMN_SAMPLES]++;
        else
            diagnostics_warn(diagnostics, "unknown-node", NULL, NULL,
                             "a sample is left out, since its node is not in the file");
    }
    add_times(reader, document, samples);
}

static StackId stack_at_line(Profile *profile, StackId stack, uint32_t line)
{
    Frame frame = {.function = profile_stack_function(profile, stack), .line = line};
    return profile_intern_stack(profile, profile_stack_caller(profile, stack),
                                profile_intern_frame(profile, frame));
}

// "positionTicks" counts the hits on each line. They need not add up to the node's samples, so
// they serve as proportions.
static void add_costs(Profile *profile, const Node *node, size_t column)
{
    const json_t *lines = node->stack ? json_object_get(node->json, "positionTicks") : NULL;
    double all_ticks = 0, ticks = 0;
    for (size_t i = 0; i < json_array_size(lines); i++)
        all_ticks += json_amount_member(json_array_get(lines, i), "ticks", 0);

    int64_t cost = node->costs[column], given = 0;
    for (size_t i = 0; cost && all_ticks > 0 && i < json_array_size(lines); i++) {
        const json_t *entry = json_array_get(lines, i);
        ticks += json_amount_member(entry, "ticks", 0);
        int64_t due = cost_round((double)cost * ticks / all_ticks);
        uint32_t line = line_number(json_amount_member(entry, "line", 0));
        profile_add_cost(profile, stack_at_line(profile, node->stack, line), column,
                         cost_subtract(due, given));
        given = due;
    }
    profile_add_cost(profile, node->stack, column, cost_subtract(cost, given));
}

static json_t *parse(const void *data, size_t size, GError **error)
{
    if (!check_text_size(size, "a cpuprofile",
                         "record for less time, or with a longer --cpu-prof-interval", error))
        return NULL;
    size_t length = 0;
    g_autofree char *text = text_decode(data, size, &length);
    json_t *document = json_parse(text, length, error);
    if (!document)
        g_prefix_error(error, "the cpuprofile is cut short, damaged or nested too deeply: ");
    return document;
}

Profile *cpuprofile_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error)
{
    g_autoptr(json_t) whole = parse(data, size, error);
    if (!whole)
        return NULL;
    // The inspector's Profiler.stop wraps it.
    const json_t *document = json_object_get(whole, "profile") ?: whole;
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(Node));
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL);
    Reader reader = {profile, nodes, positions};
    collect_nodes(&reader, document);
    if (!nodes->len) {
        fail(error, TARE_ERROR_BAD_DATA, "the cpuprofile has neither \"nodes\" nor a \"head\"");
        return NULL;
    }
    if (!place_nodes(&reader, error))
        return NULL;

    profile_add_column(profile, "samples", "count");
    count_samples(&reader, document, diagnostics);
    for (size_t column = 0; column < profile_column_count(profile); column++) {
        for (int position = 0; position < (int)nodes->len; position++)
            add_costs(profile, node_at(&reader, position), column);
        profile_count_samples(profile, column, profile_total(profile, COLUMN_SAMPLES));
    }
    return g_steal_pointer(&profile);
}
