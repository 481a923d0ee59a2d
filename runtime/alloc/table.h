// The file that tare and every recorded process map and share. It is sparse, starts as zeros, and
// is changed only by atomic operations, so its figures are whole however a process ends. A stray
// write of the program's can put anything in it, which is why its flags are bytes.
#pragma once

#include "window.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define ALLOC_TABLE_VARIABLE "TARE_ALLOC_TABLE"

enum {
    ALLOC_MAX_WINDOWS = 65535,
    ALLOC_MAX_PROGRAMS = 1024,
    ALLOC_MAX_MODULES = 4096,
    ALLOC_MAX_NODES = 1 << 21,
    ALLOC_BUCKETS = 1 << 18,
    ALLOC_ADDRESS_BITS = 48,
    ALLOC_METHOD_MODULE = 0xffff,
    ALLOC_METHOD_BITS = 24,
};

typedef struct {
    _Atomic uint64_t allocations;
    _Atomic uint64_t bytes;
    _Atomic uint64_t peak;
    _Atomic uint8_t threaded;
    _Atomic uint8_t has_objects; // of a collected heap, which are in no peak
} AllocWindow;

// Two entries may have one name; they add up.
typedef struct {
    _Atomic uint8_t ready;
    _Atomic uint8_t own_malloc; // it does not call the recorder's
    _Atomic uint8_t own_new;    // likewise
    _Atomic uint8_t tells_of_objects;
    _Atomic int32_t started;  // how often it was the subject of an exec
    _Atomic int32_t attached; // how often the recorder then found itself loaded
    _Atomic uint64_t mapped;  // bytes that it took straight from the kernel
    char name[256];           // of its file, without the directory
} AllocProgram;

typedef struct {
    _Atomic uint8_t ready;
    int32_t pid; // for the generated code of one process, which has no path; otherwise 0
    char path[1024];
} AllocModule;

// One frame in a prefix tree of stacks. Each process has a root for each window. Nodes count from
// 1, and a parent comes before its children.
typedef struct {
    // A module's index plus one, above ALLOC_ADDRESS_BITS of return address, as the module's file
    // states it. For a method of the JVM: ALLOC_METHOD_MODULE, above its line, above
    // ALLOC_METHOD_BITS of offset in `methods`. In a root, the window's number.
    uint64_t place;
    uint32_t parent; // 0 in a root
    uint32_t next;   // in its bucket
    _Atomic uint64_t allocations;
    _Atomic uint64_t bytes;
    _Atomic int64_t live;
    // A root counts its process's peaks in `epoch` and holds the latest in `live_at_peak`. Another
    // node saves `live` before its first change in each epoch: if its epoch is not its root's, it
    // has not changed since the peak.
    _Atomic int64_t live_at_peak;
    _Atomic uint64_t epoch;
} AllocNode;

typedef struct {
    _Atomic uint32_t state; // the latest window's number times two, plus one while it is open
    bool records_stacks;
    _Atomic uint8_t shortened_stacks;
    // These may run past their limits.
    _Atomic uint32_t program_count;
    _Atomic uint32_t module_count;
    _Atomic uint64_t method_bytes;
    _Alignas(64) _Atomic uint32_t node_count;

    _Alignas(64) AllocWindow windows[ALLOC_MAX_WINDOWS + 1];
    AllocProgram programs[ALLOC_MAX_PROGRAMS];
    AllocModule modules[ALLOC_MAX_MODULES];
    _Atomic uint32_t buckets[ALLOC_BUCKETS];
    AllocNode nodes[ALLOC_MAX_NODES + 1];
    char methods[1 << ALLOC_METHOD_BITS]; // strings: a class's signature, a name and a descriptor
} AllocTable;

// As AllocControl.
static inline uint32_t alloc_table_control(AllocTable *table, AllocRequest request)
{
    uint32_t state = table->state;
    uint32_t window = 0;
    bool usable = false;
    do {
        window = state / 2;
        window += request == ALLOC_OPEN_WINDOW && window <= ALLOC_MAX_WINDOWS;
        usable = window > 0 && window <= ALLOC_MAX_WINDOWS;
    } while (!atomic_compare_exchange_weak(&table->state, &state,
                                           window * 2 + (usable && request != ALLOC_PAUSE)));
    return usable ? window : 0;
}
