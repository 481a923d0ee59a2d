#include "workspace/environment.h"

#include "git/git.h"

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
    GStrv environment =
        g_strdupv((char *[]){"LANG=C.UTF-8", "PYTHONHASHSEED=0", "PERL_HASH_SEED=0", NULL});
    return pass_on(pass_on(environment, SEARCH_PATHS), LOCATIONS);
}

GStrv environment_inherited(void)
{
    return git_clean_environment(g_get_environ());
}

bool environment_is_search_path(const char *name)
{
    return g_strv_contains(SEARCH_PATHS, name);
}

bool environment_is_location(const char *name)
{
    return g_strv_contains(LOCATIONS, name);
}

GStrv environment_add(GStrv environment, char *const *variables)
{
    for (; *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1] ?: "", true);
    }
    return environment;
}
