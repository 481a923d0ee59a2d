// Keeping translations true to code that may change.
//
// A writable page is made read-only while it has translations, and a write discards them. A page
// written too often for that to pay, or shared with another mapping, has its blocks compare their
// source each time they run. Discarded code is often there again later, as when a JIT has only
// changed the protection or appended to the page, so a run keeps a copy of its source.
#pragma once

#include "core/cache.h"
#include "core/memory.h"

// Takes charge of the blocks from `first` to the latest, whose source ends at `end`.
void watch_run(Block *first, uint64_t end, CodeStability stability);

// Brings back a discarded run that starts at `address`, if its source, which must end by `limit`,
// is byte for byte what is there now.
bool watch_revive(uint64_t address, uint64_t limit);

// Notes that `exit` now leads to `block`.
void watch_link(const Block *block, const Exit *exit);

bool watch_has_given_up(uint64_t page);
bool watch_has_runs(void);
bool watch_has_room(void);

// Discards the block at `address`, and any other that was translated from there.
void watch_discard_changed(uint64_t address);

// Discards what was translated from the range, and gives its pages their protection back.
void watch_discard(uint64_t start, uint64_t end);

// The same, for a write, and only in pages that were made read-only. Says whether there were any.
bool watch_allow_write(uint64_t start, uint64_t end);

// For cache_flush().
void watch_forget_runs(void);
