// What a running process and its descendants have used, as /proc tells it.
#pragma once

#include <sys/types.h>

typedef struct {
    // User and system, with that of the children that they waited for. It is 0 if one ignores
    // SIGCHLD, since the kernel then forgets its children's.
    double cpu_ns;
    double peak_rss_bytes; // the sum of each one's own peak
} FamilyUsage;

FamilyUsage family_usage(pid_t root);
// Sets each one's peak to what it holds now.
void family_forget_peak(pid_t root);
