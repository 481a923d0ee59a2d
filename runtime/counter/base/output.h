// This process's record. No descriptor stays open, where the guest could see or close it.
#pragma once

#include "base/host.h"
#include "record.h"

// Also after fork, for the child.
void output_create(void);
void output_delete(void);
const char *output_name(void);

// Mapped from the file, so that it survives SIGKILL.
RecordHeader *output_header(void);

// Adds to the chunk being written if it has this type and holds repeated items; else starts one.
void output_write(RecordChunkType type, const void *item, size_t size);
void output_write_with_text(RecordChunkType type, const void *item, size_t size, const char *text);

// Puts what has been written beyond the reach of output_discard().
void output_commit(void);
void output_discard(void);

void output_disturb(RecordDisturbance cause);
// Those since the last call.
uint32_t output_take_disturbances(void);

void output_note_use(RecordUse use);
uint32_t output_take_uses(void);

// End the process because it cannot be counted exactly.
_Noreturn void refuse(const char *cause);
_Noreturn void refuse_at(const char *cause, uint64_t address);
