// How long this thread has been ready to run while another had the core.
#pragma once

#include "common/keep_errno.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The second of the file's three numbers, or 0 on a kernel that keeps none.
static inline uint64_t read_queued_ns(void)
{
    KEEP_ERRNO;
    char text[128] = "";
    int fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    const char *space = read(fd, text, sizeof text - 1) > 0 ? strchr(text, ' ') : NULL;
    close(fd);
    return space ? strtoull(space, NULL, 10) : 0;
}
