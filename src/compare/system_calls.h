// The system calls in two profiles of the cycle model, told apart by name.
#pragma once

#include "model/edits.h"
#include "model/profile.h"

// Its strings are the profiles'.
typedef struct {
    const char *name;
    int64_t calls[SIDES], cycles[SIDES];
    // The user's function whose number of them changed most or, if none did, that makes the most.
    const char *caller;
    bool waits; // it is there to wait, for a time, a device, a lock or another process
} SystemCall;

// Of SystemCall: all that either side makes, from the largest change in their number. Both profiles
// must have the model's columns.
GArray *system_calls_compare(const Profile *base, const Profile *head);
// The name of the one that the stack ends in, or NULL.
const char *system_call_at(const Profile *profile, StackId stack);
