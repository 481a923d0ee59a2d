// Three levels of data cache, each of which drops its oldest line, wherever that lies.
//
// A byte for each line says which levels hold it, so a hit needs one load and changes nothing. The
// price of a miss depends on whether a prefetcher would have seen it coming, and on how many others
// the processor could wait for at the same time.
#pragma once

#include "probes/cycles/sites.h"

enum { LINE_BYTES = 1 << LINE_SHIFT };

void caches_init(void);
const uint8_t *caches_lines(void);

// Goes through a range in order, as a repeated instruction or the kernel does.
void caches_sweep(Site *site, uint64_t start, uint64_t size);
void caches_drop_page(uint64_t address);
// A misprediction throws away the work in which later misses would have started.
void caches_end_overlap(void);
