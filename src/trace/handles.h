// Numbers for addresses, given in order of appearance so that they are the same on every run.
#pragma once

#include "trace/api.h"

typedef struct Handles Handles;

Handles *handles_new(void);
void handles_free(Handles *handles);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Handles, handles_free)

// Counted from 1 for each kind of handle. An address that the library gives out gets a new number
// if the shape says that it is new, or if its last use may have released it. To bound memory, an
// address is forgotten once a few hundred thousand others have been seen since its last use.
uint64_t handles_number(Handles *handles, const StreamHeader *origin, const Shape *shape,
                        uint64_t address, bool is_from_library);
// The kind of handle that the address last was, or NULL.
const char *handles_find_kind(const Handles *handles, const StreamHeader *origin, uint64_t address);
