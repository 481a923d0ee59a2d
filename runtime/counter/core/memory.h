// The guest's address space: what is mapped where, and safe access to it.
#pragma once

#include "base/host.h"

enum {
    REGION_FILE = 1 << 0,
    REGION_SHARED = 1 << 1,
    REGION_PATCHED = 1 << 2,    // a file's code that has been writable, or is likely to go
    REGION_TRANSLATED = 1 << 3, // the cache may hold code from it
    REGION_STACK = 1 << 4,      // which write-protecting a page would keep from growing
    REGION_ONE_STACK = 1 << 5,  // mapped as a stack, as a thread's is
    REGION_UNSHARED = 1 << 6,   // mapped as shared, but nothing else has it yet
};

typedef struct {
    uint64_t start, end;
    uint8_t protection;
    uint8_t traits;
} Region;

typedef enum {
    CODE_FIXED,   // a file's, and read-only: a change is rare and flushes the whole cache
    CODE_WATCHED, // cannot change without a fault or a system call
    CODE_CHECKED, // can
} CodeStability;

typedef struct {
    uint64_t start, end;
    CodeStability stability;
} CodeSpan;

// Valid until the next change.
const Region *memory_find(uint64_t address);
bool memory_is_free(uint64_t start, uint64_t end);
bool memory_has_code_between(uint64_t start, uint64_t end);

// The lowest free address with room, among the libraries or among the other mappings; or 0.
uint64_t memory_find_near_gap(uint64_t size);
uint64_t memory_find_far_gap(uint64_t size);

// Discards the translations of code that is about to change or go.
void memory_release_code(uint64_t start, uint64_t end);

// These record what the kernel has done.
void memory_add(Region region);
void memory_remove(uint64_t start, uint64_t end);
void memory_protect(uint64_t start, uint64_t end, int protection);

// The executable memory around `address`; empty if it has none.
CodeSpan memory_code_span(uint64_t address);
void memory_note_code(uint64_t start, uint64_t end);
void memory_forget_code(void);

// The word there if it is as fixed as a file's code; else 0. Once it has been noted as code, a
// change flushes the cache.
uint64_t memory_read_constant(uint64_t address);

// To be called before another process or mapping can get at memory that is mapped as shared.
void memory_share(void);

// Whether other executable memory has an address with the same low 32 bits.
bool memory_has_code_alias(uint64_t address);

// These fail where the guest's own access would fault.
bool memory_read(void *to, uint64_t address, size_t size);
bool memory_write(uint64_t address, const void *from, size_t size);
bool memory_read_text(Text *text, uint64_t address);
// -1 if it is unreadable.
long memory_string_length(uint64_t address);

// 0 or -EFAULT, for the result of a system call.
static inline long memory_give(uint64_t address, const void *from, size_t size)
{
    return memory_write(address, from, size) ? 0 : -EFAULT;
}
