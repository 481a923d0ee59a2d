#include "trace/handles.h"

enum { GENERATION_SIZE = 240000 };

typedef struct {
    uint64_t address;
    const char *kind;
    uint64_t number;
    uint64_t last_use; // among all handles' uses
    uint32_t process;
    bool may_be_released;
} Handle;

struct Handles {
    GHashTable *recent, *older; // of Handle
    GHashTable *counts;         // a kind to how many it has had
    GHashTable *parents;        // a process to the one whose memory it inherited
    uint64_t use_count;
};

static guint handle_hash(const void *data)
{
    const Handle *handle = data;
    uint64_t key = handle->address + (uintptr_t)handle->kind + handle->process;
    return key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static gboolean handle_equal(const void *left, const void *right)
{
    const Handle *a = left, *b = right;
    return a->address == b->address && a->kind == b->kind && a->process == b->process;
}

static GHashTable *generation_new(void)
{
    return g_hash_table_new_full(handle_hash, handle_equal, g_free, NULL);
}

Handles *handles_new(void)
{
    Handles *handles = g_new(Handles, 1);
    *handles = (Handles){generation_new(), generation_new(), g_hash_table_new(NULL, NULL),
                         g_hash_table_new(NULL, NULL)};
    return handles;
}

void handles_free(Handles *handles)
{
    if (!handles)
        return;
    g_hash_table_unref(handles->recent);
    g_hash_table_unref(handles->older);
    g_hash_table_unref(handles->counts);
    g_hash_table_unref(handles->parents);
    g_free(handles);
}

// A forked child knows its ancestors' handles by their numbers.
static const Handle *find_inherited(const Handles *handles, Handle key)
{
    for (;;) {
        const Handle *found =
            g_hash_table_lookup(handles->recent, &key) ?: g_hash_table_lookup(handles->older, &key);
        uint32_t parent =
            GPOINTER_TO_UINT(g_hash_table_lookup(handles->parents, GUINT_TO_POINTER(key.process)));
        if (found || !parent || parent >= key.process)
            return found;
        key.process = parent;
    }
}

static Handle *add(Handles *handles, const StreamHeader *origin, Handle key)
{
    if (origin->parent)
        g_hash_table_insert(handles->parents, GUINT_TO_POINTER(origin->process),
                            GUINT_TO_POINTER(origin->parent));
    Handle *handle = g_memdup2(find_inherited(handles, key) ?: &key, sizeof key);
    handle->process = key.process;
    if (g_hash_table_size(handles->recent) == GENERATION_SIZE) {
        g_hash_table_unref(handles->older);
        handles->older = handles->recent;
        handles->recent = generation_new();
    }
    g_hash_table_add(handles->recent, handle);
    return handle;
}

uint64_t handles_number(Handles *handles, const StreamHeader *origin, const Shape *shape,
                        uint64_t address, bool is_from_library)
{
    Handle key = {address, shape->handle, .process = origin->process};
    Handle *handle = g_hash_table_lookup(handles->recent, &key) ?: add(handles, origin, key);
    if (!handle->number || shape->life == LIFE_BEGINS ||
        (is_from_library && handle->may_be_released)) {
        handle->number = GPOINTER_TO_SIZE(g_hash_table_lookup(handles->counts, shape->handle)) + 1;
        g_hash_table_insert(handles->counts, (char *)shape->handle,
                            GSIZE_TO_POINTER(handle->number));
    }
    handle->may_be_released = shape->life == LIFE_MAY_END;
    handle->last_use = ++handles->use_count;
    return handle->number;
}

const char *handles_find_kind(const Handles *handles, const StreamHeader *origin, uint64_t address)
{
    const Handle *latest = NULL;
    GHashTableIter kinds;
    g_hash_table_iter_init(&kinds, handles->counts);
    for (void *kind; g_hash_table_iter_next(&kinds, &kind, NULL);) {
        const Handle *found =
            find_inherited(handles, (Handle){address, kind, .process = origin->process});
        if (found && (!latest || found->last_use > latest->last_use))
            latest = found;
    }
    return latest ? latest->kind : NULL;
}
