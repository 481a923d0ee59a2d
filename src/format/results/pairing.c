// What only two files together can tell: which names stand for one benchmark, and whether a
// benchmark broke.
#include "format/results/readers.h"
#include "format/results/results.h"

// Go ends a name in "-N" for N processors, unless N is 1. A sub-benchmark's own name may end like
// that too, so it counts only if every name in the run has it. Returns "" if they do not.
static char *find_processor_suffix(const Run *run)
{
    const char *first = run->benchmarks->len ? ((Benchmark *)run->benchmarks->pdata[0])->name : "";
    const char *suffix = strrchr(first, '-');
    bool is_shared = suffix && g_ascii_string_to_unsigned(suffix + 1, 10, 2, G_MAXINT, NULL, NULL);
    for (size_t i = 0; is_shared && i < run->benchmarks->len; i++)
        is_shared = g_str_has_suffix(((Benchmark *)run->benchmarks->pdata[i])->name, suffix);
    return g_strdup(is_shared ? suffix : "");
}

// Without the suffix, and without the package that it has if there are namesakes.
static char *go_bare_name(const Benchmark *benchmark, const char *suffix, const char **package)
{
    const char *conditions =
        benchmark->metrics->len ? ((Metric *)benchmark->metrics->pdata[0])->conditions : NULL;
    *package = conditions && g_str_has_prefix(conditions, GO_PACKAGE)
                   ? conditions + strlen(GO_PACKAGE)
                   : "";
    g_autofree char *name = g_strndup(benchmark->name, strlen(benchmark->name) - strlen(suffix));
    g_autofree char *prefix = g_strconcat(*package, ".", NULL);
    return g_strdup(name + (g_str_has_prefix(name, prefix) ? strlen(prefix) : 0));
}

static char *go_identity(const Benchmark *benchmark, const char *suffix)
{
    const char *package = NULL;
    g_autofree char *name = go_bare_name(benchmark, suffix, &package);
    return g_strconcat(package, " ", name, NULL);
}

// Times under unlike numbers of processors are incomparable; allocations are not.
static void record_processors(Run *run, const char *suffix)
{
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        for (size_t j = 0; j < benchmark->metrics->len; j++) {
            Metric *metric = benchmark->metrics->pdata[j];
            if (metric->mode != MODE_TIME)
                continue;
            g_autofree char *earlier = metric->conditions;
            metric->conditions = g_strdup_printf("%s%sGOMAXPROCS %s", earlier ?: "",
                                                 earlier ? ", " : "", *suffix ? suffix + 1 : "1");
        }
    }
}

static void pair_go_names(Run *base, Run *head)
{
    g_autofree char *base_suffix = find_processor_suffix(base);
    g_autofree char *head_suffix = find_processor_suffix(head);
    g_autoptr(GHashTable) unpaired = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool has_common_name = false, renamed = false;
    for (size_t i = 0; i < head->benchmarks->len; i++) {
        const Benchmark *benchmark = head->benchmarks->pdata[i];
        if (run_find(base, benchmark->name))
            has_common_name = true;
        else
            g_hash_table_insert(unpaired, go_identity(benchmark, head_suffix), benchmark->name);
    }
    // With `-cpu 1,4` on one side, those that have a partner are the ones to compare.
    bool processors_differ = !g_str_equal(base_suffix, head_suffix);
    if (processors_differ && has_common_name)
        return;
    for (size_t i = 0; i < base->benchmarks->len; i++) {
        Benchmark *benchmark = base->benchmarks->pdata[i];
        g_autofree char *identity = go_identity(benchmark, base_suffix);
        const char *partner = g_hash_table_lookup(unpaired, identity);
        renamed |= partner && run_rename(base, benchmark, partner);
    }
    if (!processors_differ || !renamed)
        return;
    record_processors(base, base_suffix);
    record_processors(head, head_suffix);
    diagnostics_warn(head->diagnostics, "unlike-processors", NULL,
                     "give both the same `-cpu`, or use `tare compare`",
                     "the base ran on %s processors and the head on %s, so their times cannot be "
                     "compared",
                     *base_suffix ? base_suffix + 1 : "1", *head_suffix ? head_suffix + 1 : "1");
}

// From the subject of each warning with that code to its message.
static GHashTable *index_warnings(const Run *run, const char *code)
{
    GHashTable *messages = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < diagnostics_count(run->diagnostics); i++) {
        const Diagnostic *warning = diagnostics_get(run->diagnostics, i);
        if (g_str_equal(warning->code, code))
            g_hash_table_insert(messages, warning->subject, warning->message);
    }
    return messages;
}

// Go reports a failure in a benchmark's trial run under its bare name.
static const char *find_go_drop(GHashTable *drops, const Benchmark *benchmark, const char *suffix)
{
    const char *package = NULL;
    g_autofree char *bare = go_bare_name(benchmark, suffix, &package);
    return g_hash_table_lookup(drops, bare);
}

static void fail_what_the_head_lost(const Run *base, Run *head, const char *go_suffix)
{
    g_autoptr(GHashTable) base_drops = index_warnings(base, CODE_DROPPED);
    g_autoptr(GHashTable) head_drops = index_warnings(head, CODE_DROPPED);
    g_autoptr(GHashTable) aborts = index_warnings(head, CODE_ABORTED);
    for (size_t i = 0; i < base->benchmarks->len; i++) {
        const Benchmark *before = base->benchmarks->pdata[i];
        const char *cause = g_hash_table_lookup(head_drops, before->name);
        bool is_missing = !run_find(head, before->name);
        if (is_missing && !cause && go_suffix)
            cause = find_go_drop(head_drops, before, go_suffix);
        if (is_missing && !cause)
            cause = g_hash_table_lookup(aborts, "");
        if (cause && (is_missing || !g_hash_table_contains(base_drops, before->name)))
            results_fail(head, before->name, cause);
    }
}

static void fail_unlike_endings(Run *base, Run *head)
{
    g_autoptr(GHashTable) base_endings = index_warnings(base, CODE_EXIT_STATUS);
    g_autoptr(GHashTable) head_endings = index_warnings(head, CODE_EXIT_STATUS);
    for (size_t i = 0; i < head->benchmarks->len; i++) {
        const char *name = ((Benchmark *)head->benchmarks->pdata[i])->name;
        const char *before = g_hash_table_lookup(base_endings, name);
        const char *after = g_hash_table_lookup(head_endings, name);
        if (run_find(base, name) && g_strcmp0(before, after) != 0)
            results_fail(after ? head : base, name, after ?: before);
    }
}

// A figure that misleads on either side decides nothing.
static void share_doubts(const Run *base, const Run *head)
{
    for (size_t i = 0; i < head->benchmarks->len; i++) {
        const Benchmark *after = head->benchmarks->pdata[i];
        const Benchmark *before = run_find(base, after->name);
        for (size_t j = 0; before && j < after->metrics->len; j++) {
            Metric *metric = after->metrics->pdata[j];
            Metric *earlier = benchmark_metric(before, metric->name);
            if (earlier)
                earlier->informative = metric->informative |= earlier->informative;
        }
    }
}

void results_pair(Run *base, Run *head)
{
    if (g_str_equal(head->source, "tare") || g_str_equal(base->source, "tare"))
        return;
    bool is_go = g_str_equal(base->source, SOURCE_GO) && g_str_equal(head->source, SOURCE_GO);
    if (is_go)
        pair_go_names(base, head);
    g_autofree char *go_suffix = is_go ? find_processor_suffix(base) : NULL;
    fail_unlike_endings(base, head);
    fail_what_the_head_lost(base, head, go_suffix);
    share_doubts(base, head);
}
