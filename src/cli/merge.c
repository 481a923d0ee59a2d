// tare merge
#include "cli/output.h"
#include "cli/project.h"
#include "store/saved.h"

static int merge(const Arguments *arguments, GError **error)
{
    Style style;
    if (!output_style(arguments, &style, error))
        return EXIT_UNABLE;
    const char *const *paths = arguments_operands(arguments);
    g_autoptr(GPtrArray) shards = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    for (const char *const *path = paths; *path; path++) {
        Record *shard = saved_read(*path, error);
        if (!shard)
            return EXIT_UNABLE;
        g_ptr_array_add(shards, shard);
    }
    g_autoptr(Record) record = record_merge((Record **)shards->pdata, paths, shards->len, error);
    g_autoptr(Project) project = project_find(arguments);
    return record ? project_conclude(project, arguments, record, error) : EXIT_UNABLE;
}

const Subcommand SUBCOMMAND_MERGE = {
    .name = "merge",
    .summary = "give one verdict and report for saved shards, and store it",
    .examples = "tare compare main --shard 1/2 --save 1.tare    on one machine\n"
                "tare compare main --shard 2/2 --save 2.tare    on another\n"
                "tare merge 1.tare 2.tare --format markdown     one report\n",
    .usage = "FILE...",
    .details = "A missing or repeated shard, or one from other commits, is exit status 2.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE,
    .flags = (const Flag[]){{"save", "FILE", "write the merged record, profiles included"},
                            OUTPUT_FLAG_RANK,
                            OUTPUT_FLAG_LIMIT,
                            OUTPUT_FLAG_ALL,
                            {0}},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = merge,
};
