// What the translations of files' code depend on: the pages that the translator has read, and the
// read-only words that it has taken for constants. Where all of these are the same, so is the
// meaning of the translations, in whatever process.
#pragma once

#include "base/host.h"

void sources_note_code(uint64_t start, uint64_t end);
void sources_note_constant(uint64_t address, uint64_t value);
void sources_forget(void);

// All that have been noted. It is empty if that cannot be said.
Bytes sources_list(void);

// Room for another process's list; NULL if `size` is too much.
void *sources_room(size_t size);
// Whether this process has the same at every one.
bool sources_hold(Bytes list);
void sources_note_all(Bytes list);
