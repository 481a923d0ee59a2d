#include "workspace/daemons.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/places.h"
#include "workspace/tree.h"

#include <string.h>
#include <sys/stat.h>

static char *read_link_of(const char *pid, const char *name)
{
    g_autofree char *link = g_build_filename("/proc", pid, name, NULL);
    return g_file_read_link(link, NULL);
}

// The file of the side that the process runs, as its program or as a script; or NULL.
static char *code_of(const char *pid, const Side *side)
{
    g_autofree char *program = read_link_of(pid, "exe");
    if (program && path_below(side->root, program))
        return g_steal_pointer(&program);
    g_autofree char *directory = program ? read_link_of(pid, "cwd") : NULL;
    g_autofree char *list = g_build_filename("/proc", pid, "cmdline", NULL);
    g_autofree char *words = NULL;
    size_t size = 0;
    if (!directory || !path_below(side->root, directory) ||
        !g_file_get_contents(list, &words, &size, NULL))
        return NULL;
    for (const char *word = words; word < words + size; word += strlen(word) + 1) {
        g_autofree char *path = g_canonicalize_filename(word, directory);
        struct stat status;
        if (path_below(side->root, path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
            path_is_code(path, status.st_mode))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *find_daemon(const Side *side)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    char *code = NULL;
    for (const char *pid; !code && processes && (pid = g_dir_read_name(processes));)
        code = g_ascii_isdigit(*pid) ? code_of(pid, side) : NULL;
    return code;
}

bool daemons_check(const Stage *stages, size_t count, GError **error)
{
    if (count < 2 || !stages->spec->setup || stages->spec->service_run)
        return true;
    g_autofree char *code = NULL;
    const Side *with = NULL;
    const Side *without = NULL;
    for (const Stage *stage = stages; stage < stages + count; stage++) {
        g_autofree char *found = stage->files ? find_daemon(stage->side) : NULL;
        if (found && !code) {
            code = g_steal_pointer(&found);
            with = stage->side;
        } else if (!found && stage->files) {
            without = stage->side;
        }
    }
    return !with || !without ||
           fail(error, TARE_ERROR_USAGE,
                "%s: both sides would use the same server, so no change to it could show: %s still "
                "runs for %s, and nothing does for %s; declare it under `service`, with {port}",
                stages->spec->name, path_below(with->root, code), with->tree->recipe->label,
                without->tree->recipe->label);
}
