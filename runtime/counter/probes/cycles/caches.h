// Three levels of data cache, each of which drops its oldest line, wherever that lies.
//
// Lines are not aligned: one lies around the grain of 16 bytes that missed. Otherwise shifting the
// heap would decide which objects straddle two, which moves the cost of a tree by several percent.
//
// A byte for each grain says which levels hold it, so a hit needs one load and changes nothing. The
// price of a miss depends on whether a prefetcher would have seen it coming, and on how many others
// the processor could wait for at the same time.
#pragma once

#include "probes/cycles/sites.h"

enum { LINE_BYTES = 64 };

void caches_init(void);
const uint8_t *caches_grains(void);

// Goes through a range in order, as a repeated instruction or the kernel does.
void caches_sweep(Site *site, uint64_t start, uint64_t size);
void caches_drop_page(uint64_t address);
// A misprediction throws away the work in which later misses would have started.
void caches_end_overlap(void);
