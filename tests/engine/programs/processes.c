// Each way of starting a process. A child that works runs two million instructions.
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static char *worker[] = {"renamed", "work", NULL};

static int status_of(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

static void work(void)
{
    spin(1000000);
}

static void by_fork(void)
{
    pid_t child = fork();
    if (child == 0) {
        work();
        _exit(7);
    }
    CHECK(WEXITSTATUS(status_of(child)) == 7);
}

static void by_vfork(void)
{
    static volatile int seen;
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        seen = 1; // NOLINT(clang-analyzer-unix.Vfork)
        execv("/proc/self/exe", worker);
        _exit(1);
    }
    CHECK(status_of(child) == 0 && seen);
}

static void by_spawn(void)
{
    pid_t child;
    CHECK(posix_spawn(&child, "/no/such/program", NULL, NULL, worker, environ) == ENOENT);
    CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, worker, environ) == 0);
    CHECK(status_of(child) == 0);
}

static void by_descriptor(void)
{
    CHECK(execv("/etc/passwd", worker) == -1 && errno == EACCES);
    fexecve(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), worker, environ);
    exit(1);
}

static void *fork_and_wait(void *unused)
{
    by_fork();
    return unused;
}

static void from_a_thread(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, fork_and_wait, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

static void end_child_with(int number)
{
    int channel[2];
    char byte = 0;
    CHECK(pipe(channel) == 0);
    pid_t child = fork();
    if (child == 0) {
        work();
        CHECK(write(channel[1], &byte, 1) == 1);
        for (;;)
            pause();
    }
    CHECK(read(channel[0], &byte, 1) == 1 && kill(child, number) == 0);
    CHECK(WTERMSIG(status_of(child)) == number);
}

static void terminated(void)
{
    end_child_with(SIGTERM);
}

static void killed(void)
{
    end_child_with(SIGKILL);
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {
        SCENARIO(work),       SCENARIO(by_fork),       SCENARIO(by_vfork),
        SCENARIO(by_spawn),   SCENARIO(by_descriptor), SCENARIO(from_a_thread),
        SCENARIO(terminated), SCENARIO(killed),        {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}
