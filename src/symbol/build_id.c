#include "symbol/build_id.h"

#include <glib.h>
#include <string.h>

BuildId build_id_from(const void *bytes, size_t size)
{
    BuildId id = {.size = bytes ? MIN(size, BUILD_ID_MAX_SIZE) : 0};
    if (id.size)
        memcpy(id.bytes, bytes, id.size);
    return id;
}

bool build_id_equal(const BuildId *left, const BuildId *right)
{
    return memcmp(left->bytes, right->bytes, BUILD_ID_MAX_SIZE) == 0;
}

char *build_id_text(const BuildId *id)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < id->size; i++)
        g_string_append_printf(text, "%02x", id->bytes[i]);
    return g_string_free(text, false);
}
