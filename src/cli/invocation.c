#include "cli/invocation.h"

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "store/saved.h"

#include <string.h>

Config *config_for_command(const char *name, const char *const *argv, bool is_suite)
{
    Spec *spec = spec_new();
    spec->name = g_strdup(name);
    g_strfreev(spec->argv);
    spec->argv = g_strdupv((char **)argv);
    spec->is_suite = is_suite;
    Config *config = config_new();
    g_ptr_array_add(config->specs, spec);
    return config;
}

static bool blame(const char *flag, GError **error)
{
    g_prefix_error(error, "--%s: ", flag);
    return false;
}

static bool apply_threshold(const char *text, Spec *spec, GError **error)
{
    double fraction = 0;
    if (!parse_percentage(text, &fraction, error))
        return blame("threshold", error);
    g_hash_table_remove_all(spec->thresholds);
    for (size_t mode = 0; mode < MODE_COUNT; mode++)
        spec_set_threshold(spec, mode_name(mode), fraction);
    return true;
}

static bool apply_flags(const Arguments *arguments, Spec *spec, GError **error)
{
    const char *text = NULL;
    g_autofree char *modes = g_strjoinv(",", (char **)arguments_values(arguments, "mode"));
    if (arguments_has(arguments, "mode") && !mode_set_parse(modes, &spec->modes, error))
        return blame("mode", error);
    if ((text = arguments_value(arguments, "budget")) &&
        !parse_duration(text, &spec->budget_ms, error))
        return blame("budget", error);
    spec->budget_is_set |= text != NULL;
    if ((text = arguments_value(arguments, "timeout")) &&
        !parse_duration(text, &spec->timeout_ms, error))
        return blame("timeout", error);
    if ((text = arguments_value(arguments, "pairing")) &&
        !pairing_parse(text, &spec->pairing, error))
        return blame("pairing", error);
    if ((text = arguments_value(arguments, "threshold")) && !apply_threshold(text, spec, error))
        return false;
    for (const char *const *variable = arguments_values(arguments, "env"); *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        if (!parts[0] || !*parts[0])
            return fail(error, TARE_ERROR_USAGE, "--env takes NAME or NAME=VALUE");
        spec_setenv(spec, parts[0], parts[1]);
    }
    strv_extend(&spec->skip_objects, arguments_values(arguments, "skip-object"));
    strv_extend(&spec->skip_values, arguments_values(arguments, "skip-value"));
    strv_extend(&spec->headers, arguments_values(arguments, "header"));
    strv_extend(&spec->mappings, arguments_values(arguments, "mapping"));
    if (arguments_has(arguments, "header") && !arguments_has(arguments, "mode"))
        spec->modes |= 1U << MODE_CALLS;
    return true;
}

static bool parse_shard(Invocation *invocation, GError **error)
{
    const char *text = arguments_value(invocation->arguments, "shard") ?: "1/1";
    g_auto(GStrv) parts = g_strsplit(text, "/", 2);
    guint64 index = 0;
    guint64 count = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return fail(error, TARE_ERROR_USAGE,
                    "--shard: '%s' is not I/N, such as 2/4, with I from 1 "
                    "to N and N at most %d",
                    text, MOST_SHARDS);
    invocation->shard = index;
    invocation->shard_count = count;
    return true;
}

static bool select_benchmarks(Invocation *invocation, GError **error)
{
    const char *path = arguments_value(invocation->arguments, "balance");
    g_autoptr(Record) earlier = NULL;
    if (!parse_shard(invocation, error) || (path && !(earlier = saved_read(path, error))))
        return false;
    invocation->selection = selection_new(
        invocation->config->specs, arguments_values(invocation->arguments, "filter"),
        invocation->shard, invocation->shard_count, earlier ? record_head(earlier) : NULL);
    return selection_entry_count(invocation->selection) > 0 ||
           fail(error, TARE_ERROR_USAGE, "no benchmark matches --filter; `tare list` names them");
}

static bool check_destinations(const Arguments *arguments, GError **error)
{
    Style style;
    const char *save = arguments_value(arguments, "save");
    const char *profile = arguments_value(arguments, "profile");
    int on_stdout = g_str_equal(arguments_value(arguments, "output") ?: "-", "-") +
                    g_str_equal(save ?: "", "-") + g_str_equal(profile ?: "", "-");
    if (on_stdout > 1)
        return fail(error, TARE_ERROR_USAGE,
                    "only one thing can go to standard output; send the "
                    "report elsewhere with -o FILE");
    return output_style(arguments, &style, error) && output_check_writable(save, error) &&
           output_check_writable(profile, error);
}

Invocation *invocation_new(const Arguments *arguments, const Project *project, Config *config,
                           GError **error)
{
    static const char *const ENGINES[] = {"auto", "native", "callgrind", NULL};
    g_autoptr(Invocation) invocation = g_new0(Invocation, 1);
    *invocation = (Invocation){arguments, project, config};
    int engine =
        text_choose(arguments_value(arguments, "engine") ?: "auto", "engine", ENGINES, error);
    if (engine < 0 || !check_destinations(arguments, error))
        return NULL;
    for (size_t i = 0; i < config->specs->len; i++) {
        if (!apply_flags(arguments, config->specs->pdata[i], error))
            return NULL;
    }
    if (!select_benchmarks(invocation, error))
        return NULL;

    invocation->cache_directory = g_build_filename(project->store, "cache", NULL);
    invocation->plan = (Plan){.specs = config->specs,
                              .selection = invocation->selection,
                              .engine = engine,
                              .cpu_profile = arguments_value(arguments, "cpu-profile"),
                              .wants_profile = arguments_has(arguments, "profile"),
                              .explains = true,
                              .cache_directory = invocation->cache_directory,
                              .show_progress = terminal_progress};
    invocation->workspace =
        workspace_new(project->root, project->home, project->store, config, terminal_progress);
    interrupt_catch();
    return g_steal_pointer(&invocation);
}

void invocation_narrow(Invocation *invocation, const Benchmark *benchmark, Mode mode)
{
    GPtrArray *specs = invocation->config->specs;
    Spec *spec = g_ptr_array_steal_index(specs, benchmark->position);
    spec->modes = 1U << mode;
    g_ptr_array_set_size(specs, 0);
    g_ptr_array_add(specs, spec);
    selection_free(invocation->selection);
    invocation->selection =
        selection_new(specs, (const char *[]){benchmark->name, NULL}, 1, 1, NULL);
    invocation->plan.selection = invocation->selection;
}

void invocation_free(Invocation *invocation)
{
    if (!invocation)
        return;
    workspace_free(invocation->workspace);
    config_free(invocation->config);
    selection_free(invocation->selection);
    g_free(invocation->cache_directory);
    g_free(invocation);
}
