// A list of files with their stamps, kept on disk, by which to tell later whether they changed.
#pragma once

#include "workspace/workspace.h"

#include <sys/stat.h>

typedef struct {
    uint64_t stamp;
    uint64_t origin; // where it came from, in the terms of whoever keeps the list
    char name[];
} Item;

typedef struct {
    char *key;
    Period period;
    GPtrArray *items; // of Item, in the order added
    GHashTable *by_name;
} Inventory;

Inventory *inventory_new(const char *key);
void inventory_free(Inventory *inventory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inventory, inventory_free)

void inventory_add(Inventory *inventory, const char *name, uint64_t stamp, uint64_t origin);
const Item *inventory_find(const Inventory *inventory, const char *name);

bool inventory_write(const Inventory *inventory, const char *path, GError **error);
// One that is missing or damaged is empty, with the key "".
Inventory *inventory_read(const char *path);
bool inventory_has_key(const char *path, const char *key);

// Changes with a file's contents or permissions, even if its mtime is put back. All directories
// have the same.
uint64_t inventory_stamp(const struct stat *status);
