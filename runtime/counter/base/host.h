// What the engine has in place of libc once the guest runs: system calls, memory and text.
//
// libc would use the guest's fs and vector registers, so only host_call_library() may reach it.
// The few <string.h> functions that the engine uses are its own, in arch/.
#pragma once

#include <errno.h>
#include <limits.h>
#include <linux/limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>

#include "machine.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MINIMUM(a, b) ((a) < (b) ? (a) : (b))
#define MAXIMUM(a, b) ((a) > (b) ? (a) : (b))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define PAGE_BYTES UINT64_C(4096)
#define MEBIBYTE (UINT64_C(1) << 20)
#define GIBIBYTE (UINT64_C(1) << 30)

// The address space, which is the same in every run.
#define LAYOUT_PROGRAM UINT64_C(0x400000)
#define LAYOUT_LIBRARIES UINT64_C(0x10000000)
#define LAYOUT_ENGINE UINT64_C(0x44000000) // as linked
#define LAYOUT_ENGINE_END UINT64_C(0x7fff0000)
#define LAYOUT_RESERVE UINT64_C(0x2e0000000000) // host_reserve()
#define LAYOUT_RESERVE_END UINT64_C(0x2f0000000000)
#define LAYOUT_HEAP UINT64_C(0x2f0050000000) // whose low 32 bits no other guest memory has
#define LAYOUT_MAPPINGS UINT64_C(0x300080000000)
#define LAYOUT_MAPPINGS_END UINT64_C(0x4f0000000000)
#define LAYOUT_STACK_END UINT64_C(0x500000000000)
#define LAYOUT_HOST UINT64_C(0x700000000000) // the engine's libraries and first stack
#define LAYOUT_END UINT64_C(0x800000000000)

static inline uint64_t page_floor(uint64_t address)
{
    return address & -PAGE_BYTES;
}

static inline uint64_t page_ceiling(uint64_t address)
{
    return page_floor(address + PAGE_BYTES - 1);
}

static inline int32_t load_int32(const void *from)
{
    int32_t value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
}

static inline void store_int32(void *to, int32_t value)
{
    __builtin_memcpy(to, &value, sizeof value);
}

// KERNEL(close, descriptor) gives the result, or a negated errno.
#define KERNEL(name, ...) KERNEL_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_PADDED(number, a, b, c, d, e, f, ...)                                               \
    kernel_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

void host_init(void);

// Runs `function` with the engine's own fs, and keeps the guest's vector registers from it.
void host_call_library(void (*function)(void *), void *argument);

// Zeroed memory that costs nothing until it is touched and is never returned.
void *host_reserve(size_t size, size_t alignment);

// Zeroes a large array by giving its pages back.
void host_wipe(void *memory, size_t size);

typedef struct {
    void *start;
    size_t size;
} Bytes;

// Finds any accidental change. It keeps nothing secret.
uint64_t host_digest(Bytes bytes);

typedef struct {
    size_t length;
    char bytes[PATH_MAX + 64];
} Text;

// These keep the text terminated, and drop what does not fit.
void text_set(Text *text, const char *string);
void text_append(Text *text, const char *string);
void text_append_number(Text *text, uint64_t number, unsigned base);

// The path of an open file, as the kernel names it.
bool text_set_descriptor_path(Text *text, long descriptor);

// Reads lower-case digits and moves `*text` past them.
uint64_t text_read_number(const char **text, unsigned base);

bool text_starts_with(const char *text, const char *prefix);
const char *text_file_name(const char *path);
