#include "report/github.h"

#include "base/text.h"
#include "report/phrases.h"

#include <string.h>

// A step shows ten of each level, and cuts a message at 4,096 characters. Escapes count too.
enum { MOST_PER_LEVEL = 10, LONGEST_MESSAGE_BYTES = 4000, LONGEST_PROPERTY_BYTES = 250 };

typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTICE } Level;

typedef struct {
    GString *out;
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
        g_string_append_printf(out, ",line=%u,", MAX(place->line, 1));
    }
    append_property("title", title, LONGEST_PROPERTY_BYTES, out);
    g_autoptr(GString) lines = g_string_new(NULL);
    text_append_lines(lines, "", message);
    append_escaped(g_strchomp(lines->str), "%\n", LONGEST_MESSAGE_BYTES,
                   g_string_append(out, "::"));
    g_string_append_c(out, '\n');
}

static void append_function(const BenchmarkChange *change, const FunctionChange *function,
                            GString *message)
{
    g_autofree char *short_name = phrase_function_name(function->name);
    g_autofree char *name = text_printable(short_name);
    g_autofree char *delta = phrase_delta(function->delta, change->column);
    g_autofree char *path = phrase_path(function);
    g_string_append_printf(message, "\n%s in %s%s%s", delta, name, *path ? ", called from " : "",
                           path);
}

static char *describe_change(const BenchmarkChange *change)
{
    const MetricChange *deciding = change_deciding_metric(change);
    const FunctionChange *culprit = change_culprit(change);
    const FunctionChange *own = change_own_culprit(change);
    g_autofree char *name = text_printable(change->name);
    g_autofree char *summary = deciding ? phrase_metric_change(deciding) : g_strdup("");
    GString *message = g_string_new(NULL);
    g_string_printf(message, "%s: %s", name, summary);
    if (own)
        append_function(change, own, message);
    if (culprit && culprit != own)
        append_function(change, culprit, message);
    for (size_t i = 0; i < change->findings->len; i++)
        g_string_append_printf(message, "\n%s", (char *)change->findings->pdata[i]);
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

void github_append_comparison(const Comparison *comparison, GString *out)
{
    Annotator annotator = {out};
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) changes = comparison_worst_first(comparison);
    for (size_t i = 0; i < changes->len; i++) {
        const BenchmarkChange *change = changes->pdata[i];
        if (change->verdict == VERDICT_FAILED)
            annotate_failure(&annotator, told, change->name, phrase_failure(change));
        if (change->verdict != VERDICT_REGRESSED && change->verdict != VERDICT_IMPROVED)
            continue;
        Level level = change->verdict == VERDICT_IMPROVED ? LEVEL_NOTICE
                      : change->gates                     ? LEVEL_ERROR
                                                          : LEVEL_WARNING;
        g_autofree char *title =
            g_strconcat(change->name, " ", verdict_name(change->verdict), NULL);
        g_autofree char *message = describe_change(change);
        annotate(&annotator, level, title, message, change_own_culprit(change));
    }
    annotate_diagnostics(&annotator, comparison->diagnostics);
}

void github_append_run(const Run *run, GString *out)
{
    Annotator annotator = {out};
    g_autoptr(GHashTable) told = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        if (benchmark->status != STATUS_OK)
            annotate_failure(&annotator, told, benchmark->name, g_strdup(benchmark->failure));
    }
    annotate_diagnostics(&annotator, run->diagnostics);
}
