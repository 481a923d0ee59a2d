// An instruction's Shape, by way of Zydis. That uses libc and the vector registers, so the engine
// calls this only through host_call_library().
#pragma once

#include "decode.h"

typedef struct {
    Shape shape;
    // How many of its first bytes decide the shape; 0 if it is no instruction.
    size_t key_length;
    // Where its opcode is, if it has no VEX prefix or the like and lies in the one-byte or 0f map.
    // Else -1.
    int opcode_offset;
    bool has_modrm;
} Description;

Description describe(const uint8_t *bytes, size_t available);
