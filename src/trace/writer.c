#include "trace/writer.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "trace/callers.h"
#include "trace/decoder.h"
#include "trace/literal.h"
#include "trace/render.h"

#include <errno.h>

enum { CHUNK_SIZE = 1 << 16, DEEPEST_INDENT = 40 };

static const char *const ENDINGS[] = {
    [CALL_RETURNED] = "returned", [CALL_UNWOUND] = "unwound", [CALL_UNFINISHED] = "unfinished"};

static bool has_result(const Call *call)
{
    return call->ending == CALL_RETURNED &&
           function_result(call->function)->shape.kind != SHAPE_VOID;
}

static void append_caller(GString *out, const Caller *caller)
{
    g_autofree char *text =
        caller->file ? g_strdup_printf("%s (%s:%u)", caller->function, caller->file, caller->line)
                     : g_strdup(caller->function);
    g_autofree char *printable = text_printable(text);
    g_string_append(g_string_append(out, " from "), printable);
}

static void append_json_caller(GString *out, const Caller *caller)
{
    if (!caller)
        return;
    literal_append_text(out, ", \"caller\": {\"function\": ");
    literal_append_string(out, caller->function, strlen(caller->function), false, true);
    if (caller->file) {
        literal_append_text(out, ", \"file\": ");
        literal_append_string(out, caller->file, strlen(caller->file), false, true);
        g_string_append_printf(out, ", \"line\": %u", caller->line);
    }
    g_string_append_c(out, '}');
}

// `caller` is NULL if it is not known or not wanted, here and below.
static void append_text(const Renderer *renderer, const TraceStyle *style, const Call *call,
                        const Caller *caller)
{
    GString *out = renderer->out;
    if (style->shows_times) {
        literal_append_fixed(out, call->start_ns / 1000, 6);
        g_string_append_c(out, ' ');
    }
    if (style->shows_threads)
        g_string_append_printf(out, "[process %u thread %u] ", call->process_label,
                               call->thread_label);
    for (unsigned i = 0; i < MIN(call->depth, DEEPEST_INDENT); i++)
        literal_append_text(out, "  ");
    literal_append_text(out, call->function->name);
    g_string_append_c(out, '(');
    render_arguments(renderer, call);
    g_string_append_c(out, ')');
    if (has_result(call)) {
        literal_append_text(out, " = ");
        render_parameter(renderer, call, function_result(call->function));
    }
    if (call->ending != CALL_RETURNED) {
        g_string_append_printf(out, " <%s>", ENDINGS[call->ending]);
    } else if (style->shows_times) {
        literal_append_text(out, " <");
        literal_append_fixed(out, call->duration_ns, 3);
        literal_append_text(out, " us>");
    }
    if (caller)
        append_caller(out, caller);
    g_string_append_c(out, '\n');
}

static void append_member(GString *out, const char *lead, uint64_t value, unsigned decimals)
{
    literal_append_text(out, lead);
    literal_append_fixed(out, value, decimals);
}

static void append_json(const Renderer *renderer, const Call *call, const Caller *caller)
{
    GString *out = renderer->out;
    literal_append_text(out, "{\"schema\": 1, \"function\": \"");
    literal_append_text(out, call->function->name);
    literal_append_text(out, "\", \"arguments\": {");
    render_arguments(renderer, call);
    g_string_append_c(out, '}');
    if (has_result(call)) {
        literal_append_text(out, ", \"result\": ");
        render_parameter(renderer, call, function_result(call->function));
    }
    literal_append_text(out, ", \"ending\": \"");
    literal_append_text(out, ENDINGS[call->ending]);
    append_member(out, "\", \"depth\": ", call->depth, 0);
    append_member(out, ", \"process\": ", call->process_label, 0);
    append_member(out, ", \"thread\": ", call->thread_label, 0);
    append_member(out, ", \"start_ns\": ", call->start_ns, 0);
    if (call->ending == CALL_RETURNED)
        append_member(out, ", \"duration_ns\": ", call->duration_ns, 0);
    append_json_caller(out, caller);
    literal_append_text(out, "}\n");
}

// A call that never ends is a "begin" event alone, which viewers draw as such.
static void append_event(const Renderer *renderer, const Call *call, const Caller *caller,
                         bool is_first)
{
    GString *out = renderer->out;
    bool is_open = call->ending == CALL_UNFINISHED;
    literal_append_text(out, is_first ? "\n{\"name\": \"" : ",\n{\"name\": \"");
    literal_append_text(out, call->function->name);
    literal_append_text(out, "\", \"cat\": \"call\", \"ph\": ");
    literal_append_text(out, is_open ? "\"B\"" : "\"X\"");
    append_member(out, ", \"ts\": ", call->start_ns, 3);
    if (!is_open)
        append_member(out, ", \"dur\": ", call->duration_ns, 3);
    append_member(out, ", \"pid\": ", (uint32_t)call->origin->pid, 0);
    append_member(out, ", \"tid\": ", (uint32_t)call->origin->tid, 0);
    literal_append_text(out, ", \"args\": {");
    size_t start = out->len;
    render_arguments(renderer, call);
    if (has_result(call) || call->ending != CALL_RETURNED)
        literal_append_text(out, out->len > start ? ", \"return\": " : "\"return\": ");
    if (has_result(call))
        render_parameter(renderer, call, function_result(call->function));
    else if (call->ending != CALL_RETURNED)
        g_string_append_printf(out, "\"<%s>\"", ENDINGS[call->ending]);
    bool is_empty = out->len == start;
    append_json_caller(out, caller);
    if (caller && is_empty)
        g_string_erase(out, start, strlen(", "));
    literal_append_text(out, "}}");
}

// The document's usual members follow the events, in place of their own opening brace.
static void append_timeline_end(GString *out, const Diagnostics *diagnostics)
{
    g_autoptr(json_t) document = json_document(diagnostics);
    g_autoptr(GString) members = g_string_new(NULL);
    json_append(members, document);
    g_string_append_printf(out, "\n], \"displayTimeUnit\": \"ns\",%s", members->str + 1);
}

static bool drain(GString *out, FILE *file)
{
    bool is_written = fwrite(out->str, 1, out->len, file) == out->len && fflush(file) == 0;
    g_string_truncate(out, 0);
    return is_written;
}

// Showing a secret is what makes it known.
static Secrets *learn_secrets(const CallRecording *recording)
{
    g_autoptr(Decoder) decoder = decoder_new_unfiltered(recording);
    g_autoptr(Handles) handles = handles_new();
    g_autoptr(GString) discarded = g_string_new("");
    Renderer renderer = {discarded, handles, .secrets = secrets_new()};
    for (const Call *call; (call = decoder_next(decoder)); g_string_truncate(discarded, 0)) {
        if (!call->function->plan.capture_count)
            continue;
        render_arguments(&renderer, call);
        if (has_result(call))
            render_parameter(&renderer, call, function_result(call->function));
    }
    return renderer.secrets;
}

bool trace_write(const CallRecording *recording, const TraceStyle *style,
                 const Diagnostics *diagnostics, FILE *file, const char *name, GError **error)
{
    g_autoptr(Decoder) decoder = decoder_new(recording);
    g_autoptr(Handles) handles = handles_new();
    g_autoptr(GString) out =
        g_string_new(style->format == TRACE_TIMELINE ? "{\"traceEvents\": [" : "");
    bool is_masked = recording->tracer->api->has_secrets && !style->shows_secrets;
    g_autoptr(Secrets) secrets = is_masked ? learn_secrets(recording) : NULL;
    g_autoptr(Callers) callers = style->shows_callers ? callers_new(recording) : NULL;
    Renderer renderer = {out, handles, style->format != TRACE_TEXT, secrets, style->shows_times};
    bool is_written = true, is_first = true;
    for (const Call *call; is_written && (call = decoder_next(decoder)); is_first = false) {
        const Caller *caller = callers ? callers_find(callers, call->site) : NULL;
        if (style->format == TRACE_TEXT)
            append_text(&renderer, style, call, caller);
        else if (style->format == TRACE_JSON)
            append_json(&renderer, call, caller);
        else
            append_event(&renderer, call, caller, is_first);
        is_written = out->len < CHUNK_SIZE || drain(out, file);
    }
    if (is_written && style->format == TRACE_TIMELINE)
        append_timeline_end(out, diagnostics);
    if (is_written && drain(out, file))
        return decoder_finish(decoder, error);
    if (errno == EINTR)
        return decoder_finish(decoder, error);
    return errno == EPIPE || fail_errno(error, "cannot write the trace to %s", name);
}
