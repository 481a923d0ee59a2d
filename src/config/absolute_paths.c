#include "config/absolute_paths.h"

#include <string.h>

static bool mentions(const char *text, const char *directory)
{
    for (const char *at = text; at && (at = strstr(at, directory)); at++) {
        char next = at[strlen(directory)];
        if ((at == text || strchr(" \t\n'\"=:", at[-1])) && (!next || strchr("/ \t\n'\";:", next)))
            return true;
    }
    return false;
}

void absolute_paths_check(const Config *config, const char *work_tree)
{
    bool found = mentions(config->build, work_tree);
    for (size_t i = 0; i < config->specs->len && !found; i++) {
        const Spec *spec = config->specs->pdata[i];
        g_autofree char *line = g_strjoinv(" ", spec->argv);
        found = mentions(line, work_tree) || mentions(spec->directory, work_tree) ||
                mentions(spec->service_run, work_tree);
    }
    if (found)
        diagnostics_warn(config->diagnostics, "absolute-path", "tare.yml",
                         "make paths to your code relative to tare.yml",
                         "it names %s, so both sides use the work tree's files there and no "
                         "change in them can show",
                         work_tree);
}
