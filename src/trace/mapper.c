#include "trace/mapper.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

enum { MAX_MISSES_TOLD = 20 };

bool mapper_count_miss(Mapper *mapper)
{
    if (mapper->is_lenient)
        return false;
    if (++mapper->miss_count <= MAX_MISSES_TOLD)
        return true;
    diagnostics_warn(mapper->diagnostics, "mapping-unmatched", NULL,
                     "is the mapping for another library?", "the header lacks further names");
    return false;
}

void mapper_tell_miss(const Mapper *mapper, const Node *node, const char *what, const char *name,
                      const char *const *candidates)
{
    const char *nearest = is_glob(name) ? NULL : text_nearest(name, candidates);
    g_autofree char *hint = nearest ? g_strdup_printf("did you mean '%s'?", nearest) : NULL;
    g_autofree char *place = g_strdup_printf("%s:%zu:%zu", node->file, node->line, node->column);
    diagnostics_warn(mapper->diagnostics, "mapping-unmatched", place, hint,
                     "the header has no %s '%s'", what, name);
}

bool mapper_add_constants(Mapper *mapper, GPtrArray *constants, const Node *pattern,
                          const char *text, GError **error)
{
    const char *dots = strstr(text, ".."), *last = dots ? dots + 2 : NULL;
    g_autofree char *first = dots ? g_strndup(text, dots - text) : g_strdup(text);
    g_autoptr(GArray) selected = names_select(mapper->constants, first, last, error);
    if (!selected)
        return node_locate(pattern, error);
    const char *const *names = names_all(mapper->constants);
    for (guint i = 0; i < selected->len; i++)
        g_ptr_array_add(constants,
                        api_constant(mapper->api, names[g_array_index(selected, guint, i)]));
    if (selected->len || !mapper_count_miss(mapper))
        return true;

    bool lacks_last = last && names_contain(mapper->constants, first);
    if (lacks_last && names_contain(mapper->constants, last))
        mapper_tell_miss(mapper, pattern, "constants in the order", text, (const char *[]){NULL});
    else
        mapper_tell_miss(mapper, pattern, "constant", lacks_last ? last : first, names);
    return true;
}

bool mapper_read_description(Mapper *mapper, const Node *node, Description *description,
                             GError **error)
{
    return description_parse(mapper->api, &mapper->vocabulary, node->text, description, error) ||
           node_locate(node, error);
}

bool mapper_forgive(const Mapper *mapper, GError **error)
{
    bool is_forgiven = mapper->is_lenient && (*error)->code == TARE_ERROR_UNSUPPORTED;
    if (is_forgiven)
        g_clear_error(error);
    return is_forgiven;
}
