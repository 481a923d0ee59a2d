#include "workspace/extensions.h"

#include "base/error.h"
#include "base/files.h"
#include "workspace/tree.h"

#include <string.h>

enum { LARGEST_SOURCE_BYTES = 16 << 20 };

static bool is_extension(const char *path)
{
    return g_str_has_suffix(path, ".so") || g_str_has_suffix(path, ".node");
}

static char *module_of(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_strndup(name, strcspn(name, "."));
}

static bool is_of_module(const char *path, const char *module)
{
    g_autofree char *own = module_of(path);
    return g_str_equal(own, module);
}

static gboolean is_built(void *path, void *use, void *module)
{
    return GPOINTER_TO_UINT(use) & FILE_READ && is_extension(path) && is_of_module(path, module) &&
           g_file_test(path, G_FILE_TEST_EXISTS);
}

// The script that a run has read, or whose bytecode it has; NULL for any other file.
static char *script_of(const char *path)
{
    if (strstr(path, "/node_modules/") || strstr(path, "/site-packages/"))
        return NULL;
    if (!g_str_has_suffix(path, ".pyc"))
        return g_regex_match_simple("\\.(py|[mc]?js|ts)$", path, G_REGEX_RAW, 0) ? g_strdup(path)
                                                                                 : NULL;
    g_autofree char *module = module_of(path);
    g_autofree char *name = g_strdup_printf("../../%s.py", module);
    return g_canonicalize_filename(name, path);
}

// Cython and mypyc compile a script into an extension of its name, which Python then prefers.
static bool stands_in_for(const char *script, const Side *side, const char *name)
{
    g_autofree char *directory = g_path_get_dirname(name);
    g_autofree char *module = module_of(name);
    g_autofree char *relative = g_strdup_printf("%s/%s.py", directory, module);
    g_autofree char *twin = g_canonicalize_filename(relative, side->root);
    return g_str_equal(script, twin);
}

static bool is_wanted(const Stage *stage, const char *name, const char *module)
{
    g_autofree char *word = g_regex_escape_string(module, -1);
    g_autofree char *pattern = g_strdup_printf(
        "(\\bimport|^\\s*from)\\b[^#\\n]*\\b%s\\b|^\\s*%s,?$|[\"'/.]%s(\\.so|\\.node)?[\"']", word,
        word, word);
    g_autoptr(GRegex) loads = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    GHashTableIter uses;
    g_hash_table_iter_init(&uses, file_log_uses(stage->files));
    for (void *path; loads && g_hash_table_iter_next(&uses, &path, NULL);) {
        g_autofree char *plain = g_canonicalize_filename(path, "/");
        g_autofree char *script = path_below(stage->side->root, plain) ? script_of(plain) : NULL;
        g_autofree char *text = script ? file_read_text(script, LARGEST_SOURCE_BYTES, NULL) : NULL;
        if (text &&
            (stands_in_for(script, stage->side, name) || g_regex_match(loads, text, 0, NULL)))
            return true;
    }
    return false;
}

static bool check_one(const Stage *stages, size_t count, const char *name, GError **error)
{
    g_autofree char *module = module_of(name);
    bool is_missed = false;
    for (const Stage *stage = stages; stage < stages + count; stage++) {
        if (directory_has(stage->side->root, name) ||
            (stage->files && g_hash_table_find(file_log_uses(stage->files), is_built, module)))
            return true;
        is_missed = is_missed || (stage->files && is_wanted(stage, name, module));
    }
    return !is_missed ||
           fail(
               error, TARE_ERROR_USAGE,
               "%s: no change to %s could show, since only your work tree has it built; have "
               "`build` make it, as `.venv/bin/pip install -e .` does, or list it under `share` if "
               "it is the same for all revisions",
               stages->spec->name, name);
}

bool extensions_check(const Stage *stages, size_t count, GError **error)
{
    const Tree *head = stages[count - 1].side->tree;
    const GPtrArray *lists[] = {head->workspace->dependencies->ignored, head->recipe->left_out};
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        for (size_t i = 0; i < lists[list]->len; i++) {
            const char *name = lists[list]->pdata[i];
            if (is_extension(name) && !check_one(stages, count, name, error))
                return false;
        }
    }
    return true;
}
