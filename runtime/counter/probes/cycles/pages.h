// Which pages have been touched since they were mapped. The first touch is a page fault.
#pragma once

#include "probes/cycles/sites.h"

void pages_init(void);
bool pages_has(uint64_t address);
size_t pages_count(void);
void pages_touch(Site *site, uint64_t address);

// The kernel has taken them away, having moved them to `destination` unless that is 0.
void pages_release(uint64_t start, uint64_t size, uint64_t destination);
