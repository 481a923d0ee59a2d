// What tare and its launcher say to each other: a request, and the reports of its runs in one
// message, over a socket.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { LAUNCH_SOCKET_FD = 3, LAUNCH_MOST_RUNS = 32 };

typedef struct {
    int64_t again_ns; // for how long to start further runs, unless one fails
    int core;         // to pin them to, or -1
    uint64_t layout;  // see layout.h; 0 for the kernel's own
    bool watches;     // whether to look at the command's processes as they run
} LaunchRequest;

typedef struct {
    int exec_errno; // 0 if the program started
    int wait_status;
    bool left_children;
    int64_t wall_ns;
    int64_t cpu_ns;    // user and system, with the children that it waited for
    int64_t queued_ns; // that its first thread, or the launcher at the end, waited for a core
    int64_t first_thread_cpu_ns, all_threads_cpu_ns; // 0 where the kernel does not tell
    int64_t peak_rss_bytes;
    int64_t written_blocks;
    struct {
        int64_t watched_ns; // 0 unless it was watched
        int64_t idle_ns;    // of that, with no thread that ran or wanted to
        int64_t overlap_ns; // with several
    } watch;
} LaunchReport;
