// The kernel's side of sampling a process: an event and a ring buffer for each processor.
#pragma once

#include "format/perf_queue.h"

#include <sys/types.h>

typedef struct EventRings EventRings;

// 0 if this process may sample, or else the errno with which the kernel refuses.
int event_rings_probe(void);

// Samples `pid` from its next exec, and all that it starts, about once in `interval_ns` of CPU
// time: by hardware cycles where there are any, and in the kernel too where that is allowed.
EventRings *event_rings_open(pid_t pid, uint64_t interval_ns, GError **error);
void event_rings_free(EventRings *rings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventRings, event_rings_free)

const struct perf_event_attr *event_rings_attributes(const EventRings *rings);

// Blocks until a ring is worth emptying. False once event_rings_stop() has been called.
bool event_rings_wait(EventRings *rings);
// Ends sampling. It may be called from another thread than the one that waits.
void event_rings_stop(EventRings *rings);
// Empties each ring once.
void event_rings_drain(EventRings *rings, PerfConsumer *consume, void *context);

// The CPU time that one sample stands for. Ask once the process has been reaped.
double event_rings_sample_ns(const EventRings *rings);
// All the CPU time of the processes, in the kernel too.
uint64_t event_rings_cpu_ns(const EventRings *rings);
