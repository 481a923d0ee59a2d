// A library function that costs next to nothing, so that tracing it shows the tracer's own cost.
#pragma once

enum traced_flags { TRACED_READ = 1, TRACED_WRITE = 2, TRACED_SYNC = 16 };

int traced_put(void *queue, enum traced_flags flags, long size, const char *label);
int traced_add(void *queue, enum traced_flags flags, long size);
