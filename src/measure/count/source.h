// What one counted run leaves behind, and what the two engines each do to produce and read it.
#pragma once

#include "base/files.h"
#include "measure/count/counter.h"
#include "symbol/jit_files.h"

// The simulated caches: bytes, ways, bytes in a line.
#define CACHE_L1 "32768,8,64"
#define CACHE_LL "8388608,16,64"

// A stretch of one process's output.
typedef struct {
    char *path;
    pid_t pid;
    size_t start, end; // in a record; a dump of Callgrind's is one part
} Part;

struct CountSource {
    Engine engine; // never ENGINE_AUTO
    Mode mode;
    const char *root;
    Diagnostics *diagnostics;
    ScratchDirectory *directory;
    GPtrArray *skip_objects;    // of globs
    GHashTable *module_offsets; // a record's path to a GArray of size_t: where its modules are
    JitFiles *jit_files;
    ModuleSet *modules; // opened for the first profile
    char *refusal;      // why our engine gave up, as a clause
    char *unreadable;   // the binary whose debug information made Valgrind give up
};

Counts *counts_new(const Counter *counter, size_t side, Engine engine, GError **error);
// The paths of the files in its directory, with the numbers in their names in order.
GPtrArray *source_list_files(const CountSource *source, GError **error);

Region *region_new(const char *name);
void region_free(Region *region);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Region, region_free)
void region_add_part(Region *region, const Part *part, const int64_t events[EVENT_COUNT]);
// Warns that a process took some of its count with it, which leaves `region` inexact.
void region_lose_process(Region *region, const Counter *counter);

// Each engine wraps a command so that it writes to the directory of `counts`, reads that directory
// once the command has ended, and makes profiles from it.

bool native_is_installed(void);
bool native_has_room(const Counter *counter);
bool native_prepare(const Counter *counter, Counts *counts, Command *command, GError **error);
bool native_collect(const Counter *counter, Counts *counts, GError **error);
Profile *native_profile(Counts *counts, const Region *region, GError **error);

// `unreadable` lists the binaries to run from copies without debug information.
bool callgrind_prepare(const Counter *counter, Counts *counts, Command *command,
                       const GPtrArray *unreadable, GError **error);
bool callgrind_collect(const Counter *counter, Counts *counts, GError **error);
Profile *callgrind_profile(Counts *counts, const Region *region, GError **error);
