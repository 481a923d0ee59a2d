#include "cli/invocation.h"

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/masking.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "measure/stored.h"
#include "store/saved.h"
#include "store/store.h"

#include <string.h>

Config *config_for_command(const char *name, const char *const *argv, bool is_suite)
{
    Spec *spec = spec_new();
    spec->name = mask_named_secrets(name);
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
    if (arguments_has(arguments, "mode"))
        spec_keep_gates_in_modes(spec);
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
    invocation->plan.shard = index;
    invocation->plan.shard_count = count;
    return true;
}

static bool select_benchmarks(Invocation *invocation, GError **error)
{
    const char *path = arguments_value(invocation->arguments, "balance");
    g_autoptr(Record) earlier = NULL;
    if (!parse_shard(invocation, error) || (path && !(earlier = saved_read(path, error))))
        return false;
    invocation->selection =
        selection_new(invocation->config->specs, arguments_values(invocation->arguments, "filter"),
                      invocation->plan.shard, invocation->plan.shard_count,
                      earlier ? record_head(earlier) : NULL);
    return true;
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

static bool select_variants(const Arguments *arguments, GPtrArray *variants, GError **error)
{
    const char *const *wanted = arguments_values(arguments, "variant");
    const char *names[MOST_SIDES + 1] = {NULL};
    for (size_t i = 0; i < variants->len; i++)
        names[i] = ((const Variant *)variants->pdata[i])->name;
    if (*wanted && variants->len == 0)
        return fail(error, TARE_ERROR_USAGE, "--variant: tare.yml has no `variants`");
    for (const char *const *name = wanted; *name; name++) {
        if (text_choose(*name, "variant", names, error) < 0)
            return blame("variant", error);
    }
    for (size_t i = variants->len; *wanted && i-- > 0;) {
        if (!g_strv_contains(wanted, names[i]))
            g_ptr_array_remove_index(variants, i);
    }
    return true;
}

// Relative to tare.yml.
static GStrv overlay_paths(const Arguments *arguments, const Project *project, GError **error)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    for (const char *const *given = arguments_values(arguments, "with"); *given; given++) {
        g_autofree char *path = g_canonicalize_filename(*given, NULL);
        const char *below = path_below(project->home, path);
        if (!below || !*below || !g_file_test(path, G_FILE_TEST_EXISTS)) {
            fail(error, TARE_ERROR_USAGE,
                 "--with: %s is not a file or folder beside or below tare.yml; name the new "
                 "benchmark's sources",
                 *given);
            return NULL;
        }
        g_strv_builder_add(paths, below);
    }
    return g_strv_builder_end(paths);
}

// A store that cannot be used is better found before the measuring than after.
static bool open_store(Invocation *invocation, GError **error)
{
    const char *directory = invocation->project->store;
    g_autoptr(Store) store = store_open(directory, true, error);
    invocation->cache_directory = g_build_filename(directory, "cache", NULL);
    invocation->secret_path = store ? store_secret_path(directory, error) : NULL;
    return invocation->secret_path != NULL;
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
    if (!select_benchmarks(invocation, error) ||
        !select_variants(arguments, config->variants, error) ||
        !(invocation->overlay = overlay_paths(arguments, project, error)) ||
        !open_store(invocation, error))
        return NULL;

    Plan *plan = &invocation->plan;
    *plan = (Plan){config->specs,
                   invocation->selection,
                   plan->shard,
                   plan->shard_count,
                   .settings = {engine, arguments_value(arguments, "cpu-profile"),
                                invocation->cache_directory, invocation->secret_path},
                   .repository = project->root,
                   .diagnostics = config->diagnostics,
                   .variants = config->variants,
                   .overlay = (const char **)invocation->overlay,
                   .family_size = selection_entry_count(invocation->selection),
                   .wants_profile = arguments_has(arguments, "profile"),
                   .explains = true,
                   .show_progress = terminal_progress};
    plan->definition = invocation->definition = stored_definition(plan, project->home);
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
    spec_keep_gates_in_modes(spec);
    // A variant's name follows the benchmark's own.
    const char *end = invocation->config->variants->len ? g_strrstr(benchmark->name, " [") : NULL;
    g_autofree char *name =
        g_strndup(benchmark->name, end ? (size_t)(end - benchmark->name) : strlen(benchmark->name));
    g_ptr_array_set_size(specs, 0);
    g_ptr_array_add(specs, spec);
    selection_free(invocation->selection);
    invocation->selection = selection_new(specs, (const char *[]){name, NULL}, 1, 1, NULL);
    invocation->plan.selection = invocation->selection;
    invocation->plan.family_size = 1;
}

void invocation_free(Invocation *invocation)
{
    if (!invocation)
        return;
    workspace_free(invocation->workspace);
    config_free(invocation->config);
    selection_free(invocation->selection);
    g_free(invocation->cache_directory);
    g_free(invocation->secret_path);
    g_free(invocation->definition);
    g_strfreev(invocation->overlay);
    g_free(invocation);
}
