#include "workspace/lock_files.h"

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "workspace/manifest.h"
#include "workspace/tree.h"

#include <string.h>

typedef struct {
    const char *files;     // globs of the names that pin dependencies
    const char *installed; // globs of the paths that an install writes
    // Its compiler fetches what the files pin, unless it finds a vendor directory.
    bool builds_fetch;
} Ecosystem;

static const Ecosystem ECOSYSTEMS[] = {
    {"package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb deno.lock "
     "package.json",
     "*node_modules/*package.json *node_modules/.package-lock.json *.pnp.cjs"},
    {"*requirements*.txt constraints*.txt poetry.lock uv.lock pdm.lock Pipfile.lock Pipfile "
     "pylock*.toml requirements*.lock pyproject.toml setup.py setup.cfg environment.yml "
     "environment.yaml conda-lock.yml pixi.lock",
     "*.dist-info/* *conda-meta/*"},
    {"composer.lock", "*vendor/composer/installed.*"},
    {"Gemfile.lock gems.locked", "*/specifications/*.gemspec"},
    {"cpanfile cpanfile.snapshot", "*local/lib/perl5/*"},
    {"renv.lock", "*renv/library/*"},
    {"conan.lock conanfile.txt conanfile.py", "*conanbuild* *conan_toolchain*"},
    {"vcpkg.json", "*vcpkg_installed/*"},
    {"go.mod go.sum", "*vendor/modules.txt", true},
    {"Cargo.lock", "*.cargo-checksum.json", true},
};

static bool matches_any(char *const *globs, const char *text)
{
    while (*globs && !text_matches(*globs, text))
        globs++;
    return *globs != NULL;
}

static bool has_file(const Side *side, char *const *globs, uint64_t origin)
{
    const GPtrArray *items = side->tree->files->items;
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        if (item->origin == origin && matches_any(globs, item->name))
            return true;
    }
    return false;
}

// Of a file that also says other things, only what concerns dependencies.
static char *pins_in(const Side *side, const char *name)
{
    g_autofree char *path = g_build_filename(side->root, name, NULL);
    g_autofree char *text = file_read_text(path, SIZE_MAX, NULL) ?: g_strdup("");
    g_autoptr(GString) pins = g_string_new(NULL);
    if (g_str_has_suffix(path, "/package.json")) {
        g_autoptr(json_t) package = json_parse(text, strlen(text), NULL);
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (package, key, value) {
            if (g_str_has_suffix(key, "ependencies") || g_str_equal(key, "overrides"))
                json_append_exact(pins, value);
        }
    } else if (g_str_has_suffix(path, "/pyproject.toml") || strstr(strrchr(path, '/'), "/setup.")) {
        g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
        for (char **line = lines; *line; line++) {
            if (g_regex_match_simple("([<>=~!]=\\s*|[<^~])\\d", *line, 0, 0))
                g_string_append(pins, g_strstrip(*line));
        }
    } else {
        return g_steal_pointer(&text);
    }
    return g_strdup(pins->str);
}

static bool pins_differ(const Side *side, const Side *head, const char *name)
{
    g_autofree char *before = pins_in(side, name);
    g_autofree char *after = pins_in(head, name);
    return !g_str_equal(before, after);
}

static bool goes_unmeasured(const Ecosystem *ecosystem, const Side *side, const Side *head)
{
    g_auto(GStrv) installed = g_strsplit(ecosystem->installed, " ", -1);
    if (has_file(side, installed, ORIGIN_BUILD) || has_file(head, installed, ORIGIN_BUILD))
        return false;
    return !ecosystem->builds_fetch || has_file(head, installed, ORIGIN_DEPENDENCY);
}

static void check_ecosystem(const Workspace *workspace, const Ecosystem *ecosystem,
                            const Side *side, const Side *head)
{
    g_auto(GStrv) files = g_strsplit(ecosystem->files, " ", -1);
    const GPtrArray *items = head->tree->files->items;
    for (size_t i = 0; i < items->len; i++) {
        const Item *item = items->pdata[i];
        if (item->origin == ORIGIN_DEPENDENCY || item->stamp == 0)
            continue;
        const char *last = strrchr(item->name, '/') ? strrchr(item->name, '/') + 1 : item->name;
        bool pins = matches_any(files, last) || (ecosystem == &ECOSYSTEMS[1] &&
                                                 text_matches("*requirements/*.txt", item->name));
        if (!pins || strstr(item->name, "node_modules/") || !pins_differ(side, head, item->name))
            continue;
        if (goes_unmeasured(ecosystem, side, head))
            diagnostics_warn(workspace->diagnostics, "shared-dependencies", item->name,
                             "to measure it, install the dependencies into the tree in `build`",
                             "this change of dependencies is not measured: the build installed "
                             "none, so both sides have the ones that you have installed");
        return;
    }
}

void lock_files_check(const Workspace *workspace, const Side *side, const Side *head)
{
    for (size_t i = 0; side->tree->files && head->tree->files && i < G_N_ELEMENTS(ECOSYSTEMS); i++)
        check_ecosystem(workspace, &ECOSYSTEMS[i], side, head);
}
