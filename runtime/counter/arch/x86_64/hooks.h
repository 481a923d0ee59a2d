// hooks.S's routines, through which translated code keeps the call stack, and the layouts that
// they rely on.
#pragma once

#define HELPER_STACK_BYTES 65536
#define FRAME_BYTES 32
#define FRAME_SP 0
#define FRAME_EDGE 8
#define FRAME_ENTERED_AT 16
#define FRAME_OPENS 24
#define EDGE_INCLUSIVE 8

#ifndef __ASSEMBLER__

// Jumped to in place of a `ret`. The first closes frames itself, which spares it the switch to
// the helper stack; the second is for when objects are skipped.
extern const char hooks_return[], hooks_return_slowly[];

// Called on the helper stack: callstack.h's hooks, with the flags preserved.
extern const char hooks_on_wrong_guess[], hooks_on_call[], hooks_on_tail_call[],
    hooks_on_stack_jump[];

// Calls an ordinary function from a hook, which must leave every register as it was.
static inline __attribute__((always_inline)) void hooks_call(void (*function)(void))
{
    __asm__ volatile("call hooks_call_preserving" : : "a"(function) : "memory", "cc");
}

#endif
