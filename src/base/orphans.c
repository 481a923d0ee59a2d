#include "base/orphans.h"

#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Helpers that exit when their parent's pipe closes need a moment to notice.
enum { GRACE_US = 1000 * 1000, STEP_US = 1000 };

// Being a subreaper is a property of the whole process, so this state is too.
static GHashTable *watched; // pid to whether it is strict
static size_t strict_count;

void orphans_expect(bool strict)
{
    if (strict && strict_count++ == 0)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void stop_expecting(void)
{
    if (--strict_count == 0)
        prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void orphans_watch(pid_t pid, bool strict)
{
    if (!watched)
        watched = g_hash_table_new(NULL, NULL);
    if (pid)
        g_hash_table_insert(watched, GINT_TO_POINTER(pid), GINT_TO_POINTER(strict));
    else if (strict)
        stop_expecting();
}

// An orphan in the session of a process that still runs is that one's business. One in a session of
// its own cannot be traced to anyone, so it falls to the last strict process to end.
static bool belongs_to(pid_t orphan, pid_t leader)
{
    pid_t session = getsid(orphan);
    if (session == leader)
        return true;
    return strict_count == 1 && !g_hash_table_contains(watched, GINT_TO_POINTER(session));
}

// Reaps the orphans of `leader` that have ended, sends `signal_number` to the rest and counts them.
static size_t sweep(pid_t leader, int signal_number)
{
    siginfo_t info;
    if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
        return 0;
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    g_autofree char *list = NULL;
    if (!g_file_get_contents(path, &list, NULL, NULL))
        return 0;

    size_t alive = 0;
    char *at = list;
    for (pid_t child; (child = strtol(at, &at, 10)) > 0;) {
        if (g_hash_table_contains(watched, GINT_TO_POINTER(child)) || !belongs_to(child, leader))
            continue;
        // Reaping one hands its own children to tare, so look again.
        if (waitpid(child, NULL, WNOHANG) == child)
            return sweep(leader, signal_number);
        kill(child, signal_number);
        alive++;
    }
    return alive;
}

static bool outlasts(pid_t leader, int signal_number, int64_t patience_us)
{
    int64_t deadline_us = g_get_monotonic_time() + patience_us;
    while (sweep(leader, signal_number) > 0 || kill(-leader, signal_number) == 0) {
        if (g_get_monotonic_time() >= deadline_us)
            return true;
        g_usleep(STEP_US);
    }
    return false;
}

bool orphans_end(pid_t pid, bool succeeded)
{
    bool strict = g_hash_table_lookup(watched, GINT_TO_POINTER(pid));
    g_hash_table_remove(watched, GINT_TO_POINTER(pid));
    if (!strict) {
        if (!succeeded)
            kill(-pid, SIGKILL);
        return false;
    }
    bool left = outlasts(pid, 0, succeeded ? GRACE_US : 0);
    if (left)
        outlasts(pid, SIGKILL, GRACE_US);
    stop_expecting();
    return left;
}
