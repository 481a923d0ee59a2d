#include "config/starter.h"

#include "base/files.h"
#include "base/json.h"

#include <glib.h>

extern const char WORKFLOW_TEMPLATE[];

static const char *guess_build(const char *directory)
{
    static const char *const BUILDS[][2] = {
        {"meson.build", "meson setup --buildtype=debugoptimized build && ninja -C build"},
        {"CMakeLists.txt",
         "cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build build -j4"},
        {"Cargo.toml", "CARGO_PROFILE_RELEASE_DEBUG=true cargo build --release"},
        {"go.mod", "go build -o bin/ ./..."},
        {"configure", "./configure && make -j4"},
        {"configure.ac", "autoreconf -i && ./configure && make -j4"},
        {"Makefile", "make -j4"},
        {"GNUmakefile", "make -j4"},
        {"makefile", "make -j4"},
        {"package.json", "npm run build --if-present"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(BUILDS); i++) {
        if (directory_has(directory, BUILDS[i][0]))
            return BUILDS[i][1];
    }
    return NULL;
}

char *starter_config(const char *directory)
{
    const char *build = guess_build(directory);
    return g_strdup_printf(
        "# Run by the shell in a copy of each side. Optimise as for a release, and add -g so that\n"
        "# tare can name source lines and inlined functions.\n"
        "%sbuild: %s\n"
        "\n"
        "# The smallest changes that count as regressions.\n"
        "thresholds: {instructions: 1%%, time: 3%%, memory: 5%%}\n"
        "\n"
        "benchmarks:\n"
        "  # Replace this with a command of your own that runs for 10 ms to a few seconds.\n"
        "  - name: example\n"
        "    run: sort tare.yml\n"
        "\n"
        "  # One benchmark for each value:\n"
        "  # - name: sort/{size}\n"
        "  #   run: ./sort {size}\n"
        "  #   matrix: {size: [1000, 100000]}\n"
        "\n"
        "  # A program that names its own benchmarks, with libtare or a CodSpeed client:\n"
        "  # - suite: ./bench\n",
        build ? "" : "# ", build ?: "make");
}

// A JSON string is also a YAML one.
static void fill(GString *text, const char *placeholder, const char *value)
{
    g_autoptr(json_t) string = json_text(value);
    g_autoptr(GString) quoted = g_string_new(NULL);
    json_append_exact(quoted, string);
    g_string_replace(text, placeholder, quoted->str, 0);
}

char *starter_workflow(const char *action, const char *subdirectory)
{
    GString *text = g_string_new(WORKFLOW_TEMPLATE);
    fill(text, "ACTION", action);
    fill(text, "DIRECTORY", *subdirectory ? subdirectory : ".");
    return g_string_free(text, false);
}
