#include "workspace/places.h"

#include "base/files.h"

#include <string.h>
#include <sys/stat.h>

struct ToolPlaces {
    GRegex *usual;
    GPtrArray *chosen; // of directories without links
};

static const char USUAL[] =
    "/\\.(m2|gradle|ivy2|sbt|cargo|rustup|npm|nvm|yarn|bun|pyenv|rbenv|sdkman|asdf|nuget|dotnet|"
    "ccache|conan2?|cabal|stack|ghcup|opam|julia|nv)/|"
    "/\\.cache/(s?ccache|pip|uv|pypoetry|yarn|node|node-gyp|deno|bazelisk|zig|coursier|composer|"
    "matplotlib|huggingface|torch/hub|ms-playwright|puppeteer|Cypress|mesa_shader_cache\\w*|pocl|"
    "tare/shims)/|"
    "/(node_modules|pnpm|gems|lib/python3[.\\d]*|__pycache__|pkg/mod|go-build|go/telemetry|"
    "fontconfig|hostedtoolcache|nix/store|hsperfdata_[^/]+)/";
static const char *const VARIABLES[] = {
    "GOCACHE",      "GOMODCACHE",       "GOROOT",           "CARGO_HOME",    "RUSTUP_HOME",
    "CCACHE_DIR",   "SCCACHE_DIR",      "npm_config_cache", "PIP_CACHE_DIR", "JAVA_HOME",
    "UV_CACHE_DIR", "GRADLE_USER_HOME", "NPM_CONFIG_CACHE", "PYENV_ROOT",    "POCL_CACHE_DIR"};

ToolPlaces *tool_places_new(char **environment)
{
    ToolPlaces *places = g_new(ToolPlaces, 1);
    *places = (ToolPlaces){g_regex_new(USUAL, G_REGEX_RAW, 0, NULL),
                           g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < G_N_ELEMENTS(VARIABLES); i++) {
        const char *path = g_environ_getenv(environment, VARIABLES[i]) ?: g_getenv(VARIABLES[i]);
        if (path && g_path_is_absolute(path))
            g_ptr_array_add(places->chosen, path_resolve(path));
    }
    return places;
}

void tool_places_free(ToolPlaces *places)
{
    if (!places)
        return;
    g_regex_unref(places->usual);
    g_ptr_array_unref(places->chosen);
    g_free(places);
}

bool tool_places_hold(const ToolPlaces *places, const char *path)
{
    for (size_t i = 0; i < places->chosen->len; i++) {
        if (path_below(places->chosen->pdata[i], path))
            return true;
    }
    return g_regex_match(places->usual, path, 0, NULL);
}

bool path_is_packaged(const char *path)
{
    return (path_below("/usr", path) && !path_below("/usr/local", path)) ||
           path_below("/lib", path) || path_below("/bin", path) || path_below("/etc", path);
}

bool path_is_cache(const char *path)
{
    return g_regex_match_simple("cache[^/]*(/[^/]*)?$", path, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool path_is_code(const char *path, unsigned mode)
{
    static const char *const ENDINGS[] = {
        ".so", ".py", ".js", ".mjs", ".cjs", ".ts", ".node", ".wasm", ".jar",  ".class",
        ".rb", ".pl", ".pm", ".lua", ".php", ".sh", ".dll",  ".tcl",  ".beam", NULL};
    const char *name = strrchr(path, '/');
    return mode & S_IXUSR || strstr(name, ".so.") ||
           g_strv_contains(ENDINGS, strrchr(name, '.') ?: "");
}
