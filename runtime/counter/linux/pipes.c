#include "linux/pipes.h"

#include <fcntl.h>

#include "linux/clock.h"
#include "linux/descriptors.h"
#include "linux/forward.h"
#include "linux/scheduler.h"
#include "linux/shared.h"

#define STEP_NS (SECOND_NS / 200)

// In steps. A process that has been woken is not busy until it gets a processor.
enum { PATIENCE = 100, LONGEST_LULL = 6 };

void pipes_note_time_limit(void)
{
    __atomic_store_n(&shared->has_time_limits, true, __ATOMIC_RELAXED);
}

// Positive when it is ready, 0 when the time is up, or a negated errno.
static long await(Thread *thread, int descriptor, short events, struct timespec *left)
{
    struct pollfd wanted = {descriptor, events};
    return forward(thread, &(Syscall){SYS_ppoll, {(uint64_t)&wanted, 1, (uint64_t)left}});
}

typedef struct {
    struct timespec step; // what is left of it; the kernel counts this down
    int steps, lull;
} Patience;

static long await_more(Thread *thread, int descriptor, Patience *patience)
{
    while (!__atomic_load_n(&shared->has_time_limits, __ATOMIC_RELAXED) &&
           patience->steps < PATIENCE && patience->lull < LONGEST_LULL) {
        shared_add_busy(-1);
        long ready = await(thread, descriptor, POLLIN, &patience->step);
        bool alone = shared_add_busy(1) <= 1;
        patience->lull = alone && !ready ? patience->lull + 1 : 0;
        if (ready)
            return ready;
        patience->step = clock_timespec(STEP_NS);
        patience->steps++;
    }
    descriptors_set_kind(descriptor, FILE_OUTSIDE);
    return 0;
}

long pipes_read(Thread *thread, const Syscall *call)
{
    int descriptor = call->argument[0];
    uint64_t buffer = call->argument[1], size = call->argument[2];
    long done = scheduler_forward_blocking(thread, call);
    if (done <= 0 || (uint64_t)done == size ||
        KERNEL(fcntl, descriptor, F_GETFL) & (O_NONBLOCK | O_DIRECT))
        return done;
    Patience patience = {clock_timespec(STEP_NS)};
    while ((uint64_t)done < size && await_more(thread, descriptor, &patience) > 0) {
        long more = forward(thread, &(Syscall){SYS_read, {descriptor, buffer + done, size - done}});
        if (more <= 0)
            break;
        done += more;
    }
    return done;
}

long pipes_write(Thread *thread, const Syscall *call)
{
    int descriptor = call->argument[0];
    uint64_t buffer = call->argument[1], size = call->argument[2], done = 0;
    long result;
    do {
        struct timespec patience = clock_timespec(LONGEST_LULL * STEP_NS);
        Syscall rest = {SYS_write, {descriptor, buffer + done, size - done}};
        bool has_room = await(thread, descriptor, POLLOUT, &patience) != 0;
        // A pipe with any room takes this much at once.
        if (has_room)
            rest.argument[2] = MINIMUM(size - done, PIPE_BUF);
        result = has_room ? forward(thread, &rest) : scheduler_forward_blocking(thread, &rest);
        done += MAXIMUM(result, 0);
    } while (result > 0 && done < size);
    return done ? (long)done : result;
}
