// Copying what arguments point to, without trusting the pointers. Nothing here changes errno.
#pragma once

#include "recording.h"
#include "shim.h"

// Notes the memory that is always readable.
void capture_prepare(void);

// Writes a CaptureHeader and at most `limit` bytes, and returns the end of what it wrote.
uint8_t *capture_write(uint8_t *out, const Capture *capture, const TareCall *call, uint32_t limit);
