// From fork to exec. Only process.c uses this.
#pragma once

#include "base/process.h"

typedef struct {
    pid_t pid;      // also its session and its process group
    int output_fd;  // does not block
    int capture_fd; // likewise; -1 unless standard output is captured
} Spawned;

bool spawn(const Command *command, const ProcessOptions *options, Spawned *child, GError **error);
