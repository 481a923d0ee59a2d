// Meson, asked through the files of its meson-info: https://mesonbuild.com/IDE-integration.html
#include "base/command.h"
#include "base/text.h"
#include "config/detect/native.h"

static void find_switches(NativeProject *project)
{
    const char *file = survey_has(project->survey, project->source, "meson.options")
                           ? "meson.options"
                           : "meson_options.txt";
    g_autofree char *text = survey_read(project->survey, project->source, file);
    g_auto(GStrv) options = g_regex_split_simple("^\\s*option\\s*\\(", text, G_REGEX_MULTILINE, 0);
    for (char **option = options; *option; option++) {
        g_autofree char *name = pattern_capture("\\A\\s*'([\\w-]+)'", *option);
        if (name && pattern_matches("\\btype\\s*:\\s*'boolean'", *option))
            native_add_switch(project, name, "true", "false");
        else if (name && pattern_matches("\\btype\\s*:\\s*'feature'", *option))
            native_add_switch(project, name, "enabled", "disabled");
    }
}

static bool reset(const NativeProject *project, GError **error)
{
    return tree_remove(project->configured, error);
}

static GStrv configure_words(const NativeProject *project)
{
    return g_strdupv((GStrv)WORDS("meson", "setup", project->build, project->source,
                                  "--buildtype=debugoptimized", "-Db_ndebug=true"));
}

static bool read_targets(NativeProject *project, GError **error)
{
    g_autoptr(json_t) targets =
        native_load(project->configured, "meson-info/intro-targets.json", error);
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *description = json_array_get(targets, i);
        const char *program =
            json_string_value(json_array_get(json_object_get(description, "filename"), 0));
        if (!program || g_strcmp0(json_text_member(description, "type"), "executable") != 0)
            continue;
        Target *target =
            native_add_target(project, path_below(project->configured, program), "/", program);
        const json_t *groups = json_object_get(description, "target_sources");
        for (size_t j = 0; j < json_array_size(groups); j++) {
            const json_t *sources = json_object_get(json_array_get(groups, j), "sources");
            for (size_t k = 0; k < json_array_size(sources); k++)
                native_add_source(project, target, "/",
                                  json_string_value(json_array_get(sources, k)));
        }
    }
    return targets != NULL;
}

// The text, with each mention of the copy's path as one relative to `directory`.
static char *relative_to(const NativeProject *project, const char *directory, const char *text)
{
    g_autoptr(GString) up = g_string_new(*directory ? ".." : ".");
    for (const char *at = directory; (at = strchr(at, '/')); at++)
        g_string_append(up, "/..");
    g_autofree char *here = g_build_filename(project->survey->copy, directory, "/", NULL);
    GString *relative = g_string_new(text);
    g_string_replace(relative, here, "./", 0);
    g_string_replace(relative, project->survey->copy, up->str, 0);
    return g_string_free(relative, false);
}

static void add_command(NativeProject *project, const json_t *benchmark)
{
    const char *workdir = json_text_member(benchmark, "workdir") ?: project->configured;
    g_autofree char *absolute = g_canonicalize_filename(workdir, project->configured);
    const char *directory = path_below(project->survey->copy, absolute) ?: project->build;
    const json_t *command = json_object_get(benchmark, "cmd");
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < json_array_size(command); i++)
        g_ptr_array_add(
            words, relative_to(project, directory, json_string_value(json_array_get(command, i))));
    g_ptr_array_add(words, NULL);
    Entry *entry =
        survey_add_entry(project->survey, NULL, json_text_member(benchmark, "name") ?: "benchmark",
                         *directory ? directory : ".", (const char *const *)words->pdata);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(benchmark, "env"), name, value) {
        g_autofree char *relative = relative_to(project, directory, json_string_value(value));
        g_ptr_array_add(entry->env, g_strconcat(name, "=", relative, NULL));
    }
}

// Meson's benchmark() declares a command, which is timed whole.
static void add_commands(NativeProject *project, const GPtrArray *suites, GPtrArray *wanted)
{
    g_autoptr(json_t) benchmarks =
        native_load(project->configured, "meson-info/intro-benchmarks.json", NULL);
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const json_t *benchmark = json_array_get(benchmarks, i);
        const char *program =
            json_string_value(json_array_get(json_object_get(benchmark, "cmd"), 0));
        const char *own = program ? path_below(project->survey->copy, program) : NULL;
        if (!program ||
            (own && g_ptr_array_find_with_equal_func((GPtrArray *)suites, own, g_str_equal, NULL)))
            continue;
        add_command(project, benchmark);
        // Its arguments may name other targets.
        const char *target = path_below(project->configured, program);
        if (!target || json_array_size(json_object_get(benchmark, "depends")) > 1)
            texts_add_once(wanted, "all");
        if (target)
            texts_add_once(wanted, target);
    }
}

static char *build_line(const NativeProject *project, const char *const *targets)
{
    g_auto(GStrv) words = g_strdupv((GStrv)WORDS("ninja", "-C", project->build));
    strv_extend(&words, targets);
    return command_line((const char *const *)words);
}

const BuildSystem BUILD_SYSTEM_MESON = {
    .file = "meson.build",
    .marks_project = "^\\s*project\\s*\\(",
    .marks_command = "^\\s*benchmark\\s*\\(",
    .find_switches = find_switches,
    .reset = reset,
    .configure_words = configure_words,
    .read_targets = read_targets,
    .add_commands = add_commands,
    .build_line = build_line,
};
