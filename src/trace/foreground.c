#include "trace/foreground.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { LINGER_S = 5, SIGNAL_STATUS_BASE = 128 };

static int start(const Command *command, const char *program, const sigset_t *mask, pid_t *pid)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawn(pid, program, NULL, &attributes, command->argv, command->environment);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

// Reaps every child that has ended, and returns whether any is left. Clears `*pid` once it has.
static bool reap(pid_t *pid, int *ending)
{
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
        if (ended == *pid) {
            *ending = status;
            *pid = 0;
        }
    return ended == 0;
}

// Returns whether children are left.
static bool wait_for_all(pid_t pid, const sigset_t *signals, int *ending)
{
    gint64 deadline_us = 0;
    while (reap(&pid, ending)) {
        siginfo_t sender;
        if (pid) {
            // What the terminal sends reaches the command without help.
            int number = sigwaitinfo(signals, &sender);
            if (number > 0 && number != SIGCHLD && sender.si_code != SI_KERNEL)
                kill(pid, number);
            continue;
        }
        deadline_us = deadline_us ?: g_get_monotonic_time() + LINGER_S * G_USEC_PER_SEC;
        gint64 left_us = MAX(deadline_us - g_get_monotonic_time(), 0);
        struct timespec left = {left_us / G_USEC_PER_SEC, left_us % G_USEC_PER_SEC * 1000};
        if (sigtimedwait(signals, &sender, &left) != SIGCHLD)
            return true;
    }
    return false;
}

bool foreground_run(const Command *command, int *status, Diagnostics *diagnostics, GError **error)
{
    g_autofree char *program = command_find_program(command, error);
    if (!program)
        return false;
    sigset_t signals, before;
    sigemptyset(&signals);
    const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        sigaddset(&signals, numbers[i]);
    sigprocmask(SIG_BLOCK, &signals, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t pid = 0;
    int ending = 0, failure = start(command, program, &before, &pid);
    if (!failure && wait_for_all(pid, &signals, &ending))
        diagnostics_warn(diagnostics, "left-running", NULL, "make it wait for them",
                         "the command left processes running, whose later calls are not traced");

    // A Ctrl-C that ended the command must not also cost its trace.
    while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
        continue;
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (failure)
        return fail(error, TARE_ERROR_FAILED, "cannot run %s: %s", command->argv[0],
                    g_strerror(failure));

    *status = WIFEXITED(ending) ? WEXITSTATUS(ending) : SIGNAL_STATUS_BASE + WTERMSIG(ending);
    if (WIFSIGNALED(ending))
        diagnostics_warn(diagnostics, "killed", NULL, NULL,
                         "the command was killed by signal %d (%s)", WTERMSIG(ending),
                         strsignal(WTERMSIG(ending)));
    return true;
}
