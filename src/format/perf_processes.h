// Follows the processes of a recording through fork, exec and mmap.
#pragma once

#include "format/perf_event.h"
#include "symbol/address_space.h"
#include "symbol/jit_files.h"

// What a process runs, from one exec to the next.
typedef struct ProcessImage {
    pid_t pid;
    AddressSpace *space;
    const struct ProcessImage *forked_from; // whose generated code it has too; or NULL
    bool has_dump;
} ProcessImage;

typedef struct PerfProcesses PerfProcesses;

// `is_live` says that the files which the records name are those that ran. The rest is borrowed.
PerfProcesses *perf_processes_new(ModuleSet *modules, JitFiles *jit_files, bool is_live);
void perf_processes_free(PerfProcesses *processes);

// The build that a path stands for in mappings that do not say.
void perf_processes_set_build_id(PerfProcesses *processes, const char *path, BuildId id);
// Takes records in order of time, and ignores those of other kinds. False if it is too short.
bool perf_processes_follow(PerfProcesses *processes, const PerfRecord *record);

// As of the last record. The image lasts as long as `processes`.
const ProcessImage *perf_processes_image(PerfProcesses *processes, pid_t pid);
const AddressSpace *perf_processes_kernel(const PerfProcesses *processes);

// Reads every jitdump that was announced, so that each damaged one is counted.
void perf_processes_read_dumps(PerfProcesses *processes, Diagnostics *diagnostics);
// The generated code at an address of an image that has ended, or NULL.
const SourceFrame *perf_processes_generated(PerfProcesses *processes, const ProcessImage *image,
                                            uint64_t runtime_address, uint64_t time_ns,
                                            Diagnostics *diagnostics);
