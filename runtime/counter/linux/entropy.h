// The guest's random bytes: ChaCha20 under the key in --secret. They repeat for whoever has the
// key, and nobody else can foretell them.
//
// Each process reads a stream of its own. A stream's number is no secret: it follows from the
// world, and from which child of which process this is, whatever any of them has drawn.
#pragma once

#include "linux/thread.h"

// Says whether the descriptor held a whole key. Without one, the key is all zeros.
bool entropy_read_secret(int descriptor);
// A descriptor from which the next program can read it, whichever user that runs as.
long entropy_pass_secret(void);

void entropy_start_stream(uint64_t number);
// For the next child, or the next program.
uint64_t entropy_new_stream(void);

// Bytes that every program is given unasked.
void entropy_take(void *to, size_t size);

// These note that the program drew them. The second returns `size`, or -EFAULT.
uint64_t entropy_next(void);
long entropy_fill(uint64_t address, size_t size);

long entropy_get_random(Thread *thread, Syscall *call);
