#include "format/folded.h"

#include "base/error.h"
#include "format/lines.h"
#include "format/size_limits.h"

enum { LINES_EXAMINED = 100 };

typedef enum { LINE_IGNORED, LINE_STACK, LINE_FRACTION, LINE_HUGE, LINE_MALFORMED } LineKind;

static bool consists_of(Span text, const char *characters)
{
    for (; text.at < text.end; text.at++)
        if (!*text.at || !strchr(characters, *text.at))
            return false;
    return true;
}

static LineKind parse_count(Span text, int64_t *count)
{
    bool negative = span_take_prefix(&text, "-");
    uint64_t magnitude = 0;
    if (span_is_empty(text) || !g_ascii_isdigit(*text.at))
        return LINE_MALFORMED;
    bool numeric = consists_of(text, "0123456789.");
    if (!span_take_digits(&text, 10, &magnitude) || magnitude > INT64_MAX)
        return numeric ? LINE_HUGE : LINE_MALFORMED;
    *count = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    if (span_is_empty(text) || (span_take_prefix(&text, ".") && consists_of(text, "0")))
        return LINE_STACK;
    return numeric && consists_of(text, "0123456789") ? LINE_FRACTION : LINE_MALFORMED;
}

static LineKind parse_line(Span line, Span *frames, int64_t *count)
{
    if (span_is_empty(line) || span_has_prefix(line, "# ") || span_has_prefix(line, "// "))
        return LINE_IGNORED;
    // Split at the last blank: names may hold spaces.
    *frames = line;
    while (!span_is_empty(*frames) && !is_blank(frames->end[-1]))
        frames->end--;
    LineKind kind =
        span_is_empty(*frames) ? LINE_MALFORMED : parse_count((Span){frames->end, line.end}, count);
    span_drop_final_blanks(frames);
    span_skip_blanks(frames);
    return kind == LINE_MALFORMED && *line.at == '#' ? LINE_IGNORED : kind;
}

bool folded_recognise(const void *data, size_t size)
{
    Lines lines = lines_over(data, size);
    size_t stacks = 0, nested = 0, others = 0;
    for (Span line, frames; stacks + others < LINES_EXAMINED && lines_next(&lines, &line);) {
        int64_t count = 0;
        LineKind kind = parse_line(line, &frames, &count);
        if (memchr(line.at, '\0', span_length(line)))
            return false;
        if (kind == LINE_MALFORMED) {
            others += !lines.unterminated;
        } else if (kind != LINE_IGNORED) {
            stacks++;
            nested += span_contains(frames, ";");
        }
    }
    return stacks > 0 && (others == 0 || nested >= others);
}

typedef struct {
    Profile *profile;
    GHashTable *frames; // by name
    GString *scratch;
} Reader;

static FrameId frame_named(Reader *reader, Span text)
{
    const char *name = span_text(text, reader->scratch);
    void *known = NULL;
    if (g_hash_table_lookup_extended(reader->frames, name, NULL, &known))
        return GPOINTER_TO_UINT(known);
    Frame frame = {.function = profile_intern_function(reader->profile, (Function){.name = name})};
    FrameId id = profile_intern_frame(reader->profile, frame);
    g_hash_table_insert(reader->frames, g_strdup(name), GUINT_TO_POINTER(id));
    return id;
}

static void add_stack(Reader *reader, Span frames, int64_t count)
{
    StackId stack = STACK_EMPTY;
    while (!span_is_empty(frames)) {
        Span name = {frames.at, memchr(frames.at, ';', span_length(frames)) ?: frames.end};
        if (!span_is_empty(name))
            stack = profile_intern_stack(reader->profile, stack, frame_named(reader, name));
        frames.at = name.end + (name.end < frames.end);
    }
    profile_add_cost(reader->profile, stack, 0, count);
    profile_count_samples(reader->profile, 0, llabs(count));
}

static void warn_malformed(const Lines *lines, Diagnostics *diagnostics)
{
    if (lines->unterminated)
        diagnostics_warn(diagnostics, "cut-short", NULL, NULL,
                         "the file is cut short in line %zu, which is left out", lines->number);
    else
        diagnostics_warn(diagnostics, "malformed-line", NULL, NULL,
                         "line %zu is left out: expected a stack and a count, like 'main;parse 12'",
                         lines->number);
}

Profile *folded_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) scratch = g_string_new(NULL);
    Reader reader = {profile, known, scratch};
    profile_add_column(profile, "samples", "count");
    Lines lines = lines_over(data, size);
    for (Span line, frames; lines_next(&lines, &line);) {
        int64_t count = 0;
        LineKind kind = parse_line(line, &frames, &count);
        if (kind == LINE_STACK) {
            add_stack(&reader, frames, count);
        } else if (kind == LINE_MALFORMED) {
            warn_malformed(&lines, diagnostics);
        } else if (kind != LINE_IGNORED) {
            fail(error, TARE_ERROR_BAD_DATA, "line %zu: %s", lines.number,
                 kind == LINE_HUGE ? "the count does not fit in 63 bits"
                                   : "the count is a fraction; scale all counts to whole numbers, "
                                     "such as microseconds in place of milliseconds");
            return NULL;
        }
    }
    return g_steal_pointer(&profile);
}

// With only names, so that stacks that differ in their lines are one.
static Profile *reduce_to_names(const Profile *profile)
{
    Profile *names = profile_new();
    profile_add_column(names, "samples", "count");
    g_autofree FrameId *frames = g_new(FrameId, profile_function_count(profile));
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        g_autofree char *name = g_strdup(profile_function(profile, id)->name);
        Function function = {.name = g_strdelimit(g_strdelimit(name, ";", ':'), "\r\n", ' ')};
        frames[id] = profile_intern_frame(names, (Frame){profile_intern_function(names, function)});
    }
    g_autofree StackId *stacks = g_new0(StackId, profile_stack_count(profile));
    for (StackId stack = 0; stack < profile_stack_count(profile); stack++) {
        if (stack)
            stacks[stack] =
                profile_intern_stack(names, stacks[profile_stack_caller(profile, stack)],
                                     frames[profile_stack_function(profile, stack)]);
        profile_add_cost(names, stacks[stack], 0,
                         profile_cost(profile, stack, profile_default_column(profile)));
    }
    return names;
}

static const char *name_of(const Profile *profile, StackId stack)
{
    return profile_function(profile, profile_stack_function(profile, stack))->name;
}

bool folded_write(const Profile *profile, GString *out, GError **error)
{
    g_autoptr(Profile) names = reduce_to_names(profile);
    // By stack: the bytes of its names, with a separator after each.
    g_autofree size_t *lengths = g_new0(size_t, profile_stack_count(names));
    double size = 0;
    for (StackId stack = 1; stack < profile_stack_count(names); stack++) {
        lengths[stack] =
            lengths[profile_stack_caller(names, stack)] + strlen(name_of(names, stack)) + 1;
        size += profile_cost(names, stack, 0) ? (double)lengths[stack] : 0;
    }
    if (!check_output_size(size, error))
        return false;

    for (StackId stack = 0; stack < profile_stack_count(names); stack++) {
        if (!profile_cost(names, stack, 0))
            continue;
        size_t start = out->len;
        g_string_set_size(out, start + MAX(lengths[stack], 1));
        for (StackId frame = stack; frame; frame = profile_stack_caller(names, frame)) {
            size_t offset = lengths[profile_stack_caller(names, frame)];
            memcpy(out->str + start + offset, name_of(names, frame), lengths[frame] - offset - 1);
            out->str[start + lengths[frame] - 1] = ';';
        }
        out->str[out->len - 1] = ' ';
        g_string_append_printf(out, "%" G_GINT64_FORMAT "\n", profile_cost(names, stack, 0));
    }
    return true;
}
