// Copying what arguments point to, without trusting the pointers. Nothing here changes errno.
#pragma once

#include "recording.h"
#include "shim.h"

#include <stddef.h>

// Notes the memory that is always readable.
void capture_prepare(void);

// Asks the kernel whether the page can be read.
bool capture_probe(uintptr_t address);

// Copies readable memory, in a string only up to its NUL, and returns how much. It does without
// libc, whose functions a sanitizer in the program would replace with ones that end the program.
static inline size_t capture_copy(void *out, uintptr_t from, size_t size, bool is_string)
{
    typedef uint64_t __attribute__((aligned(1), may_alias)) Word;
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    size_t done = 0;
    for (; done + sizeof(Word) <= size; done += sizeof(Word)) {
        uint64_t word = *(const volatile Word *)(from + done);
        if (is_string && (word - ones) & ~word & ones << 7)
            break;
        *(Word *)((char *)out + done) = word;
    }
    for (; done < size; done++)
        if (!(((char *)out)[done] = *(const volatile char *)(from + done)) && is_string)
            break;
    return done;
}

// Writes a CaptureHeader and its bytes, and returns the end of what it wrote.
uint8_t *capture_write(uint8_t *out, const Capture *capture, const TareCall *call,
                       const Control *control, bool is_exit);
