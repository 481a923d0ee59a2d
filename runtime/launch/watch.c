#include "watch.h"

#include "common/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_PROCESSES = 64,
    SHORTEST_PAUSE_NS = 500000,
    // Pauses grow, so that looking stays a small part of any run.
    PAUSE_PER_LOOK = 20,
    LOOKS_PER_ELAPSED = 100,
};

typedef struct {
    pid_t processes[MOST_PROCESSES];
    size_t count;
    int runnable; // threads that run or want to
} Family;

// Empty if the thread has gone.
static void read_thread_file(DIR *threads, const char *thread, const char *name, char *text,
                             size_t size)
{
    char path[NAME_MAX + 16];
    snprintf(path, sizeof path, "%s/%s", thread, name);
    int fd = openat(dirfd(threads), path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

static void look_at_thread(Family *family, DIR *threads, const char *thread)
{
    char text[1024];
    read_thread_file(threads, thread, "stat", text, sizeof text);
    const char *name_end = strrchr(text, ')');
    family->runnable += name_end && strncmp(name_end, ") R", 3) == 0;

    read_thread_file(threads, thread, "children", text, sizeof text);
    char *rest = text;
    for (long child; family->count < MOST_PROCESSES && (child = strtol(rest, &rest, 10)) > 0;)
        family->processes[family->count++] = (pid_t)child;
}

// Counts no further than two.
static int count_runnable(pid_t root)
{
    Family family = {{root}, 1, 0};
    for (size_t i = 0; i < family.count && family.runnable < 2; i++) {
        char path[32];
        snprintf(path, sizeof path, "/proc/%d/task", family.processes[i]);
        DIR *threads = opendir(path);
        if (!threads)
            continue;
        for (struct dirent *entry; family.runnable < 2 && (entry = readdir(threads));) {
            if (entry->d_name[0] != '.')
                look_at_thread(&family, threads, entry->d_name);
        }
        closedir(threads);
    }
    return family.runnable;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool ends_within(int pidfd, int64_t pause_ns)
{
    struct timespec pause = {pause_ns / NS_PER_SECOND, pause_ns % NS_PER_SECOND};
    return ppoll(&(struct pollfd){pidfd, POLLIN, 0}, 1, &pause, NULL) != 0;
}

void watch_until_end(pid_t child, LaunchReport *report)
{
    int pidfd = (int)syscall(SYS_pidfd_open, child, 0);
    if (pidfd < 0)
        return;
    int64_t start_ns = read_clock_ns(CLOCK_MONOTONIC);
    int64_t last_ns = start_ns;
    for (int64_t pause_ns = SHORTEST_PAUSE_NS; !ends_within(pidfd, pause_ns);) {
        int64_t cost_ns = -read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        int runnable = count_runnable(child);
        cost_ns += read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (ends_within(pidfd, 0))
            break;

        int64_t now_ns = read_clock_ns(CLOCK_MONOTONIC);
        report->watch.idle_ns += runnable == 0 ? now_ns - last_ns : 0;
        report->watch.overlap_ns += runnable > 1 ? now_ns - last_ns : 0;
        report->watch.watched_ns = now_ns - start_ns;
        last_ns = now_ns;
        pause_ns = larger(SHORTEST_PAUSE_NS, larger(cost_ns * PAUSE_PER_LOOK,
                                                    report->watch.watched_ns / LOOKS_PER_ELAPSED));
    }
    close(pidfd);
}
