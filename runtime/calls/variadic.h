// Forwarding of variadic functions, which needs assembly.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { ARGUMENT_REGISTERS = 6, VECTOR_REGISTERS = 8 };

// A call's argument registers, laid out as a va_list expects, and where its other arguments start.
typedef struct {
    uint64_t integers[ARGUMENT_REGISTERS];
    uint64_t vectors[VECTOR_REGISTERS][2];
    uintptr_t stack;
} VariadicRegisters;

// A va_list on x86-64.
typedef struct {
    uint32_t integer_offset, real_offset; // of the next registers
    uintptr_t stack, registers;
} VariadicList;

// Named arguments are all in integer registers, or the function is not wrapped.
static inline VariadicList variadic_list(const VariadicRegisters *registers, unsigned named_count)
{
    return (VariadicList){named_count * sizeof(uint64_t), sizeof registers->integers,
                          registers->stack, (uintptr_t)registers};
}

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
