#include "base/error.h"
#include "format/callgrind.h"
#include "format/callgrind_parser.h"
#include "format/lines.h"

enum { HEADER_LINES_EXAMINED = 200 };

// Not a stack that starts in a namespace "events::", nor a benchmark's log line "events: 12".
static bool names_events(Span line)
{
    if (!span_take_prefix(&line, "events:"))
        return false;
    Span first = span_take_word(&line);
    return span_is_empty(first) || (*first.at != ':' && !g_ascii_isdigit(*first.at));
}

bool callgrind_recognise(const void *data, size_t size)
{
    Lines lines = lines_over(data, size);
    bool has_version = false;
    for (Span line; lines.number < HEADER_LINES_EXAMINED && lines_next(&lines, &line);) {
        span_skip_blanks(&line);
        if (span_has_prefix(line, "# callgrind format") || names_events(line) ||
            (has_version && span_has_prefix(line, "creator:")))
            return true;
        has_version |= span_has_prefix(line, "version:");
    }
    return false;
}

// A call whose callee is settled only once every function is known.
typedef struct {
    StackId site;
    Function callee;
    bool reentrant;
    int64_t count;
    size_t first_cost, cost_count;
} PendingCall;

typedef struct {
    size_t column;
    int64_t cost;
} PendingCost;

typedef struct {
    Profile *profile;
    bool by_cachegrind;
    size_t event_count;
    size_t columns[PROFILE_MOST_COLUMNS]; // by event
    GArray *calls, *call_costs;

    // The place of the last cost, as the parser has it and as the profile does.
    CallgrindCost last;
    Frame frame;
    StackId stack;
} Reader;

static bool start_part(void *context, const CallgrindPart *part, GError **error)
{
    Reader *reader = context;
    size_t known = profile_column_count(reader->profile);
    reader->event_count = part->event_count;
    for (size_t event = 0; event < part->event_count; event++) {
        size_t *column = &reader->columns[event];
        if (!known || !profile_find_column(reader->profile, part->events[event], column, NULL))
            *column = profile_add_column(reader->profile, part->events[event], part->units[event]);
    }
    return profile_column_count(reader->profile) <= PROFILE_MOST_COLUMNS ||
           fail(error, TARE_ERROR_BAD_DATA,
                "more than the limit of %d events in all parts; open the parts one by one",
                PROFILE_MOST_COLUMNS);
}

// Cachegrind has no "fi=": it lists a function anew under each file that was inlined into it.
static Function function_of(const Reader *reader, const CallgrindFunction *function)
{
    return (Function){function->name, function->object,
                      reader->by_cachegrind ? NULL : function->file};
}

static StackId stack_of(Reader *reader, const CallgrindCost *cost)
{
    const CallgrindCost *last = &reader->last;
    bool same_function = reader->stack && cost->function.name == last->function.name &&
                         cost->function.file == last->function.file &&
                         cost->function.object == last->function.object;
    bool same_file = same_function && cost->file == last->file;
    if (same_file && cost->line == last->line)
        return reader->stack;

    Profile *profile = reader->profile;
    if (!same_function)
        reader->frame.function =
            profile_intern_function(profile, function_of(reader, &cost->function));
    if (!same_file)
        reader->frame.file = profile_intern_string(profile, cost->file);
    reader->frame.line = cost->line;
    reader->last = *cost;
    reader->stack =
        profile_intern_stack(profile, STACK_EMPTY, profile_intern_frame(profile, reader->frame));
    return reader->stack;
}

static void add_cost(void *context, const CallgrindCost *cost)
{
    Reader *reader = context;
    StackId stack = stack_of(reader, cost);
    for (size_t event = 0; event < reader->event_count; event++)
        profile_add_cost(reader->profile, stack, reader->columns[event], cost->costs[event]);
}

static void note_call(void *context, const CallgrindCall *call)
{
    Reader *reader = context;
    PendingCall pending = {
        .site = stack_of(reader, &call->site),
        .callee = {.name = profile_intern_string(reader->profile, call->callee.name),
                   .module = profile_intern_string(reader->profile, call->callee.object),
                   .file = profile_intern_string(reader->profile, call->callee.file),
                   .line = call->callee_line},
        .reentrant = call->callee.reentrant,
        .count = call->count,
        .first_cost = reader->call_costs->len,
    };
    for (size_t event = 0; event < reader->event_count; event++) {
        PendingCost cost = {reader->columns[event], call->site.costs[event]};
        if (cost.cost)
            g_array_append_val(reader->call_costs, cost);
    }
    pending.cost_count = reader->call_costs->len - pending.first_cost;
    g_array_append_val(reader->calls, pending);
}

// From a name to the id plus one of the only function that has it, or to 0 if several do.
static GHashTable *index_names(const Profile *profile)
{
    GHashTable *by_name = g_hash_table_new(NULL, NULL);
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        char *name = (char *)profile_function(profile, id)->name;
        bool repeated = g_hash_table_contains(by_name, name);
        g_hash_table_insert(by_name, name, GUINT_TO_POINTER(repeated ? 0 : id + 1));
    }
    return by_name;
}

// Some tools omit a callee's object or file, so a name that only one function has decides.
static void add_calls(Reader *reader)
{
    Profile *profile = reader->profile;
    g_autoptr(GHashTable) by_name = index_names(profile);
    for (size_t i = 0; i < reader->calls->len; i++) {
        const PendingCall *call = &g_array_index(reader->calls, PendingCall, i);
        Function target = call->callee;
        uint32_t only = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, target.name));
        if (only) {
            target.module = profile_function(profile, only - 1)->module;
            target.file = profile_function(profile, only - 1)->file;
        }
        FunctionId callee = profile_intern_function(profile, target);
        EdgeId edge =
            profile_add_edge(profile, (Edge){call->site, callee, call->reentrant, call->count});
        for (size_t k = call->first_cost; k < call->first_cost + call->cost_count; k++) {
            const PendingCost *cost = &g_array_index(reader->call_costs, PendingCost, k);
            profile_add_edge_cost(profile, edge, cost->column, cost->cost);
        }
    }
}

Profile *callgrind_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error)
{
    static const CallgrindHandlers handlers = {
        .part_start = start_part, .cost = add_cost, .call = note_call};
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GArray) calls = g_array_new(false, false, sizeof(PendingCall));
    g_autoptr(GArray) call_costs = g_array_new(false, false, sizeof(PendingCost));
    Reader reader = {.profile = profile, .calls = calls, .call_costs = call_costs};
    Span text = lines_over(data, size).rest;
    span_skip_space(&text);
    reader.by_cachegrind = (span_has_prefix(text, "desc:") || span_has_prefix(text, "cmd:")) &&
                           !span_contains(text, "\ncalls=");
    if (!callgrind_parse(data, size, &handlers, &reader, diagnostics, error))
        return NULL;
    add_calls(&reader);
    return g_steal_pointer(&profile);
}
