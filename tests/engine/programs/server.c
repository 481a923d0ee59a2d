// A server of several threads and processes, each blocked in another way. For each byte of input
// it runs two million instructions in a thread and as many in a child, and then answers.
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static sem_t asked, answered;
static int down[2], up[2];

__attribute__((noinline)) static void serve(void)
{
    spin(1000000);
}

static void *work(void *unused)
{
    for (;;) {
        CHECK(sem_wait(&asked) == 0);
        serve();
        CHECK(sem_post(&answered) == 0);
    }
    return unused;
}

static void *await_a_signal(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sigwaitinfo(&all, NULL);
    CHECK(!"woken");
    return unused;
}

static void start_children(void)
{
    if (fork() == 0) {
        for (char byte; read(down[0], &byte, 1) == 1;) {
            serve();
            CHECK(write(up[1], &byte, 1) == 1);
        }
        CHECK(!"interrupted");
    }
    if (fork() == 0) {
        poll(NULL, 0, 1000000);
        CHECK(!"woken");
    }
}

static void idle(void)
{
    pthread_t thread;
    CHECK(pipe(down) == 0 && pipe(up) == 0);
    start_children();
    CHECK(sem_init(&asked, 0, 0) == 0 && sem_init(&answered, 0, 0) == 0);
    CHECK(pthread_create(&thread, NULL, work, NULL) == 0);
    CHECK(pthread_create(&thread, NULL, await_a_signal, NULL) == 0);
    int poller = epoll_create1(0);
    struct epoll_event event = {EPOLLIN};
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, STDIN_FILENO, &event) == 0);
    for (char byte;;) {
        CHECK(epoll_wait(poller, &event, 1, -1) == 1 && read(STDIN_FILENO, &byte, 1) == 1);
        CHECK(sem_post(&asked) == 0 && sem_wait(&answered) == 0);
        CHECK(write(down[1], &byte, 1) == 1 && read(up[0], &byte, 1) == 1);
        putchar(byte);
    }
}

static void busy(void)
{
    putchar('.');
    for (;;)
        serve();
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {SCENARIO(idle), SCENARIO(busy), {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}
