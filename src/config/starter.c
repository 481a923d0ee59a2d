#include "config/starter.h"

#include "base/json.h"

#include <glib.h>

extern const char WORKFLOW_TEMPLATE[], PIPELINE_TEMPLATE[];

static const char NO_BENCHMARKS[] =
    "benchmarks: []\n"
    "# Replace the line above with your own, such as:\n"
    "# benchmarks:\n"
    "#   - name: parse              # a command that runs for 10 ms to a few seconds\n"
    "#     run: ./parse big.json\n"
    "#   - suite: ./bench           # a program that names its own benchmarks\n";

// A JSON string is also a YAML one.
static void append_quoted(GString *out, const char *text)
{
    g_autoptr(json_t) string = json_text(text);
    json_append_exact(out, string);
}

// Bare where YAML would read it as that very text, and a line end.
static void append_scalar(GString *out, const char *text)
{
    bool is_plain = g_regex_match_simple("^(?!(?i:null)$)[\\w.(/](?:(?!: | #)[ -~])*(?<![: ])\\z",
                                         text, G_REGEX_RAW, 0);
    if (is_plain)
        g_string_append(out, text);
    else
        append_quoted(out, text);
    g_string_append_c(out, '\n');
}

static void append_key(GString *out, const char *lead, const char *key, const char *value)
{
    g_string_append_printf(out, "%s%s: ", lead, key);
    append_scalar(out, value);
}

static void append_build(GString *out, const GPtrArray *lines)
{
    if (lines->len == 0)
        return;
    g_string_append(
        out, "# Run in a copy of each side. It should optimise, and keep debug information.\n"
             "build:\n");
    for (size_t i = 0; i < lines->len; i++) {
        g_string_append(out, "  - ");
        append_scalar(out, lines->pdata[i]);
    }
    g_string_append_c(out, '\n');
}

static void append_env(GString *out, const char *indent, const GPtrArray *env)
{
    if (env->len > 0)
        g_string_append_printf(out, "%senv:\n", indent);
    for (size_t i = 0; i < env->len; i++) {
        g_auto(GStrv) parts = g_strsplit(env->pdata[i], "=", 2);
        g_string_append_printf(out, "%s  %s: ", indent, parts[0]);
        append_quoted(out, parts[1]);
        g_string_append_c(out, '\n');
    }
}

static bool share_one_env(const GPtrArray *entries)
{
    const GPtrArray *first = ((Entry *)entries->pdata[0])->env;
    for (size_t i = 1; i < entries->len; i++) {
        const GPtrArray *env = ((Entry *)entries->pdata[i])->env;
        for (size_t j = 0; j < MAX(env->len, first->len); j++) {
            if (env->len != first->len || !g_str_equal(env->pdata[j], first->pdata[j]))
                return false;
        }
    }
    return first->len > 0;
}

static void append_entries(GString *out, const GPtrArray *entries, bool with_env)
{
    for (size_t i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        append_key(out, "  - ", "name", entry->name);
        append_key(out, "    ", entry->harness ? "suite" : "run", entry->command);
        if (entry->directory)
            append_key(out, "    ", "directory", entry->directory);
        if (with_env)
            append_env(out, "    ", entry->env);
    }
}

static void append_benchmarks(GString *out, const GPtrArray *entries)
{
    bool is_env_shared = share_one_env(entries);
    if (is_env_shared) {
        append_env(out, "", ((Entry *)entries->pdata[0])->env);
        g_string_append_c(out, '\n');
    }
    g_string_append(out, "benchmarks:\n");
    append_entries(out, entries, !is_env_shared);
}

char *starter_extend(const char *config, const Detection *detection)
{
    GString *out = g_string_new(config);
    append_entries(out, detection->entries, true);
    if (detection->entries->len > 0 && detection->build->len > 0)
        append_build(g_string_append_c(out, '\n'), detection->build);
    return g_string_free(out, false);
}

char *starter_config(const Detection *detection)
{
    GString *out = g_string_new(NULL);
    append_build(out, detection->build);
    if (detection->entries->len > 0)
        append_benchmarks(out, detection->entries);
    else
        g_string_append(out, NO_BENCHMARKS);
    g_string_append(out, "\n# The smallest changes that count as regressions.\n"
                         "# thresholds: {instructions: 1%, time: 3%, memory: 5%}\n");
    return g_string_free(out, false);
}

static gboolean fill_one(const GMatchInfo *match, GString *out, void *data)
{
    const CiSettings *settings = data;
    g_autofree char *name = g_match_info_fetch(match, 1);
    if (g_str_equal(name, "DIRECTORY"))
        append_quoted(out, *settings->subdirectory ? settings->subdirectory : ".");
    else
        append_quoted(out, g_str_equal(name, "BRANCH") ? settings->branch : settings->source);
    return false;
}

static char *fill(const char *template, const CiSettings *settings)
{
    g_autoptr(GRegex) placeholders =
        g_regex_new("\\b(SOURCE|BRANCH|DIRECTORY)_HERE\\b", 0, 0, NULL);
    return g_regex_replace_eval(placeholders, template, -1, 0, 0, fill_one, (void *)settings, NULL);
}

char *starter_workflow(const CiSettings *settings)
{
    return fill(WORKFLOW_TEMPLATE, settings);
}

char *starter_pipeline(const CiSettings *settings)
{
    return fill(PIPELINE_TEMPLATE, settings);
}
