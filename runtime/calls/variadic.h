// Forwarding of variadic functions, which needs assembly.
#pragma once

#include <stdbool.h>

// Whether a call with that return address is a jump from inside a variadic function. It then has
// the same frame as that function, since the forwarding code takes no room on the stack.
static inline bool is_variadic_tail_call(const void *caller)
{
#ifdef __x86_64__
    extern const char tare_variadic_return[] __attribute__((visibility("hidden")));
    return caller == tare_variadic_return;
#else
    (void)caller;
    return false;
#endif
}
