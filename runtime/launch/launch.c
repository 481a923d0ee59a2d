// tare-launch PROGRAM ARGV...: runs the command on request, and reports what it cost.
//
// A process's peak RSS starts at that of the process that spawned it, so a command must come from
// one smaller than itself. Being small also makes this the cheapest place to spawn from.
#include "common/clock.h"
#include "layout.h"
#include "protocol.h"
#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    // Helpers that exit when their parent's pipe closes need a moment to notice.
    GRACE_NS = 1000000000,
    GRACE_STEP_US = 100,
    CHILD_STACK_BYTES = 32768,
};

typedef struct {
    const char *program;
    char **argv;
    int exec_errno;
    bool can_set_layout, sets_layout;
    cpu_set_t allowed_cores;
    int core; // that the launcher is pinned to, or -1
    int own_schedule_fd;
} Launcher;

// A thread's /proc/PID/schedstat; zeros on a kernel that has none.
typedef struct {
    int64_t cpu_ns, queued_ns;
} Schedule;

static Schedule read_schedule(int fd)
{
    char text[96] = "";
    Schedule schedule = {0};
    if (pread(fd, text, sizeof text - 1, 0) > 0) {
        char *rest = NULL;
        schedule.cpu_ns = strtoll(text, &rest, 10);
        schedule.queued_ns = strtoll(rest, NULL, 10);
    }
    return schedule;
}

// `child` has ended and is not yet reaped.
static void inspect_threads(pid_t child, LaunchReport *report)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/schedstat", child);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    Schedule first_thread = read_schedule(fd);
    close(fd);
    report->queued_ns += first_thread.queued_ns;
    report->first_thread_cpu_ns = first_thread.cpu_ns;
    clockid_t all_threads = 0;
    if (first_thread.cpu_ns && clock_getcpuclockid(child, &all_threads) == 0)
        report->all_threads_cpu_ns = read_clock_ns(all_threads);
}

// The child inherits it.
static void pin(Launcher *launcher, int core)
{
    if (core == launcher->core)
        return;
    cpu_set_t cores = launcher->allowed_cores;
    if (core >= 0) {
        CPU_ZERO(&cores);
        CPU_SET(core, &cores);
    }
    sched_setaffinity(0, sizeof cores, &cores);
    launcher->core = core;
}

// Shares the launcher's memory until exec.
static int become_command(void *data)
{
    Launcher *launcher = data;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (launcher->sets_layout)
        layout_await();
    execv(launcher->program, launcher->argv);
    launcher->exec_errno = errno;
    return 127;
}

static void add_usage(LaunchReport *report, const struct rusage *usage)
{
    report->cpu_ns += usage_cpu_ns(usage);
    if (usage->ru_maxrss * 1024LL > report->peak_rss_bytes)
        report->peak_rss_bytes = usage->ru_maxrss * 1024LL;
    report->written_blocks += usage->ru_oublock;
}

// What the command put in the background is its work too, so the run lasts until that has ended.
static void reap(pid_t child, int64_t start_ns, LaunchReport *report)
{
    struct rusage usage = {0};
    wait4(child, &report->wait_status, 0, &usage);
    add_usage(report, &usage);
    int64_t deadline_ns = start_ns + report->wall_ns + (report->wait_status == 0 ? GRACE_NS : 0);
    for (pid_t ended; !report->left_children && (ended = wait4(-1, NULL, WNOHANG, &usage)) >= 0;) {
        if (ended > 0) {
            add_usage(report, &usage);
            continue;
        }
        usleep(GRACE_STEP_US);
        report->wall_ns = read_clock_ns(CLOCK_MONOTONIC) - start_ns;
        report->left_children = start_ns + report->wall_ns > deadline_ns;
    }
}

static LaunchReport run_once(Launcher *launcher, const LaunchRequest *request)
{
    _Alignas(16) static char stack[CHILD_STACK_BYTES];
    lseek(STDIN_FILENO, 0, SEEK_SET);
    launcher->exec_errno = 0;
    launcher->sets_layout = launcher->can_set_layout && request->layout;
    int64_t start_ns = read_clock_ns(CLOCK_MONOTONIC);
    pid_t child =
        clone(become_command, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, launcher);
    if (child < 0)
        return (LaunchReport){.exec_errno = errno};

    // Pinned runs share their core on purpose, so how long they queue tells nothing.
    bool inspects = launcher->core < 0;
    Schedule before = inspects ? read_schedule(launcher->own_schedule_fd) : (Schedule){0};
    LaunchReport report = {.exec_errno = launcher->exec_errno};
    if (launcher->sets_layout)
        report.cpu_ns = -layout_set(child, request->layout);
    if (request->watches)
        watch_until_end(child, &report);
    siginfo_t ending;
    waitid(P_PID, child, &ending, WEXITED | WNOWAIT);
    report.wall_ns = read_clock_ns(CLOCK_MONOTONIC) - start_ns;
    if (inspects && !request->watches)
        report.queued_ns = read_schedule(launcher->own_schedule_fd).queued_ns - before.queued_ns;
    if (inspects)
        inspect_threads(child, &report);
    reap(child, start_ns, &report);
    return report;
}

int main(int argc, char **argv)
{
    if (argc < 3 || fcntl(LAUNCH_SOCKET_FD, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("tare-launch is started by tare, and of no use by itself\n", stderr);
        return 2;
    }
    Launcher launcher = {
        .program = argv[1],
        .argv = argv + 2,
        .can_set_layout = layout_is_possible(argv[1]),
        .core = -1,
        .own_schedule_fd = open("/proc/self/schedstat", O_RDONLY | O_CLOEXEC),
    };
    sched_getaffinity(0, sizeof launcher.allowed_cores, &launcher.allowed_cores);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    LaunchRequest request;
    while (recv(LAUNCH_SOCKET_FD, &request, sizeof request, 0) == sizeof request) {
        pin(&launcher, request.core);
        LaunchReport reports[LAUNCH_MOST_RUNS];
        int count = 0;
        int64_t end_ns = read_clock_ns(CLOCK_MONOTONIC) + request.again_ns;
        for (bool goes_on = true; goes_on && count < LAUNCH_MOST_RUNS; count++) {
            reports[count] = run_once(&launcher, &request);
            goes_on = reports[count].wait_status == 0 && !reports[count].left_children &&
                      read_clock_ns(CLOCK_MONOTONIC) < end_ns;
        }
        send(LAUNCH_SOCKET_FD, reports, count * sizeof *reports, MSG_NOSIGNAL);
    }
    return 0;
}
