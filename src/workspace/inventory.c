#include "workspace/inventory.h"

#include "base/cursor.h"
#include "base/files.h"

Inventory *inventory_new(const char *key)
{
    Inventory *inventory = g_new0(Inventory, 1);
    inventory->key = g_strdup(key);
    inventory->items = g_ptr_array_new_with_free_func(g_free);
    inventory->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return inventory;
}

void inventory_free(Inventory *inventory)
{
    if (!inventory)
        return;
    g_free(inventory->key);
    g_hash_table_unref(inventory->by_name);
    g_ptr_array_unref(inventory->items);
    g_free(inventory);
}

void inventory_add(Inventory *inventory, const char *name, uint64_t stamp, uint64_t origin)
{
    Item *item = g_malloc(sizeof *item + strlen(name) + 1);
    *item = (Item){stamp, origin};
    memcpy(item->name, name, strlen(name) + 1);
    g_ptr_array_add(inventory->items, item);
    g_hash_table_insert(inventory->by_name, item->name, item);
}

const Item *inventory_find(const Inventory *inventory, const char *name)
{
    return g_hash_table_lookup(inventory->by_name, name);
}

// The file is records of a name, NUL and two numbers. The first holds the key and the period, and
// the last, which shows that it is whole, the number of items.
static void append_record(GString *out, const char *name, uint64_t first, uint64_t second)
{
    uint64_t numbers[] = {GUINT64_TO_LE(first), GUINT64_TO_LE(second)};
    g_string_append_len(out, name, strlen(name) + 1);
    g_string_append_len(out, (const char *)numbers, sizeof numbers);
}

bool inventory_write(const Inventory *inventory, const char *path, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    append_record(out, inventory->key, inventory->period.from_ns, inventory->period.until_ns);
    for (size_t i = 0; i < inventory->items->len; i++) {
        const Item *item = inventory->items->pdata[i];
        append_record(out, item->name, item->stamp, item->origin);
    }
    append_record(out, "", inventory->items->len, 0);
    // To replace a file is to wait for the disk.
    return tree_remove(path, error) && file_write(path, out->str, out->len, error);
}

Inventory *inventory_read(const char *path)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    if (!bytes || g_bytes_get_size(bytes) == 0)
        return inventory_new("");
    Cursor cursor = cursor_over(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_autoptr(Inventory) inventory = inventory_new(cursor_string(&cursor));
    inventory->period.from_ns = (int64_t)cursor_u64(&cursor);
    inventory->period.until_ns = (int64_t)cursor_u64(&cursor);
    while (!cursor.overrun) {
        const char *name = cursor_string(&cursor);
        uint64_t stamp = cursor_u64(&cursor);
        uint64_t origin = cursor_u64(&cursor);
        if (cursor.overrun)
            break;
        if (cursor.left == 0 && !*name && stamp == inventory->items->len)
            return g_steal_pointer(&inventory);
        inventory_add(inventory, name, stamp, origin);
    }
    return inventory_new("");
}

bool inventory_has_key(const char *path, const char *key)
{
    g_autoptr(GBytes) bytes = file_read(path, SIZE_MAX, NULL);
    return bytes && g_bytes_get_size(bytes) > strlen(key) &&
           memcmp(g_bytes_get_data(bytes, NULL), key, strlen(key) + 1) == 0;
}

uint64_t inventory_stamp(const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return 0;
    // pnpm and uv link one file into many projects, and each link moves its ctime.
    int64_t changed_ns = status->st_nlink == 1 ? time_ns(status->st_ctim) : 0;
    uint64_t facts[] = {status->st_size, time_ns(status->st_mtim), changed_ns, status->st_mode,
                        status->st_ino};
    uint64_t stamp = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        stamp = (stamp ^ facts[i]) * 0x9e3779b97f4a7c15U;
        stamp ^= stamp >> 29;
    }
    return stamp;
}
