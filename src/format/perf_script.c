#include "format/perf_script.h"

#include "base/error.h"
#include "format/perf_script_lines.h"
#include "model/profile_analysis.h"
#include "symbol/demangle.h"

enum { LINES_EXAMINED = 50 };

static bool is_comment(Span line)
{
    return span_has_prefix(line, "#");
}

static bool is_call_graph_line(Span line, ScriptFrame *frame)
{
    return (span_has_prefix(line, "\t") || span_has_prefix(line, " ")) &&
           script_parse_frame(line, frame);
}

static bool is_evidence(Span line)
{
    // Without a heading or a call graph, an address is padded to this width.
    enum { ADDRESS_END = 17 };
    ScriptHeading heading;
    ScriptFrame frame;
    if (script_parse_heading(line, &heading))
        return span_has_prefix(heading.event, "PERF_RECORD_") ||
               (script_parse_frame(heading.rest, &frame) && !span_is_empty(frame.module));
    return is_call_graph_line(line, &frame) && !span_is_empty(frame.symbol) &&
           (*line.at == '\t' || frame.symbol.at > line.at + ADDRESS_END);
}

bool perf_script_recognise(const void *data, size_t size)
{
    Lines lines = lines_over(data, size);
    size_t examined = 0;
    for (Span line; examined < LINES_EXAMINED && lines_next(&lines, &line);) {
        if (span_is_empty(line) || is_comment(line))
            continue;
        if (is_evidence(line))
            return true;
        examined++;
    }
    return false;
}

// A frame of the sample being read.
typedef struct {
    ScriptFrame text;
    Span file;
    uint32_t line;
} PendingFrame;

typedef struct {
    Profile *profile;
    Diagnostics *diagnostics;
    GString *scratch;
    GHashTable *names; // from symbols to what they demangle to
    GHashTable *roots; // the outermost frames of the samples so far

    bool in_sample, has_call_graph;
    bool has_headings; // -F can leave out all of their fields
    ScriptHeading heading;
    GArray *frames; // of PendingFrame, innermost first
} Reader;

static const char *intern(Reader *reader, Span text)
{
    return span_is_empty(text)
               ? NULL
               : profile_intern_string(reader->profile, span_text(text, reader->scratch));
}

static const char *name_of(Reader *reader, Span symbol, const char *module)
{
    if (span_is_empty(symbol) || span_equals(symbol, "[unknown]")) {
        g_autofree char *stand_in = unnamed_function_name(module);
        return profile_intern_string(reader->profile, stand_in);
    }
    const char *text = span_text(symbol, reader->scratch);
    const char *name = g_hash_table_lookup(reader->names, text);
    if (!name) {
        g_autofree char *demangled = demangle(text);
        name = profile_intern_string(reader->profile, demangled);
        g_hash_table_insert(reader->names, g_strdup(text), (char *)name);
    }
    return name;
}

// perf prints no module for an inlined frame; it is that of the frame outside it.
static FrameId intern_frame(Reader *reader, const PendingFrame *pending, const char **module)
{
    if (!pending->text.inlined || !span_is_empty(pending->text.module))
        *module = intern(reader, pending->text.module);
    Function function = {.name = name_of(reader, pending->text.symbol, *module), .module = *module};
    Frame frame = {.function = profile_intern_function(reader->profile, function),
                   .file = pending->line ? intern(reader, pending->file) : NULL,
                   .line = pending->line,
                   .inlined = pending->text.inlined};
    return profile_intern_frame(reader->profile, frame);
}

static void add_period(Reader *reader, StackId stack)
{
    Profile *profile = reader->profile;
    const char *event = intern(reader, reader->heading.event);
    size_t column = 1;
    while (column < profile_column_count(profile) && profile_column(profile, column)->name != event)
        column++;
    if (!event || column == PROFILE_MOST_COLUMNS)
        return;
    if (column == profile_column_count(profile)) {
        bool is_clock =
            g_str_has_prefix(event, "cpu-clock") || g_str_has_prefix(event, "task-clock");
        profile_add_column(profile, event, is_clock && reader->heading.period > 1 ? "ns" : "count");
    }
    profile_add_cost(profile, stack, column, (int64_t)MIN(reader->heading.period, INT64_MAX));
    profile_count_samples(profile, column, 1);
}

// Returns whether the sample's outermost frame is that of an earlier one too.
static bool end_sample(Reader *reader)
{
    // Only its frames show that a line with neither time nor event was a heading.
    reader->in_sample &= reader->has_headings || reader->frames->len;
    if (!reader->in_sample)
        return true;
    StackId stack = STACK_EMPTY;
    const char *module = NULL;
    bool familiar = false;
    for (size_t i = reader->frames->len; i-- > 0;) {
        FrameId frame =
            intern_frame(reader, &g_array_index(reader->frames, PendingFrame, i), &module);
        if (!stack)
            familiar = !g_hash_table_add(reader->roots, GUINT_TO_POINTER(frame));
        stack = profile_intern_stack(reader->profile, stack, frame);
    }
    stack = stack ?: profile_push_function(reader->profile, STACK_EMPTY, NULL);
    profile_add_cost(reader->profile, stack, 0, 1);
    profile_count_samples(reader->profile, 0, 1);
    add_period(reader, stack);
    reader->in_sample = false;
    return familiar;
}

static void start_sample(Reader *reader, const ScriptHeading *heading)
{
    end_sample(reader);
    reader->heading = *heading;
    reader->in_sample = !span_has_prefix(heading->event, "PERF_RECORD_");
    reader->has_call_graph = false;
    g_array_set_size(reader->frames, 0);
    PendingFrame only = {0};
    if (script_parse_frame(heading->rest, &only.text))
        g_array_append_val(reader->frames, only);
}

static void add_frame(Reader *reader, const ScriptFrame *frame)
{
    if (!reader->has_call_graph)
        g_array_set_size(reader->frames, 0);
    reader->has_call_graph = true;
    PendingFrame pending = {.text = *frame};
    g_array_append_val(reader->frames, pending);
}

static PendingFrame *last_frame(const Reader *reader)
{
    bool any = reader->in_sample && reader->frames->len;
    return any ? &g_array_index(reader->frames, PendingFrame, reader->frames->len - 1) : NULL;
}

static bool read_source(Reader *reader, Span line)
{
    PendingFrame *frame = last_frame(reader);
    bool inlined = false;
    if (!frame || !script_parse_source(line, &frame->file, &frame->line, &inlined))
        return false;
    frame->text.inlined |= inlined;
    return true;
}

// Returns false if the line is of no known kind.
static bool read_line(Reader *reader, Span line)
{
    ScriptHeading heading, blank = {.period = 1, .rest = {line.end, line.end}};
    ScriptFrame frame;
    bool has_tab = span_has_prefix(line, "\t");
    if (span_is_empty(line)) {
        end_sample(reader);
    } else if (!has_tab && script_parse_heading(line, &heading)) {
        start_sample(reader, &heading);
        reader->has_headings = true;
    } else if (is_call_graph_line(line, &frame)) {
        if (!reader->has_headings && !has_tab) {
            start_sample(reader, &(ScriptHeading){.period = 1, .rest = line});
            return true;
        }
        if (!reader->has_headings && !reader->in_sample)
            start_sample(reader, &blank);
        add_frame(reader, &frame);
    } else if (!read_source(reader, line)) {
        // With -F comm,tid,ip,sym a heading has neither time nor event.
        if (has_tab || is_blank(*line.at) || reader->in_sample || reader->has_headings)
            return false;
        start_sample(reader, &blank);
    }
    return true;
}

// Whether a last line without a newline ends as the whole lines before it did.
static bool looks_whole(Span line, Span previous)
{
    return line.end[-1] == ')' ||
           (!span_is_empty(previous) && previous.end[-1] != ')' && previous.end[-1] != ':');
}

static void read_lines(Reader *reader, Lines lines)
{
    bool whole = true;
    Span previous = {0};
    for (Span line; lines_next(&lines, &line); previous = line) {
        if (is_comment(line))
            continue;
        if (lines.unterminated &&
            (span_is_empty(line) ? reader->in_sample : !looks_whole(line, previous))) {
            reader->in_sample &= !reader->has_call_graph && reader->frames->len;
            whole = false;
        } else if (!read_line(reader, line)) {
            diagnostics_warn(reader->diagnostics, "malformed-line", NULL, NULL,
                             "line %zu is left out: it is neither a sample nor a frame",
                             lines.number);
        }
    }
    // perf ends a call graph with a blank line, but editors trim that. A stack that reaches as far
    // out as an earlier one is taken as whole.
    if (reader->in_sample && !reader->frames->len)
        whole = reader->in_sample = false;
    if ((!end_sample(reader) && reader->has_call_graph) || !whole)
        diagnostics_warn(reader->diagnostics, "cut-short", NULL, NULL,
                         "the file is cut short in the sample at line %zu", lines.number);
}

Profile *perf_script_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(PendingFrame));
    Reader reader = {profile, diagnostics, scratch, names, roots, .frames = frames};
    profile_add_column(profile, "samples", "count");
    read_lines(&reader, lines_over(data, size));
    if (profile_total(profile, 0))
        return g_steal_pointer(&profile);
    fail(error, TARE_ERROR_BAD_DATA, "the perf script text holds no whole sample");
    return NULL;
}
