// An item named by a path holds its stamp and its Product. One named by a key and a path holds the
// digest of what that side writes there, and the stamp at which the file last had that digest.
#include "workspace/ledger.h"

#include "base/digest.h"
#include "store/store.h"

#include <string.h>
#include <unistd.h>

enum { MOST_ITEMS = 20000 };
static const char FILE_NAME[] = "runs.outside";

Ledger *ledger_read(const char *store)
{
    g_autofree char *path = g_build_filename(store, FILE_NAME, NULL);
    return inventory_read(path);
}

void ledger_write(const Ledger *ledger, const char *store)
{
    g_autoptr(Inventory) kept = inventory_new("outside");
    size_t count = ledger->items->len;
    for (size_t i = count - MIN(count, MOST_ITEMS); i < count; i++) {
        const Item *item = ledger->items->pdata[i];
        if (item == inventory_find(ledger, item->name) &&
            access(strchr(item->name, '/') ?: "", F_OK) == 0)
            inventory_add(kept, item->name, item->stamp, item->origin);
    }
    g_autofree char *path = g_build_filename(store, FILE_NAME, NULL);
    if (count > 0 && store_make_directory(store, NULL))
        inventory_write(kept, path, NULL);
}

uint64_t ledger_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    status.st_ctim = (struct timespec){0};
    return inventory_stamp(&status);
}

uint64_t ledger_digest(const char *path)
{
    if (access(path, F_OK) != 0)
        return 0;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_MD5);
    digest_add_file(digest, path);
    g_autofree char *start = g_strndup(g_checksum_get_string(digest), 2 * sizeof(uint64_t));
    return g_ascii_strtoull(start, NULL, 16);
}

void ledger_add(Ledger *ledger, const char *path, Product product)
{
    inventory_add(ledger, path, ledger_stamp(path), product.maker << 1 | product.is_created);
}

bool ledger_find(const Ledger *ledger, const char *path, Product *product)
{
    const Item *item = inventory_find(ledger, path);
    if (!item || item->stamp != ledger_stamp(path) || item->origin >> 1 >= MAKER_COUNT)
        return false;
    *product = (Product){item->origin >> 1, item->origin & 1};
    return true;
}

void ledger_credit(Ledger *ledger, const char *path, const char *key)
{
    g_autofree char *name = g_strconcat(key, path, NULL);
    const Item *item = inventory_find(ledger, name);
    uint64_t stamp = ledger_stamp(path);
    if (!item || item->stamp != stamp)
        inventory_add(ledger, name, stamp, ledger_digest(path));
}

bool ledger_credits(Ledger *ledger, const char *path, const char *key)
{
    g_autofree char *name = g_strconcat(key, path, NULL);
    const Item *item = inventory_find(ledger, name);
    uint64_t stamp = ledger_stamp(path);
    if (!item || item->stamp == stamp)
        return item != NULL;
    if (item->origin != ledger_digest(path))
        return false;
    inventory_add(ledger, name, stamp, item->origin);
    return true;
}
