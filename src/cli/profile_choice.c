#include "cli/profile_choice.h"

#include "base/error.h"
#include "base/text.h"
#include "model/profile_edit.h"

bool profile_choice_made(const Arguments *arguments)
{
    static const char *const flags[] = {"benchmark", "mode",        "focus",  "ignore",
                                        "metric",    "skip-object", "service"};
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
        if (arguments_has(arguments, flags[i]))
            return true;
    return false;
}

// The first of its profiles among `modes`, preferring one that has `metric`; or NULL.
static Profile **find_profile(Benchmark *benchmark, ModeSet modes, bool of_service,
                              const char *metric)
{
    Profile **found = NULL;
    for (int mode = 0; mode < MODE_COUNT; mode++) {
        Profile **profile = &(of_service ? benchmark->service_profiles : benchmark->profiles)[mode];
        size_t column = 0;
        if (!(modes & 1U << mode) || !*profile)
            continue;
        if (profile_find_column(*profile, metric, &column, NULL))
            return profile;
        found = found ?: profile;
    }
    return found;
}

static Benchmark *find_benchmark(const Run *run, const char *name, ModeSet modes, bool of_service,
                                 GError **error)
{
    g_autoptr(GPtrArray) profiled = g_ptr_array_new();
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        Benchmark *benchmark = run->benchmarks->pdata[i];
        if (find_profile(benchmark, modes, of_service, NULL))
            g_ptr_array_add(profiled, benchmark->name);
    }
    if (!name && profiled->len == 1)
        name = profiled->pdata[0];
    Benchmark *benchmark = name ? run_find(run, name) : NULL;
    if (benchmark && find_profile(benchmark, modes, of_service, NULL))
        return benchmark;

    if (benchmark || !profiled->len) {
        fail(error, TARE_ERROR_USAGE,
             "%s has no such profile; `tare run --profile FILE` records one",
             benchmark ? name : "this run");
        return NULL;
    }
    g_ptr_array_add(profiled, NULL);
    g_autofree char *suggestion = text_suggest(name ?: "", (const char *const *)profiled->pdata);
    if (name)
        fail(error, TARE_ERROR_USAGE, "the run has no benchmark '%s'; %s", name, suggestion);
    else
        fail(error, TARE_ERROR_USAGE, "choose a benchmark with --benchmark NAME; %s", suggestion);
    return NULL;
}

static Profile *take_whole(const Arguments *arguments, Source *source, const char **name,
                           GError **error)
{
    if (source->profile) {
        if (!arguments_has(arguments, "benchmark") && !arguments_has(arguments, "mode"))
            return g_steal_pointer(&source->profile);
        fail(error, TARE_ERROR_USAGE,
             "--benchmark and --mode choose among the profiles of a run, but this is one profile");
        return NULL;
    }
    ModeSet modes = ~0U;
    const char *mode = arguments_value(arguments, "mode");
    if (mode && !mode_set_parse(mode, &modes, error))
        return NULL;
    bool of_service = arguments_has(arguments, "service");
    Benchmark *benchmark = find_benchmark(
        source->run, arguments_value(arguments, "benchmark") ?: *name, modes, of_service, error);
    if (!benchmark)
        return NULL;
    *name = benchmark->name;
    Profile **profile =
        find_profile(benchmark, modes, of_service, arguments_value(arguments, "metric"));
    return g_steal_pointer(profile);
}

static bool replace(Profile **profile, Profile *replacement)
{
    profile_free(*profile);
    *profile = replacement;
    return replacement != NULL;
}

Profile *profile_choice_take(const Arguments *arguments, Source *source, const char **benchmark,
                             GError **error)
{
    g_autoptr(Profile) profile = take_whole(arguments, source, benchmark, error);
    size_t column = 0;
    if (!profile ||
        !profile_find_column(profile, arguments_value(arguments, "metric"), &column, error))
        return NULL;
    profile_set_default_column(profile, column);

    const char *focus = arguments_value(arguments, "focus");
    const char *ignore = arguments_value(arguments, "ignore");
    if (focus || ignore) {
        if (!replace(&profile, profile_filtered(profile, focus, ignore, error)))
            return NULL;
        if (!profile_function_count(profile))
            diagnostics_warn(source->diagnostics, "nothing-selected", NULL,
                             "a pattern is a whole name or a regular expression",
                             "no stack is left after --focus and --ignore");
    }
    if (arguments_has(arguments, "skip-object"))
        replace(&profile,
                profile_skip_objects(profile, arguments_values(arguments, "skip-object")));
    return g_steal_pointer(&profile);
}
