// Finding the guest's state when a signal stops translated code, and making the count agree.
#pragma once

#include "arch/arch.h"

// `registers` are the host's, and become the guest's. A fault can be recovered from wherever one
// can happen. Otherwise it fails, changing nothing, unless stopped between two guest instructions.
bool recover_guest_state(Registers *registers, bool faulted);
