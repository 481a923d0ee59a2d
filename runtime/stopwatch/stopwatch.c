// Attaches to the program, and passes its reads of the clock to the rule.
#include "stopwatch.h"

#include "common/keep_errno.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// Other libraries' constructors may read the clock before this one's has run.
static int ask_kernel(clockid_t clock, struct timespec *time)
{
    return (int)syscall(SYS_clock_gettime, clock, time);
}

StopwatchTable *table;
uint64_t program_bias;
ReadClock *true_clock = ask_kernel;
static ReadClock *rule = ask_kernel;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
EXPORTED int clock_gettime(clockid_t clock, struct timespec *time)
{
    return rule(clock, time);
}

static void follow_no_rule(void)
{
    rule = true_clock;
}

bool stopwatch_claim(void)
{
    int32_t nobody = 0;
    if (atomic_compare_exchange_strong(&table->owner, &nobody, getpid()))
        return true;
    follow_no_rule();
    return false;
}

static StopwatchTable *map_table(void)
{
    const char *path = getenv(STOPWATCH_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    struct stat status;
    void *mapping = MAP_FAILED;
    if (fstat(fd, &status) == 0 && status.st_size == sizeof(StopwatchTable))
        mapping = mmap(NULL, sizeof(StopwatchTable), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping, sizeof(StopwatchTable), MADV_RANDOM);
    return mapping;
}

static bool is_planned_program(void)
{
    struct stat status;
    return !table->plan.inode || (stat((const char *)getauxval(AT_EXECFN), &status) == 0 &&
                                  status.st_ino == table->plan.inode);
}

// The program is the first object.
static int note_bias(struct dl_phdr_info *object, size_t size, void *data)
{
    (void)size, (void)data;
    program_bias = object->dlpi_addr;
    return 1;
}

__attribute__((constructor)) static void attach(void)
{
    static ReadClock *const RULES[] = {
        [RULE_GOOGLE_BENCHMARK] = google_benchmark_read_clock,
        [RULE_CATCH2] = catch2_read_clock,
        [RULE_CRITERION] = criterion_read_clock,
        [RULE_LIBTEST] = libtest_read_clock,
        [RULE_JMH] = jmh_read_clock,
    };
    KEEP_ERRNO;
    rule = true_clock = dlsym(RTLD_NEXT, "clock_gettime");
    table = map_table();
    if (!table || table->owner || !is_planned_program())
        return;
    table->is_attached = true;
    if (table->plan.rule == RULE_NONE)
        return;

    dl_iterate_phdr(note_bias, NULL);
    pthread_atfork(NULL, NULL, follow_no_rule);
    if (table->plan.rule == RULE_CATCH2) {
        catch2_attach();
    } else {
        // The first call loads the unwinder, which must not happen in a window.
        void *frame = NULL;
        backtrace(&frame, 1);
    }
    rule = RULES[table->plan.rule];
}
