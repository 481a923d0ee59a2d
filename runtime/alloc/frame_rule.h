// How to get from an x86-64 frame to its caller's, as the call frame information in .eh_frame says.
#pragma once

#include <stdint.h>

// Where the frame address is: the stack pointer's value before the call.
typedef enum {
    FRAME_UNDESCRIBED, // there is no information, as in generated code
    FRAME_FROM_STACK,  // rsp + offset
    FRAME_FROM_BASE,   // rbp + offset
    FRAME_REALIGNED,   // stored at rbp + offset, and the caller's rbp is stored at rbp
    FRAME_LAST,        // it has no caller, or one that these rules cannot reach
} FrameKind;

typedef struct {
    int32_t offset;
    int16_t saved_base; // where the caller's rbp is, from the frame address; 0 if still in rbp
    uint16_t kind;      // FrameKind
} FrameRule;

typedef struct {
    const uint8_t *header;      // an object's loaded .eh_frame_hdr
    const uint8_t *start, *end; // of the mapping around it, outside which nothing is read
} FrameTables;

FrameRule frame_rule_find(const FrameTables *tables, uintptr_t address);
