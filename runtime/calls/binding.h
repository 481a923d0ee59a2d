// Where each wrapped call really goes: to what the dynamic linker would have given its caller.
#pragma once

#include "shim.h"

#include <stdbool.h>
#include <stdint.h>

// Holds for one function and the callers in one object.
typedef struct Binding {
    uintptr_t callers_start, callers_size;
    void *target;
    uint64_t site_offset; // turns a return address into a record's site; or 0
    bool is_internal;     // the library is calling itself
    const struct Binding *next;
} Binding;

extern const Binding *_Atomic bindings[]; // by function

void bindings_prepare(void);

static inline const Binding *binding_find(unsigned function, const void *caller)
{
    const Binding *binding = bindings[function];
    while (binding && (uintptr_t)caller - binding->callers_start >= binding->callers_size)
        binding = binding->next;
    return binding;
}

// Works a binding out and keeps it for binding_find(). If nothing defines the function, ends the
// process as the dynamic linker would have. Leaves errno alone.
Binding binding_make(unsigned function, const void *caller, bool wants_internal_calls);

// For a call that arrives while the recorder is at work. If it is the recorder's own, as when libc
// is what is traced, returns its target. If it comes from a signal handler, returns NULL.
void *binding_for_recorder(unsigned function, const void *caller);

// Passes the call's first two arguments to another function of the library that it went to. False
// if the library has no such function. Leaves errno alone.
bool binding_call_beside(const TareCall *call, unsigned function, uint64_t *result);
