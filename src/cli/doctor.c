// tare doctor
#include "base/error.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "cli/invocation.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "git/git.h"
#include "instrument/sampler/sampler.h"
#include "measure/machine.h"
#include "report/table.h"
#include "store/store.h"

#include <string.h>

typedef struct {
    const Project *project;
    Table *table;
    json_t *checks;
} Examination;

// Takes `detail`, which for a problem gives its cure. Returns `sound`.
static bool record(Examination *examination, const char *name, bool sound, char *detail)
{
    detail[strcspn(detail, "\n")] = '\0';
    json_array_append_new(examination->checks, json_pack("{s:s, s:b, s:o}", "name", name, "ok",
                                                         sound, "detail", json_text(detail)));
    table_add(examination->table, sound ? TONE_GOOD : TONE_BAD, sound ? "ok" : "no");
    table_add(examination->table, TONE_PLAIN, name);
    table_add_take(examination->table, TONE_PLAIN, detail);
    return sound;
}

// Measures `true` as `tare run` would, without storing anything.
static bool try_mode(Examination *examination, const char *name, Mode mode, Engine engine)
{
    enum { BUDGET_MS = 100 };
    g_autoptr(Config) config = config_for_command("true", (const char *[]){"true", NULL}, false);
    Spec *spec = config->specs->pdata[0];
    spec->modes = 1U << mode;
    spec->budget_ms = BUDGET_MS;
    g_autoptr(Selection) all = selection_new(config->specs, (const char *[]){NULL}, 1, 1, NULL);
    g_autoptr(GError) error = NULL;
    Plan plan = {config->specs,
                 all,
                 1,
                 1,
                 {engine},
                 .diagnostics = config->diagnostics,
                 .family_size = 1,
                 .show_progress = terminal_progress};
    g_autoptr(Record) measured = measure_commands(&plan, &(CommandSide){"true"}, 1, &error);
    if (!measured)
        return record(examination, name, false, g_strdup(error->message));

    Run *run = record_head(measured);
    const Benchmark *result = run_benchmark(run, "true");
    if (result->failure || result->metrics->len == 0)
        return record(examination, name, false,
                      !result->failure && diagnostics_count(run->diagnostics)
                          ? diagnostic_describe(diagnostics_get(run->diagnostics, 0))
                          : g_strconcat("`true` ", result->failure ?: "gave no result", NULL));
    const Metric *metric = result->metrics->pdata[0];
    g_autofree char *value = format_quantity(metric_value(metric), metric->unit);
    return record(examination, name, true,
                  g_strdup_printf("`true` has %s %s%s%s", metric->name, value,
                                  metric->conditions ? "; " : "", metric->conditions ?: ""));
}

static void check_sampler(Examination *examination)
{
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    bool available = sampler_available(diagnostics);
    record(examination, "sampling", available,
           available ? g_strdup("time regressions can be explained")
                     : diagnostic_describe(diagnostics_get(diagnostics, 0)));
}

static void check_tools(Examination *examination)
{
    char *version = git_ask(NULL, GIT_WORDS("version"), NULL);
    record(examination, "git", version, version ?: g_strdup("install git to compare revisions"));
    char *compiler = g_find_program_in_path("cc");
    record(examination, "tracing", compiler,
           compiler ?: g_strdup("install a C compiler for `tare trace` and the calls mode"));
}

static bool check_project(Examination *examination)
{
    const Project *project = examination->project;
    g_autoptr(GError) error = NULL;
    g_autoptr(Store) store = store_open(project->store, false, &error);
    record(examination, "store", store, g_strdup(store ? project->store : error->message));
    g_clear_error(&error);
    if (!project->config_path)
        return store != NULL;
    g_autoptr(Config) config = config_read(project->config_path, &error);
    return record(examination, "tare.yml", config,
                  config ? g_strdup_printf("%s is sound; entries: %u", project->config_path,
                                           config->specs->len)
                         : g_strdup(error->message)) &&
           store;
}

static void describe_machine(Examination *examination)
{
    g_autoptr(Run) run = run_new("tare");
    machine_describe(run);
    double load = 0;
    getloadavg(&load, 1);
    record(examination, "machine", true,
           g_strdup_printf("%s; %u cores, load %.1f; %s",
                           (char *)g_tree_lookup(run->environment, "cpu"), g_get_num_processors(),
                           load, (char *)g_tree_lookup(run->environment, "libc")));
}

static int doctor(const Arguments *arguments, GError **error)
{
    Style style;
    if (!output_plain_style(arguments, &style, error))
        return EXIT_UNABLE;
    g_autoptr(Project) project = project_find(arguments);
    g_autoptr(Table) table = table_new((const char *[]){"", "check", "detail", NULL});
    g_autoptr(json_t) checks = json_array();
    Examination examination = {project, table, checks};
    interrupt_catch();

    describe_machine(&examination);
    bool counts = try_mode(&examination, "native engine", MODE_INSTRUCTIONS, ENGINE_NATIVE);
    counts |= try_mode(&examination, "callgrind", MODE_INSTRUCTIONS, ENGINE_CALLGRIND);
    bool times = try_mode(&examination, "timing", MODE_TIME, ENGINE_AUTO);
    try_mode(&examination, "memory", MODE_MEMORY, ENGINE_AUTO);
    check_sampler(&examination);
    check_tools(&examination);
    bool ready = check_project(&examination) && counts && times;

    g_autoptr(GString) text = g_string_new(NULL);
    table_append(table, &style, "", text);
    int status = output_plain(arguments, &style, text, "checks", checks, NULL, error);
    return ready ? status : EXIT_UNABLE;
}

const Subcommand SUBCOMMAND_DOCTOR = {
    .name = "doctor",
    .summary = "test what works on this machine",
    .examples = "tare doctor    try each way of measuring, and say how to mend what fails\n",
    .usage = "",
    .details =
        "Exits with 2 if the default modes cannot work, or tare.yml or the store is unusable.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE,
    .run = doctor,
};
