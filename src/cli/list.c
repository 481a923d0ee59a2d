// tare list
#include "cli/invocation.h"
#include "cli/output.h"
#include "report/table.h"

static int list(const Arguments *arguments, GError **error)
{
    Style style;
    g_autoptr(Project) project = project_find(arguments);
    Config *config =
        output_plain_style(arguments, &style, error) ? project_config(project, NULL, error) : NULL;
    g_autoptr(Invocation) invocation =
        config ? invocation_new(arguments, project, config, error) : NULL;
    g_autoptr(GPtrArray) names =
        invocation
            ? measure_names(&invocation->plan, invocation->workspace, config->diagnostics, error)
            : NULL;
    if (!names)
        return EXIT_UNABLE;

    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) benchmarks = json_array();
    for (size_t i = 0; i < names->len; i++) {
        style_append(&style, TONE_PLAIN, names->pdata[i], text);
        g_string_append_c(text, '\n');
        json_array_append_new(benchmarks, json_pack("{s:o}", "name", json_text(names->pdata[i])));
    }
    return output_plain(arguments, &style, text, "benchmarks", benchmarks, config->diagnostics,
                        error);
}

const Subcommand SUBCOMMAND_LIST = {
    .name = "list",
    .summary = "name the benchmarks",
    .examples = "tare list                      all of them, which also checks tare.yml\n"
                "tare list --filter 'sort/*'    those that a filter selects\n"
                "tare list --shard 2/4          those that one shard measures\n",
    .usage = "",
    .details = "If there is a suite, the work tree is built so that it can be asked. One that\n"
               "names no benchmark is a failure.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT,
    .flags = (const Flag[]){{"shard", "I/N", "only the Ith of N parts"},
                            {"balance", "FILE", "with the shards evened out by this saved file"},
                            {0}},
    .run = list,
};
