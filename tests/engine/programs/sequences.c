// Runs the generated instruction sequences in one of several settings and prints what each leaves.
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <valgrind/callgrind.h>

#include "scenario.h"

// From the generated assembly. The code is position-independent, and the data starts on a page.
extern char sequence_code[], sequence_code_end[], sequence_data[], sequence_data_end[];
extern const int sequence_count, sequence_offsets[];
extern uint64_t sequence_results[], sequence_results_end[];

static long shift; // from the linked code and data to those in use
static int rounds = 1;
static volatile sig_atomic_t progressed;

static void in_place(void)
{
    for (int i = 0; i < sequence_count; i++) {
        CALLGRIND_START_INSTRUMENTATION;
        for (int round = 0; round < rounds; round++) {
            ((void (*)(void))(sequence_code + sequence_offsets[i] + shift))();
            progressed = 1;
        }
        CALLGRIND_STOP_INSTRUMENTATION;
        printf("%d:", i);
        for (const uint64_t *word = sequence_results; word < sequence_results_end; word++)
            printf(" %lx", *(const uint64_t *)((const char *)word + shift));
        puts("");
    }
}

static void run_copy(int sharing)
{
    char *start = (char *)((uint64_t)sequence_code & -4096);
    char *copy =
        mmap((void *)0x234560000000, sequence_data_end - start, PROT_READ | PROT_WRITE | PROT_EXEC,
             sharing | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    CHECK(copy != MAP_FAILED);
    shift = copy - start;
    memcpy(sequence_code + shift, sequence_code, sequence_code_end - sequence_code);
    memcpy(sequence_data + shift, sequence_data, sequence_data_end - sequence_data);
    in_place();
}

static void far_away(void)
{
    run_copy(MAP_PRIVATE);
}

static void in_shared_memory(void)
{
    run_copy(MAP_SHARED);
}

static void *idle(void *unused)
{
    return unused;
}

static void with_threads(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0 && pthread_join(thread, NULL) == 0);
    rounds = 100;
    in_place();
}

// The next signal comes later if a slow machine has spent all the time since the last on that.
static void tick(int number)
{
    static long delay_us;
    delay_us = progressed || !number ? 250 : 2 * delay_us;
    progressed = 0;
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {delay_us / 1000000, delay_us % 1000000}}, NULL);
}

static void interrupted(void)
{
    static char stack[65536];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_ONSTACK | SA_RESTART},
              NULL);
    tick(0);
    rounds = 100;
    in_place();
}

static void interrupted_far_away(void)
{
    rounds = 0;
    far_away();
    interrupted();
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {SCENARIO(in_place),
                                         SCENARIO(far_away),
                                         SCENARIO(in_shared_memory),
                                         SCENARIO(with_threads),
                                         SCENARIO(interrupted),
                                         SCENARIO(interrupted_far_away),
                                         {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}
