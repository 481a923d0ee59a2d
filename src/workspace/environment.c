#include "workspace/environment.h"

#include "base/files.h"
#include "git/git.h"

#include <stdlib.h>
#include <string.h>

static const char *const SEARCH_PATHS[] = {
    "PATH",      "LD_LIBRARY_PATH", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX", "NODE_PATH",
    "CLASSPATH", "PERL5LIB",        "RUBYLIB",    "GEM_HOME",    "GEM_PATH",     NULL};
static const char *const LOCATIONS[] = {
    "HOME",       "JAVA_HOME",     "GOROOT",      "GOPATH",
    "GOCACHE",    "CARGO_HOME",    "RUSTUP_HOME", "RUSTUP_TOOLCHAIN",
    "PYENV_ROOT", "PYENV_VERSION", "PYTHONHOME",  "OCL_ICD_VENDORS",
    NULL};

static GStrv pass_on(GStrv environment, const char *const *names)
{
    for (; *names; names++) {
        if (g_getenv(*names))
            environment = g_environ_setenv(environment, *names, g_getenv(*names), true);
    }
    return environment;
}

GStrv environment_fixed(void)
{
    // Whichever side ran first would otherwise compile Python's bytecode for the other.
    GStrv environment = g_strdupv((char *[]){"LANG=C.UTF-8", "PYTHONHASHSEED=0", "PERL_HASH_SEED=0",
                                             "PYTHONDONTWRITEBYTECODE=1", NULL});
    return pass_on(pass_on(environment, SEARCH_PATHS), LOCATIONS);
}

GStrv environment_inherited(void)
{
    return git_clean_environment(g_get_environ());
}

char *environment_place_in(const char *work_tree, const char *path)
{
    if (!g_path_is_absolute(path))
        return NULL;
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    if (path_below(work_tree, plain))
        return g_strdup(path_below(work_tree, plain));
    // A link in the longest part that exists may lead there.
    for (size_t length = strlen(plain); length > 1; length--) {
        if (plain[length] && plain[length] != '/')
            continue;
        g_autofree char *start = g_strndup(plain, length);
        g_autofree char *real = realpath(start, NULL);
        g_autofree char *whole = real ? g_strconcat(real, plain + length, NULL) : NULL;
        if (whole)
            return g_strdup(path_below(work_tree, whole));
    }
    return NULL;
}

GStrv environment_relocate(GStrv environment, const char *work_tree, const char *root)
{
    for (const char *const *name = SEARCH_PATHS; work_tree && *name; name++) {
        const char *value = g_environ_getenv(environment, *name);
        if (!value)
            continue;
        g_auto(GStrv) paths = g_strsplit(value, ":", -1);
        g_autoptr(GStrvBuilder) moved = g_strv_builder_new();
        for (char **path = paths; *path; path++) {
            g_autofree char *within = environment_place_in(work_tree, *path);
            g_autofree char *there = within ? g_build_filename(root, within, NULL) : NULL;
            g_strv_builder_add(moved, there ?: *path);
        }
        g_auto(GStrv) list = g_strv_builder_end(moved);
        g_autofree char *joined = g_strjoinv(":", list);
        environment = g_environ_setenv(environment, *name, joined, true);
    }
    return environment;
}

GStrv environment_add(GStrv environment, char *const *variables)
{
    for (; *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1] ?: "", true);
    }
    return environment;
}
