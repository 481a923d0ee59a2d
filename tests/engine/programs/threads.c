// Threads that wait for each other in every way, none of which involves the outside world.
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "scenario.h"

enum { THREADS = 4 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static atomic_long shared;
static sem_t never;
static int channel[2];

static pthread_t start(void *(*function)(void *), long argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, (void *)argument) == 0);
    return thread;
}

static void run_all(void *(*function)(void *))
{
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++)
        threads[i] = start(function, i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void *steal(void *unused)
{
    for (long job; (job = shared++) < 3000;) {
        pthread_mutex_lock(&mutex);
        spin(1 + job % 500);
        pthread_mutex_unlock(&mutex);
        spin(1 + job % 1500);
    }
    return unused;
}

static void contend_for_work(void)
{
    run_all(steal);
}

static void *spin_for_turn(void *turn)
{
    while (shared != THREADS - 1 - (long)turn)
        continue;
    shared++;
    return NULL;
}

static void busy_wait(void)
{
    run_all(spin_for_turn);
}

// The first thread's turn began before there was another, and the count shows where it ends.
static void wait_out_the_first_turn(void)
{
    spin(200000);
    start(spin_for_turn, THREADS - 1);
    while (!shared)
        continue;
}

static void *take_turns(void *turn)
{
    pthread_mutex_lock(&mutex);
    for (int round = 0; round < 50; round++) {
        while (shared % THREADS != (long)turn)
            pthread_cond_wait(&changed, &mutex);
        shared++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

static void pass_a_condition(void)
{
    run_all(take_turns);
    CHECK(shared == 50L * THREADS);
}

static void *time_out(void *turn)
{
    struct timespec deadline, now;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += 1000000 * (1 + (long)turn);
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    CHECK(sem_timedwait(&never, &deadline) == -1 && errno == ETIMEDOUT);
    clock_gettime(CLOCK_REALTIME, &now);
    CHECK(now.tv_sec > deadline.tv_sec || now.tv_nsec >= deadline.tv_nsec);
    usleep(1000);
    for (clock_t until = clock() + CLOCKS_PER_SEC / 1000; clock() < until;)
        spin(100);
    return NULL;
}

static void follow_the_clock(void)
{
    sem_init(&never, 0, 0);
    run_all(time_out);
}

static void *echo(void *event)
{
    for (char byte; read(channel[0], &byte, 1) == 1;)
        CHECK(eventfd_write((int)(long)event, byte) == 0);
    return NULL;
}

static void talk_through_descriptors(void)
{
    int event = eventfd(0, 0), poller = epoll_create1(0);
    struct epoll_event ready = {.events = EPOLLIN};
    CHECK(pipe(channel) == 0 && epoll_ctl(poller, EPOLL_CTL_ADD, event, &ready) == 0);
    pthread_t thread = start(echo, event);
    for (char byte = 1; byte < 20; byte++) {
        eventfd_t answer;
        CHECK(write(channel[1], &byte, 1) == 1 && epoll_wait(poller, &ready, 1, -1) == 1);
        CHECK(eventfd_read(event, &answer) == 0 && answer == (eventfd_t)byte);
    }
    close(channel[1]);
    pthread_join(thread, NULL);
}

static void count_signal(int number)
{
    shared += number == SIGUSR1;
}

static void *wait_for_ever(void *unused)
{
    while (shared >= 0)
        sem_wait(&never);
    return unused;
}

static void signal_and_cancel(void)
{
    sem_init(&never, 0, 0);
    signal(SIGUSR1, count_signal);
    pthread_t thread = start(wait_for_ever, 0);
    for (long sent = 1; sent <= 10; sent++) {
        pthread_kill(thread, SIGUSR1);
        while (shared < sent)
            sched_yield();
    }
    void *result;
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    CHECK(result == PTHREAD_CANCELED);
}

static void *die_holding(void *unused)
{
    pthread_mutex_lock(&mutex);
    shared = 1;
    usleep(2000);
    return unused;
}

static void outlive_an_owner(void)
{
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex, &robust);
    start(die_holding, 0);
    while (!shared)
        __builtin_ia32_pause();
    CHECK(pthread_mutex_lock(&mutex) == EOWNERDEAD);
}

static void *add_one(void *unused)
{
    shared++;
    return unused;
}

static void come_and_go(void)
{
    for (int round = 0; round < 30; round++)
        run_all(add_one);
    CHECK(shared == 30L * THREADS);
}

static void *finish(void *first)
{
    pthread_join((pthread_t)first, NULL);
    puts("done");
    return NULL;
}

static void first_thread_leaves(void)
{
    start(finish, (long)pthread_self());
    pthread_exit(NULL);
}

__attribute__((noinline)) static void touch(volatile char *memory)
{
    *memory = 1;
}

// Loads the stack pointer, and then returns from far below it.
static void *use_a_large_frame(void *size)
{
    char *memory = __builtin_alloca(16384 + (long)size);
    __asm__ volatile("mov %%rsp, %%rax; add $16384, %%rsp; mov %%rax, %%rsp" ::: "rax", "memory");
    touch(memory);
    for (int i = 0; i < 10; i++) {
        spin(100000);
        touch(memory);
    }
    return NULL;
}

static void large_frames(void)
{
    run_all(use_a_large_frame);
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {
        SCENARIO(contend_for_work),         SCENARIO(busy_wait),
        SCENARIO(pass_a_condition),         SCENARIO(follow_the_clock),
        SCENARIO(talk_through_descriptors), SCENARIO(signal_and_cancel),
        SCENARIO(outlive_an_owner),         SCENARIO(come_and_go),
        SCENARIO(first_thread_leaves),      SCENARIO(large_frames),
        SCENARIO(wait_out_the_first_turn),  {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}
