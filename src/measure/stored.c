#include "measure/stored.h"

#include "base/digest.h"
#include "git/git.h"
#include "measure/entry.h"
#include "measure/machine.h"

static void add_list(GChecksum *digest, char *const *texts)
{
    for (; *texts; texts++)
        digest_add(digest, *texts);
    digest_add(digest, NULL);
}

static void add_spec(GChecksum *digest, const Spec *spec)
{
    const char *texts[] = {spec->name,  spec->harness,    spec->directory,
                           spec->setup, spec->stdin_path, spec->service_run};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        digest_add(digest, texts[i]);
    add_list(digest, spec->argv);
    add_list(digest, spec->env);
    for (size_t i = 0; i < spec->limits->len; i++) {
        const Limit *limit = spec->limits->pdata[i];
        g_autofree char *text = g_strdup_printf("%s %a", limit->metric, limit->ceiling);
        digest_add(digest, text);
    }
}

char *stored_definition(const Plan *plan, const char *home)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_add(digest, plan->settings.engine == ENGINE_CALLGRIND ? "callgrind" : NULL);
    digest_add(digest, plan->settings.cpu_profile);
    for (size_t i = 0; i < plan->specs->len; i++)
        add_spec(digest, plan->specs->pdata[i]);
    for (size_t i = 0; i < plan->variants->len; i++) {
        const Variant *variant = plan->variants->pdata[i];
        digest_add(digest, variant->build);
        add_list(digest, variant->env);
    }
    for (const char *const *path = plan->overlay; *path; path++) {
        g_auto(GStrv) files = git_list(
            home,
            GIT_WORDS("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *path),
            NULL);
        for (char **file = files; file && *file; file++) {
            g_autofree char *whole = g_build_filename(home, *file, NULL);
            digest_add(digest, *file);
            digest_add_file(digest, whole);
        }
    }
    return g_strndup(g_checksum_get_string(digest), 16);
}

static bool is_like(const Run *run, const Run *here)
{
    static const char *const FACTS[] = {"architecture", "cpu",  "libc",
                                        "processors",   "tare", FACT_DEFINITION};
    bool alike = !run->dirty && g_str_equal(run->source, here->source);
    for (size_t i = 0; i < G_N_ELEMENTS(FACTS); i++)
        alike &= g_strcmp0(g_tree_lookup(run->environment, FACTS[i]),
                           g_tree_lookup(here->environment, FACTS[i])) == 0;
    return alike;
}

static bool was_too_old(const Run *run, const Spec *spec)
{
    for (size_t i = 0; i < diagnostics_count(run->diagnostics); i++) {
        const Diagnostic *diagnostic = diagnostics_get(run->diagnostics, i);
        if (g_str_equal(diagnostic->code, NEW_BENCHMARK) &&
            g_strcmp0(diagnostic->subject, spec->name) == 0)
            return !run_find(run, spec->name);
    }
    return false;
}

// A filter may choose among the benchmarks of a harness under `run:`.
static bool has_suite(const Run *run, const char *name)
{
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        if (g_strcmp0(((const Benchmark *)run->benchmarks->pdata[i])->suite, name) == 0)
            return true;
    }
    return false;
}

// A failure stands for every mode.
static ModeSet modes_held(const Plan *plan, const Run *run, const Spec *spec, const char *name)
{
    const char *filter = g_tree_lookup(run->environment, "filter");
    bool is_other_part = filter && !g_str_equal(filter, selection_filters(plan->selection));
    ModeSet held = 0;
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        if (!g_str_equal(benchmark->suite ?: benchmark->name, name) ||
            (is_other_part && (spec->is_suite || benchmark->suite)))
            continue;
        held |= benchmark->status != STATUS_OK ? ~0U : 0;
        // The model may have been run unasked, only to explain a change.
        for (size_t j = 0; j < benchmark->metrics->len; j++) {
            const Metric *metric = benchmark->metrics->pdata[j];
            held |= metric->mode == MODE_CYCLES && metric->informative ? 0 : 1U << metric->mode;
        }
    }
    return held;
}

static bool covers_entry(const Plan *plan, const GPtrArray *runs, const Spec *spec,
                         const Variant *variant)
{
    g_autofree char *name =
        variant ? g_strdup_printf("%s [%s]", spec->name, variant->name) : g_strdup(spec->name);
    ModeSet wanted = spec->size_path ? 1U << MODE_SIZE : spec->modes & ~(1U << MODE_SIZE);
    for (size_t i = 0; i < runs->len; i++)
        wanted &= ~modes_held(plan, runs->pdata[i], spec, name);
    return wanted == 0;
}

GPtrArray *stored_find(const Plan *plan, const GPtrArray *runs, const char *commit)
{
    g_autoptr(Run) here = run_new("tare");
    machine_describe(here);
    run_set_environment(here, FACT_DEFINITION, plan->definition);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (size_t i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (g_strcmp0(run->commit, commit) == 0 && is_like(run, here))
            g_ptr_array_add(own, run);
    }
    for (size_t i = 0; i < plan->specs->len; i++) {
        const Spec *spec = plan->specs->pdata[i];
        bool is_excused = !selection_has_entry(plan->selection, spec);
        for (size_t j = 0; j < own->len; j++)
            is_excused &= !has_suite(own->pdata[j], spec->name);
        for (size_t j = 0; j < own->len; j++)
            is_excused |= was_too_old(own->pdata[j], spec);
        for (size_t j = 0; !is_excused && j < MAX(plan->variants->len, 1); j++) {
            if (!covers_entry(plan, own, spec,
                              plan->variants->len ? plan->variants->pdata[j] : NULL))
                return NULL;
        }
    }
    return own->len > 0 ? g_steal_pointer(&own) : NULL;
}
