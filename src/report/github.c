#include "report/github.h"

#include "base/text.h"
#include "compare/gate.h"
#include "report/phrases.h"

#include <string.h>

// A step shows ten of each level, and cuts a message at 4,096 characters. Escapes count too.
enum { MOST_PER_LEVEL = 10, LONGEST_MESSAGE_BYTES = 4000, LONGEST_PROPERTY_BYTES = 250 };

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE } Level;

typedef struct {
    GString *out;
    Renumbering renumber;
    size_t used[LEVEL_NOTICE + 1];
} Annotator;

// Cuts between characters, never inside an escape.
static void append_escaped(const char *text, const char *special, size_t most_bytes, GString *out)
{
    size_t start = out->len;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        if (out->len - start >= most_bytes) {
            g_string_append(out, "...");
            return;
        }
        if (strchr(special, *at))
            g_string_append_printf(out, "%%%02X", *at);
        else
            g_string_append_len(out, at, g_utf8_next_char(at) - at);
    }
}

static void append_property(const char *name, const char *value, size_t most_bytes, GString *out)
{
    g_autofree char *printable = text_printable(value);
    g_string_append_printf(out, "%s=", name);
    append_escaped(printable, "%:,", most_bytes, out);
}

// `message` may have several lines. `place` may be NULL.
static void annotate(Annotator *annotator, Level level, const char *title, const char *message,
                     const FunctionChange *place)
{
    if (annotator->used[level]++ >= MOST_PER_LEVEL)
        return;
    GString *out = annotator->out;
    g_string_append_printf(out, "::%s ", (const char *[]){"error", "warning", "notice"}[level]);
    if (place) {
        append_property("file", place->file, LONGEST_MESSAGE_BYTES, out);
        g_string_append_printf(out, ",line=%u,",
                               MAX(annotator->renumber(place->file, place->line), 1));
    }
    append_property("title", title, LONGEST_PROPERTY_BYTES, out);
    g_autoptr(GString) lines = g_string_new(NULL);
    text_append_lines(lines, "", message);
    append_escaped(g_strchomp(lines->str), "%\n", LONGEST_MESSAGE_BYTES,
                   g_string_append(out, "::"));
    g_string_append_c(out, '\n');
}

// A function of the repository's own, since an annotation elsewhere is shown nowhere.
static const FunctionChange *find_place(const Section *section)
{
    const GPtrArray *functions = section->change->functions;
    for (size_t i = 0; i < functions->len; i++) {
        const FunctionChange *function = functions->pdata[i];
        // A build may put the program anywhere, but a library elsewhere has sources of its own.
        bool is_foreign = function->is_runtime || (function->module && *function->module == '/' &&
                                                   strstr(function->module, ".so"));
        bool is_ours = function->file && !strchr("/.", function->file[0]) && !is_foreign;
        if (is_ours && function->blame &&
            (function->blame < 0) == (section->change->verdict == VERDICT_IMPROVED))
            return function;
    }
    return NULL;
}

static void append_function(const BenchmarkChange *change, const FunctionChange *function,
                            GString *message)
{
    g_autofree char *short_name = phrase_function_name(function->name);
    g_autofree char *name = text_printable(short_name);
    g_autofree char *delta = phrase_delta(function->blame, change->column);
    g_autofree char *path = explanation_path(function);
    g_string_append_printf(message, "\n%s in %s%s%s", delta, name, *path ? ", called from " : "",
                           path);
}

static void append_sentences(const GPtrArray *sentences, GString *message)
{
    for (size_t i = 0; i < sentences->len; i++)
        g_string_append_printf(message, "\n%s", (char *)sentences->pdata[i]);
}

static char *describe_section(const Section *section, const FunctionChange *place)
{
    const BenchmarkChange *change = section->change;
    const FunctionChange *culprit = section->explanation ? section->explanation->culprit : NULL;
    g_autofree char *name = text_printable(change->name);
    g_autofree char *summary =
        change->ground ? phrase_metric_change(change->ground) : g_strdup(section->heading);
    GString *message = g_string_new(NULL);
    g_string_printf(message, "%s: %s", name, summary);
    if (place)
        append_function(change, place, message);
    if (culprit && culprit != place)
        append_function(change, culprit, message);
    append_sentences(section->sentences, message);
    if (section->explanation)
        append_sentences(section->explanation->sentences, message);
    return g_string_free(message, false);
}

static void annotate_diagnostics(Annotator *annotator, const Diagnostics *diagnostics)
{
    for (size_t i = 0; i < diagnostics_count(diagnostics); i++) {
        const Diagnostic *diagnostic = diagnostics_get(diagnostics, i);
        g_autofree char *message = diagnostic_describe_counted(diagnostic);
        annotate(annotator, LEVEL_WARNING, diagnostic->code, message, NULL);
    }
}

// One failed build fails every benchmark in the same words.
static void annotate_failure(Annotator *annotator, GHashTable *told, const char *name,
                             char *failure)
{
    g_autofree char *title = g_strconcat(name, " failed", NULL);
    if (g_hash_table_add(told, failure))
        annotate(annotator, LEVEL_ERROR, title, failure, NULL);
}

static void annotate_section(Annotator *annotator, GHashTable *told, const Section *section,
                             const char *side)
{
    const BenchmarkChange *change = section->change;
    g_autofree char *name = g_strconcat(change->name, side ? " in " : NULL, side, NULL);
    if (section->failure) {
        annotate_failure(annotator, told, name, g_strdup(section->failure));
        return;
    }
    bool is_error = change->verdict == VERDICT_FAILED ||
                    (change->verdict == VERDICT_REGRESSED && change->gates);
    if (!is_error && !verdict_is_change(change->verdict) && !change->headline &&
        !change->output_differs)
        return;
    bool is_fine = change->verdict == VERDICT_IMPROVED || change->verdict == VERDICT_UNCHANGED;
    const FunctionChange *place = verdict_is_change(change->verdict) ? find_place(section) : NULL;
    g_autofree char *title = g_strconcat(name, " ", section->heading, NULL);
    g_autofree char *message = describe_section(section, place);
    annotate(annotator,
             is_error  ? LEVEL_ERROR
             : is_fine ? LEVEL_NOTICE
                       : LEVEL_WARNING,
             title, message, place);
}

void github_append_view(const View *view, Renumbering renumber, GString *out)
{
    Annotator annotator = {out, renumber};
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t side = 0; side < view->comparisons->len; side++) {
        const ComparisonView *one = view->comparisons->pdata[side];
        for (size_t i = 0; i < one->worst_first->len; i++)
            annotate_section(&annotator, told, one->worst_first->pdata[i],
                             view->comparisons->len > 1 ? one->head_title : NULL);
    }
    annotate_diagnostics(&annotator, view->diagnostics);
}

void github_append_run(const Run *run, GString *out)
{
    Annotator annotator = {out};
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        if (benchmark->status != STATUS_OK)
            annotate_failure(&annotator, told, benchmark->name,
                             phrase_without_colour(benchmark->failure));
        g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
        if (!gate_check_limits(benchmark, sentences))
            continue;
        g_autofree char *title = g_strconcat(benchmark->name, " is over its limit", NULL);
        g_autoptr(GString) message = g_string_new(NULL);
        append_sentences(sentences, message);
        annotate(&annotator, benchmark->gate ? LEVEL_ERROR : LEVEL_WARNING, title, message->str + 1,
                 NULL);
    }
    annotate_diagnostics(&annotator, run->diagnostics);
}
