// How code inside a measured process switches the allocation recorder on and off. Look the function
// up once with dlsym(RTLD_DEFAULT, ALLOC_CONTROL_SYMBOL); it is absent unless memory is measured.
#pragma once

#include <stdint.h>

#define ALLOC_CONTROL_SYMBOL "tare_alloc_control"

typedef enum {
    ALLOC_OPEN_WINDOW, // closes the one before it
    ALLOC_PAUSE,       // also how a window is closed
    ALLOC_RESUME,      // the latest window
} AllocRequest;

// Acts on all threads and processes at once, and makes no system call. Returns the latest window's
// number, under which tare finds its figures, or 0 if there is none or all 65,535 are used up.
typedef uint32_t AllocControl(AllocRequest request);
