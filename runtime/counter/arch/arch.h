// All that the engine needs from a processor, and so the checklist for a port. Code outside arch/
// includes this header and no other of arch/.
//
// A port is a folder here, named as Meson names the processor. It writes the first four headers
// below, whose types are its own, and implements the rest as they stand.
#pragma once

// Its names and the system call instruction. base/host.h needs these too, so it includes nothing.
#include "machine.h"
// The saved registers, the words shared with translated code, and the routines that pass between
// that code and the engine.
#include "gate.h"
// The Shape of an instruction: its length, its Kind and what it does to the flags.
#include "decode.h"
// The processor that the guest is shown, and the vector state of the real one.
#include "cpu.h"

// The registers of system calls and signal handlers, and the instructions that are emulated.
#include "arch/abi.h"
// The sequences that translations are made of.
#include "arch/emit.h"
// For the model of cycles: what instructions cost, and its own sequences.
#include "arch/effects.h"
#include "arch/emit_model.h"
// Recognising what linkers and Valgrind's headers put in a program.
#include "arch/patterns.h"
// The table through which indirect branches find their translations.
#include "arch/targets.h"

// A port also has the few <string.h> functions of x86_64/string.c, which use no vector register,
// and base/host.h's host_init() and host_call_library(). linux/ still names the older system
// calls, such as open and poll, which a newer processor lacks.
