// tare diff
#include "base/error.h"
#include "base/units.h"
#include "cli/output.h"
#include "cli/source.h"
#include "compare/profile_runs.h"
#include "format/results/results.h"
#include "model/profile_edit.h"

static void skip_objects(Profile **profile, const char *const *globs)
{
    if (!*profile || !*globs)
        return;
    g_autoptr(Profile) whole = *profile;
    *profile = profile_skip_objects(whole, globs);
}

// A run stands for a profile if it holds just one.
static Profile *take_profile(Source *source, const char *word, GError **error)
{
    if (source->profile)
        return g_steal_pointer(&source->profile);
    const GPtrArray *benchmarks = source->run->benchmarks;
    const Profile *profile =
        benchmarks->len == 1 ? benchmark_first_profile(benchmarks->pdata[0]) : NULL;
    if (!profile)
        fail(error, TARE_ERROR_USAGE,
             "%s holds results and the other is a profile; give two of a "
             "kind, or pick one profiled benchmark with --filter",
             word);
    return profile ? profile_copy(profile) : NULL;
}

static Record *pair_profiles(const Arguments *arguments, Source *base, Source *head, GError **error)
{
    const char *const *words = arguments_operands(arguments);
    g_autoptr(Profile) before = take_profile(base, words[0], error);
    g_autoptr(Profile) after = before ? take_profile(head, words[1], error) : NULL;
    if (!after)
        return NULL;
    Record *record = profile_runs_take(g_steal_pointer(&before), g_steal_pointer(&after),
                                       arguments_value(arguments, "metric"), error);
    if (record) {
        record_base(record)->label = g_strdup(words[0]);
        record_head(record)->label = g_strdup(words[1]);
    }
    return record;
}

// A run of one command has no name but the command itself.
static Benchmark *lone_command(const Run *run)
{
    Benchmark *only = run->benchmarks->len == 1 ? run->benchmarks->pdata[0] : NULL;
    return only && g_strcmp0(only->name, run->label) == 0 ? only : NULL;
}

static Record *pair_runs(Source *base, Source *head)
{
    if (lone_command(base->run) && lone_command(head->run))
        run_rename(base->run, lone_command(base->run), lone_command(head->run)->name);
    results_pair(base->run, head->run);
    return record_new(g_steal_pointer(&base->run), g_steal_pointer(&head->run));
}

// A negative `threshold` leaves the recorded ones.
static void adjust(Run *run, double threshold, const char *const *skipped)
{
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        Benchmark *benchmark = run->benchmarks->pdata[i];
        for (size_t j = 0; j < benchmark->metrics->len && threshold >= 0; j++)
            ((Metric *)benchmark->metrics->pdata[j])->threshold = threshold;
        for (size_t slot = 0; slot < PROFILE_SLOTS; slot++) {
            if (slot % MODE_COUNT != MODE_SIZE)
                skip_objects(benchmark_profile_slot(benchmark, slot), skipped);
        }
    }
}

static int diff(const Arguments *arguments, GError **error)
{
    const char *const *words = arguments_operands(arguments);
    const char *threshold_text = arguments_value(arguments, "threshold");
    double threshold = -1;
    if (threshold_text && !parse_percentage(threshold_text, &threshold, error))
        return EXIT_UNABLE;
    g_autoptr(Source) base = source_load(arguments, words[0], error);
    g_autoptr(Source) head = base ? source_load(arguments, words[1], error) : NULL;
    if (!head)
        return EXIT_UNABLE;
    g_autoptr(Record) record = base->run && head->run ? pair_runs(base, head)
                                                      : pair_profiles(arguments, base, head, error);
    if (!record)
        return EXIT_UNABLE;
    adjust(record_base(record), threshold, arguments_values(arguments, "skip-object"));
    adjust(record_head(record), threshold, arguments_values(arguments, "skip-object"));
    diagnostics_merge(record_base(record)->diagnostics, base->diagnostics);
    diagnostics_merge(record_head(record)->diagnostics, head->diagnostics);
    return output_record(arguments, record, error);
}

const Subcommand SUBCOMMAND_DIFF = {
    .name = "diff",
    .summary = "compare two stored runs, result files or profiles, without measuring",
    .examples =
        "tare diff 12 15                 two stored runs, by number\n"
        "tare diff v1.2 main             the latest stored runs of two revisions\n"
        "tare diff old.json new.json     results of Google Benchmark, hyperfine and others\n"
        "tare diff a.pb.gz b.pb.gz       two profiles, function by function\n",
    .usage = "A B",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_THRESHOLD | FLAGS_PROFILE,
    .flags = (const Flag[]){OUTPUT_FLAG_LIMIT, OUTPUT_FLAG_ALL, OUTPUT_FLAG_RANK, {0}},
    .min_operands = 2,
    .max_operands = 2,
    .run = diff,
};
