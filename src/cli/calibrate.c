// tare calibrate
#include "base/error.h"
#include "base/files.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "config/edit.h"
#include "config/yaml.h"
#include "report/calibration.h"

#include <math.h>

// No interval fits within a threshold of zero, so each benchmark uses its whole budget.
static void plan_calibration(Invocation *invocation)
{
    invocation->plan.explains = false;
    g_ptr_array_set_size(invocation->config->variants, MIN(invocation->config->variants->len, 1));
    for (size_t i = 0; i < invocation->config->specs->len; i++) {
        Spec *spec = invocation->config->specs->pdata[i];
        spec->modes = 1U << MODE_TIME;
        spec->budget_is_set = true;
        spec_set_threshold(spec, "wall_time", 0);
        spec_set_threshold(spec, "cpu_time", 0);
    }
}

static Record *measure_twice(const Arguments *arguments, const Project *project, GError **error)
{
    const char *const *command = arguments_command(arguments);
    g_autofree char *line = *command ? command_line(command) : NULL;
    Config *config =
        line ? config_for_command(line, command, false) : project_config(project, NULL, error);
    g_autoptr(Invocation) invocation =
        config ? invocation_new(arguments, project, config, error) : NULL;
    if (!invocation)
        return NULL;
    plan_calibration(invocation);
    if (line)
        return measure_commands(&invocation->plan,
                                (CommandSide[]){{line, command}, {line, command}}, 2, error);
    const Revision work_tree = {NULL, "work tree"};
    return measure_revisions(&invocation->plan, invocation->workspace,
                             (Revision[]){work_tree, work_tree}, 2, error);
}

// Each entry's name to the largest threshold suggested for its benchmarks.
static GHashTable *thresholds_by_entry(const GArray *calibration)
{
    GHashTable *thresholds = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < calibration->len; i++) {
        NoiseFloor *floor = &g_array_index(calibration, NoiseFloor, i);
        char *entry = floor->benchmark->suite ?: floor->benchmark->name;
        const double *largest = g_hash_table_lookup(thresholds, entry);
        if (!isnan(floor->suggested) && (!largest || floor->suggested > *largest))
            g_hash_table_insert(thresholds, entry, &floor->suggested);
    }
    return thresholds;
}

static bool write_thresholds(const char *path, const GArray *calibration, GError **error)
{
    g_autoptr(GHashTable) thresholds = thresholds_by_entry(calibration);
    if (g_hash_table_size(thresholds) == 0) {
        terminal_say("no threshold could be suggested, so %s is unchanged", path);
        return true;
    }
    g_autoptr(GBytes) before = file_read(path, YAML_LARGEST_BYTES, error);
    g_autoptr(GBytes) after =
        before ? config_set_time_thresholds(before, path, thresholds, error) : NULL;
    if (!after || !file_write(path, g_bytes_get_data(after, NULL), g_bytes_get_size(after), error))
        return false;
    terminal_say("wrote the suggested thresholds to %s", path);
    return true;
}

static bool check_flags(const Arguments *arguments, const Style *style, GError **error)
{
    if (style->markup == STYLE_HTML)
        return fail(error, TARE_ERROR_USAGE, "calibrate has no html format; use text or markdown");
    if (arguments_has(arguments, "write") && *arguments_command(arguments))
        return fail(error, TARE_ERROR_USAGE,
                    "--write is for the benchmarks in tare.yml; leave out the command");
    if (g_strcmp0(arguments_value(arguments, "mode") ?: "time", "time") != 0)
        return fail(error, TARE_ERROR_USAGE, "only time needs calibrating; leave out --mode");
    return true;
}

static int calibrate(const Arguments *arguments, GError **error)
{
    Style style;
    if (!output_style(arguments, &style, error) || !check_flags(arguments, &style, error))
        return EXIT_UNABLE;
    g_autoptr(Project) project = project_find(arguments);
    g_autoptr(Record) record = measure_twice(arguments, project, error);
    if (!record)
        return EXIT_UNABLE;

    g_autoptr(GArray) calibration = calibration_new(record_base(record), record_head(record));
    const Diagnostics *diagnostics = record_head(record)->diagnostics;
    g_autoptr(GString) report = style.markup == STYLE_JSON
                                    ? output_json_take(calibration_json(calibration, diagnostics))
                                    : calibration_text(calibration, &style);
    if (!output_write(arguments, &style, report, report, diagnostics, error) ||
        (arguments_has(arguments, "write") &&
         !write_thresholds(project->config_path, calibration, error)))
        return EXIT_UNABLE;
    for (size_t i = 0; i < calibration->len; i++) {
        if (g_array_index(calibration, NoiseFloor, i).benchmark->status != STATUS_OK)
            return EXIT_BENCHMARK_FAILED;
    }
    return EXIT_DONE;
}

const Subcommand SUBCOMMAND_CALIBRATE = {
    .name = "calibrate",
    .summary = "find this machine's noise for each benchmark, and thresholds to match",
    .examples =
        "tare calibrate                 each benchmark's noise, and the change it can show\n"
        "tare calibrate --budget 20s    what a larger budget would buy\n"
        "tare calibrate --write         also put matching thresholds into tare.yml\n"
        "tare calibrate -- ./parse x    one command; needs no tare.yml\n",
    .usage = "[-- COMMAND...]",
    .details =
        "Times the work tree against itself, with each benchmark's whole budget, and stores\n"
        "nothing. Run it on the kind of machine that will run the comparisons.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_MEASURE,
    .flags = (const Flag[]){{"write", NULL, "write the suggested thresholds into tare.yml"}, {0}},
    .takes_command = true,
    .run = calibrate,
};
