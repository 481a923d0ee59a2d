// Client requests made on behalf of a program that has none, whenever it reaches a given address.
#pragma once

#include "base/host.h"

// Takes ACTION:ADDRESS, as record.h describes it. Fails if it is malformed or one too many.
bool windows_add(const char *text);

// The addresses are those of the executable as it was linked, until this moves them.
void windows_relocate(uint64_t bias);
void windows_drop(void);

bool windows_has_request_at(uint64_t address);
void windows_make_requests(uint64_t address);
