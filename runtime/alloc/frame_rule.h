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

// `header` is the loaded .eh_frame_hdr of the object that holds `address`. It is trusted, as it is
// when an exception is thrown.
FrameRule frame_rule_find(const uint8_t *header, uintptr_t address);
