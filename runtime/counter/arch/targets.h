// How indirect branches find their translations. Only an address's low 32 bits tell it from others.
#pragma once

#include "base/host.h"

// The ways into a block. All but the first have nothing pending.
typedef enum {
    ENTRY_BODY,
    ENTRY_JUMP,   // by an indirect jump, with the scratch register spilled
    ENTRY_CALL,   // by an indirect call, likewise, and with a host return address to drop
    ENTRY_RETURN, // by a return, with the guest's address to drop; if it can, after the host's call
    ENTRY_KINDS,
} EntryKind;

// After emit_init(). With a probe, it also reserves the shadow of the stack.
void targets_init(void);

// `entries` are host addresses by EntryKind; a branch whose kind has 0 leaves for the engine.
void targets_offer(uint64_t address, const uint32_t *entries);
void targets_withdraw(uint64_t address);
void targets_withdraw_all(void);

// A word for each word of any stack: 4 GiB, by the low 32 bits of the address.
extern char *targets_shadow;
