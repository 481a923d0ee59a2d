#include "format/callgrind_parser.h"

#include "base/error.h"
#include "format/lines.h"
#include "model/profile.h"

enum { MOST_POSITIONS = 3, MOST_EVENTS = PROFILE_MOST_COLUMNS, NO_POSITION = MOST_POSITIONS };

// Each kind of name has its own numbers.
typedef enum { NAME_OBJECT, NAME_FILE, NAME_FUNCTION, NAME_KINDS } NameKind;

// What the next line of numbers belongs to.
typedef enum { NEXT_COST, NEXT_CALL, NEXT_JUMP } NextLine;

// The entry at NO_POSITION stays 0.
typedef struct {
    uint64_t values[MOST_POSITIONS + 1];
} Position;

typedef struct {
    const CallgrindHandlers *handlers;
    void *context;
    Diagnostics *diagnostics;
    Lines lines;
    GStringChunk *strings;
    GString *scratch;
    GHashTable *names[NAME_KINDS]; // by number
    GHashTable *units;             // by event
    bool by_callgrind, promises_totals;

    CallgrindPart part;
    size_t parts_ended;
    bool started, has_totals, is_cut_short;
    const char *events[MOST_EVENTS], *event_units[MOST_EVENTS];
    int64_t costs[MOST_EVENTS], sums[MOST_EVENTS];
    size_t position_count, address_index, line_index;

    Position last;
    CallgrindCost cost;
    CallgrindCall call;
    bool has_callee_object, has_callee_file;
    NextLine next;
} Parser;

static bool malformed(GError **error, const char *expected)
{
    return fail(error, TARE_ERROR_BAD_DATA, "expected %s", expected);
}

static const char *intern(Parser *parser, Span text)
{
    span_skip_blanks(&text);
    return g_string_chunk_insert_const(parser->strings, span_text(text, parser->scratch));
}

static inline bool take_number(Span *text, uint64_t *value)
{
    unsigned base = span_take_prefix(text, "0x") ? 16 : 10;
    bool sound =
        span_take_digits(text, base, value) && (span_is_empty(*text) || is_blank(*text->at));
    span_skip_blanks(text);
    return sound;
}

static inline bool take_position(const Parser *parser, Span *text, Position *position)
{
    *position = parser->last;
    for (size_t i = 0; i < parser->position_count; i++) {
        uint64_t number = 0, *value = &position->values[i];
        if (span_take_prefix(text, "*")) {
            span_skip_blanks(text);
            continue;
        }
        bool forward = span_take_prefix(text, "+");
        bool backward = !forward && span_take_prefix(text, "-");
        if (!take_number(text, &number))
            return false;
        *value = forward ? *value + number : backward ? *value - number : number;
    }
    return true;
}

// Costs that are left out are 0. Cachegrind writes "." for 0, and Xdebug has negative ones.
static inline bool parse_costs(const Parser *parser, Span text, int64_t *costs)
{
    span_skip_blanks(&text);
    for (size_t i = 0; i < parser->part.event_count; i++) {
        uint64_t number = 0;
        bool negative = span_take_prefix(&text, "-");
        if (span_take_prefix(&text, "."))
            span_skip_blanks(&text);
        else if (!span_is_empty(text) && (!take_number(&text, &number) || number > INT64_MAX))
            return false;
        costs[i] = negative ? -(int64_t)number : (int64_t)number;
    }
    return span_is_empty(text);
}

static uint32_t line_of(const Parser *parser, const Position *position)
{
    uint64_t line = position->values[parser->line_index];
    return line <= UINT32_MAX ? line : 0;
}

static bool start_part(Parser *parser, GError **error)
{
    if (parser->started)
        return true;
    if (!parser->part.event_count)
        return malformed(error, "an 'events:' line before this one");
    parser->started = true;
    for (size_t i = 0; i < parser->part.event_count; i++)
        parser->event_units[i] = g_hash_table_lookup(parser->units, parser->events[i]) ?: "count";
    return parser->handlers->part_start(parser->context, &parser->part, error);
}

static void warn_cut_short(Parser *parser)
{
    diagnostics_warn(parser->diagnostics, "cut-short", NULL, NULL,
                     "the profile is cut short at line %zu, so it shows only part of the cost",
                     parser->lines.number);
}

static bool end_part(Parser *parser, GError **error)
{
    if (!start_part(parser, error))
        return false;
    if (parser->is_cut_short || parser->next == NEXT_CALL ||
        (parser->promises_totals && !parser->has_totals))
        warn_cut_short(parser);
    parser->parts_ended++;
    parser->started = parser->has_totals = parser->is_cut_short = false;
    parser->next = NEXT_COST;
    memset(parser->sums, 0, sizeof parser->sums);
    return true;
}

static bool parse_cost_line(Parser *parser, Span text, GError **error)
{
    Position position;
    if (!start_part(parser, error))
        return false;
    if (!take_position(parser, &text, &position) || !parse_costs(parser, text, parser->costs))
        return malformed(error, "a number for each position and at most one for each event");
    parser->cost.line = line_of(parser, &position);
    parser->cost.address = position.values[parser->address_index];

    // Callgrind itself does not count the line after a call or a jump as the last cost line.
    if (parser->next == NEXT_COST || !parser->by_callgrind)
        parser->last = position;
    if (parser->next == NEXT_CALL) {
        parser->call.site = parser->cost;
        parser->handlers->call(parser->context, &parser->call);
    } else {
        for (size_t i = 0; i < parser->part.event_count; i++)
            parser->sums[i] = cost_add(parser->sums[i], parser->costs[i]);
        parser->handlers->cost(parser->context, &parser->cost);
    }
    parser->next = NEXT_COST;
    return true;
}

static bool parse_calls(Parser *parser, Span text, GError **error)
{
    uint64_t count = 0;
    Position target;
    span_skip_blanks(&text);
    if (!take_number(&text, &count) || count > INT64_MAX)
        return malformed(error, "a number of calls");
    // Some tools leave the target out.
    if (!take_position(parser, &text, &target))
        target = (Position){0};

    CallgrindCall *call = &parser->call;
    call->count = (int64_t)count;
    call->callee_line = line_of(parser, &target);
    call->callee_address = target.values[parser->address_index];
    if (!parser->has_callee_object)
        call->callee.object = parser->cost.function.object;
    if (!parser->has_callee_file)
        call->callee.file = parser->cost.file;
    parser->has_callee_object = parser->has_callee_file = false;
    parser->next = NEXT_CALL;
    return true;
}

// "name", "(7) name" or "(7)".
static bool parse_name(Parser *parser, NameKind kind, Span text, const char **name, GError **error)
{
    span_skip_blanks(&text);
    Span rest = text;
    uint64_t number = 0;
    bool numbered = span_take_prefix(&rest, "(") && span_take_digits(&rest, 10, &number) &&
                    span_take_prefix(&rest, ")");
    void *key = GSIZE_TO_POINTER(number);
    if (numbered && span_is_empty(rest)) {
        if (g_hash_table_lookup_extended(parser->names[kind], key, NULL, (void **)name))
            return true;
        return fail(error, TARE_ERROR_BAD_DATA,
                    "the name (%" G_GUINT64_FORMAT ") is used before it is defined", number);
    }
    if (!numbered && parser->lines.unterminated && span_has_prefix(text, "("))
        return malformed(error, "a name");
    *name = intern(parser, numbered ? rest : text);
    if (!**name || g_str_equal(*name, "???"))
        *name = NULL;
    if (numbered)
        g_hash_table_insert(parser->names[kind], key, (char *)*name);
    return true;
}

static bool parse_function(Parser *parser, Span text, CallgrindFunction *function, GError **error)
{
    if (!parse_name(parser, NAME_FUNCTION, text, &function->name, error))
        return false;
    const char *mark = function->name ? strrchr(function->name, '\'') : NULL;
    uint64_t depth = 0;
    function->reentrant = mark && mark > function->name &&
                          span_to_number((Span){mark + 1, strchr(mark, '\0')}, 10, &depth) &&
                          depth > 1;
    if (function->reentrant)
        function->name = intern(parser, (Span){function->name, mark});
    return true;
}

static bool parse_assignment(Parser *parser, Span key, Span value, GError **error)
{
    CallgrindCost *cost = &parser->cost;
    const char *ignored = NULL;
    if (!start_part(parser, error))
        return false;
    if (parser->next == NEXT_CALL)
        return malformed(error, "the cost of the call on the line before");
    parser->next = NEXT_COST;
    if (span_equals(key, "calls"))
        return parse_calls(parser, value, error);
    if (span_equals(key, "cfn"))
        return parse_function(parser, value, &parser->call.callee, error);
    if (span_equals(key, "cfi") || span_equals(key, "cfl")) {
        parser->has_callee_file = true;
        return parse_name(parser, NAME_FILE, value, &parser->call.callee.file, error);
    }
    if (span_equals(key, "cob")) {
        parser->has_callee_object = true;
        return parse_name(parser, NAME_OBJECT, value, &parser->call.callee.object, error);
    }
    if (span_equals(key, "fi") || span_equals(key, "fe"))
        return parse_name(parser, NAME_FILE, value, &cost->file, error);
    if (span_equals(key, "fn")) {
        cost->file = cost->function.file;
        return parse_function(parser, value, &cost->function, error);
    }
    if (span_equals(key, "fl")) {
        bool parsed = parse_name(parser, NAME_FILE, value, &cost->function.file, error);
        cost->file = cost->function.file;
        return parsed;
    }
    if (span_equals(key, "ob"))
        return parse_name(parser, NAME_OBJECT, value, &cost->function.object, error);

    // Jumps are of no use here, but their lines can define names.
    if (span_equals(key, "jfi"))
        return parse_name(parser, NAME_FILE, value, &ignored, error);
    if (span_equals(key, "jfn") || span_equals(key, "frfn"))
        return parse_name(parser, NAME_FUNCTION, value, &ignored, error);
    if (span_equals(key, "jump") || span_equals(key, "jcnd"))
        parser->next = NEXT_JUMP;
    return true;
}

// Notes a unit at the end of an event's name or long name, as in "cpu(ms)".
static void note_unit(Parser *parser, const char *event, Span description)
{
    const char *open = memrchr(description.at, '(', span_length(description));
    if (!open || description.end[-1] != ')')
        return;
    Column column = {.unit = intern(parser, (Span){open + 1, description.end - 1})};
    if (column_nanoseconds(&column) > 0 || g_str_equal(column.unit, "bytes"))
        g_hash_table_insert(parser->units, (char *)event, (char *)column.unit);
}

static bool parse_events(Parser *parser, Span text, GError **error)
{
    size_t count = 0;
    for (Span word; !span_is_empty(word = span_take_word(&text)); count++) {
        if (count == MOST_EVENTS)
            return fail(error, TARE_ERROR_BAD_DATA,
                        "more than the limit of %d events; record fewer", MOST_EVENTS);
        parser->events[count] = intern(parser, word);
        note_unit(parser, parser->events[count], word);
    }
    parser->part.event_count = count;
    return count > 0 || malformed(error, "the names of events");
}

static bool parse_positions(Parser *parser, Span text, GError **error)
{
    parser->position_count = 0;
    parser->address_index = parser->line_index = NO_POSITION;
    for (Span word; !span_is_empty(word = span_take_word(&text)); parser->position_count++) {
        if (parser->position_count == MOST_POSITIONS)
            return malformed(error, "at most the positions 'instr', 'bb' and 'line'");
        if (span_equals(word, "line"))
            parser->line_index = parser->position_count;
        else if (span_equals(word, "instr"))
            parser->address_index = parser->position_count;
    }
    if (!parser->position_count)
        parser->line_index = parser->position_count++;
    return true;
}

static bool parse_totals(Parser *parser, Span text, GError **error)
{
    if (!start_part(parser, error))
        return false;
    if (!parse_costs(parser, text, parser->costs))
        return malformed(error, "at most one total for each event");
    for (size_t i = 0; i < parser->part.event_count; i++) {
        if (parser->costs[i] == parser->sums[i])
            continue;
        if (parser->lines.unterminated)
            return malformed(error, "whole totals");
        diagnostics_warn(parser->diagnostics, "totals-differ", NULL, "the sum is what is shown",
                         "the costs of %s add up to %" G_GINT64_FORMAT
                         ", but the file's totals line says %" G_GINT64_FORMAT,
                         parser->events[i], parser->sums[i], parser->costs[i]);
        break;
    }
    parser->has_totals = true;
    return true;
}

static void parse_detail(Parser *parser, Span key, Span value)
{
    if (span_equals(key, "creator")) {
        parser->by_callgrind = span_has_prefix(value, "callgrind-");
        parser->promises_totals = parser->by_callgrind || span_has_prefix(value, "tare-");
    } else if (span_equals(key, "event")) {
        Span name = span_take_word(&value);
        note_unit(parser, intern(parser, name), value);
    }
}

static bool parse_header(Parser *parser, Span key, Span value, GError **error)
{
    span_skip_blanks(&value);
    if (span_equals(key, "totals"))
        return parse_totals(parser, value, error);
    // Some tools write it after the costs, so it starts no part.
    if (span_equals(key, "summary"))
        return true;
    if (parser->started && !end_part(parser, error))
        return false;
    if (span_equals(key, "events"))
        return parse_events(parser, value, error);
    if (span_equals(key, "positions"))
        return parse_positions(parser, value, error);
    parse_detail(parser, key, value);
    return true;
}

static bool parse_line(Parser *parser, Span line, GError **error)
{
    span_skip_blanks(&line);
    // Xdebug separates runs with a row of equals signs.
    if (span_is_empty(line) || *line.at == '#' || *line.at == '=')
        return true;
    if (!g_ascii_isalpha(*line.at)) {
        if (parser->lines.unterminated && parser->promises_totals)
            return malformed(error, "a whole line");
        return parse_cost_line(parser, line, error);
    }
    Span key = {line.at, line.at};
    while (key.end < line.end && g_ascii_isalpha(*key.end))
        key.end++;
    Span value = {key.end, line.end};
    if (span_take_prefix(&value, "="))
        return parse_assignment(parser, key, value, error);
    if (span_take_prefix(&value, ":"))
        return parse_header(parser, key, value, error);
    return malformed(error, "a cost line, 'key=value' or 'key: value'");
}

static bool parse_lines(Parser *parser, GError **error)
{
    for (Span line; lines_next(&parser->lines, &line);) {
        if (parse_line(parser, line, parser->lines.unterminated ? NULL : error))
            continue;
        if (!parser->lines.unterminated) {
            g_prefix_error(error, "line %zu: ", parser->lines.number);
            return false;
        }
        parser->is_cut_short = true;
    }
    if (!parser->started && parser->parts_ended &&
        (parser->promises_totals || parser->is_cut_short)) {
        warn_cut_short(parser);
        return true;
    }
    if (!parser->part.event_count)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "the Callgrind profile ends before its 'events:' line; it may be cut short");
    return end_part(parser, error);
}

bool callgrind_parse(const void *data, size_t size, const CallgrindHandlers *handlers,
                     void *context, Diagnostics *diagnostics, GError **error)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(65536);
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GHashTable) objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL);
    Parser parser = {
        .handlers = handlers,
        .context = context,
        .diagnostics = diagnostics,
        .lines = lines_over(data, size),
        .strings = strings,
        .scratch = scratch,
        .names = {objects, files, functions},
        .units = units,
        .part = {.events = parser.events, .units = parser.event_units},
        .position_count = 1,
        .address_index = NO_POSITION,
        .cost.costs = parser.costs,
    };
    return parse_lines(&parser, error);
}
