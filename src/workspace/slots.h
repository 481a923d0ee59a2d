// The numbered places in which one store's trees are kept, and the locks on them.
//
// They lie outside the work tree, in the user's cache: Cargo, Node, pytest, Go and git all search
// parent directories, and would find the work tree's settings and outputs there. Slot NN is the
// directory NN with a few files beside it, whose names slot_path() gives.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define SLOT_MANIFEST ".manifest" // once it is built
#define SLOT_COPIES ".copies"     // its copies of dependencies
#define SLOT_TEMPORARY ".tmp"     // its build's TMPDIR

typedef struct {
    char *directory; // private, and free of links
    int owner_fd;    // keeps other processes from removing it
} Slots;

// Also removes the trees of projects that are gone.
Slots *slots_open(const char *store, const char *work_tree, GError **error);
void slots_close(Slots *slots);

char *slot_path(const char *directory, int slot, const char *ending);
// Locks the slot whose manifest has that key, or else the best one to replace, and returns it or
// -1. With `recycles`, any used slot is better than an empty one.
int slots_claim(const Slots *slots, const char *key, bool recycles, int *lock_fd, GError **error);
// Makes the slots with that key the last to be replaced.
void slots_renew(const Slots *slots, const char *key);
