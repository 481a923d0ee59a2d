#include "recorder.h"

#include "binding.h"
#include "buffer.h"
#include "capture.h"
#include "shim.h"
#include "variadic.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

// A signal handler may make a call while another is being recorded. It gets a buffer of its own.
enum { MAX_NESTING = 4 };

static THREAD_LOCAL Buffer buffers[MAX_NESTING];
static THREAD_LOCAL unsigned nesting;
static pthread_key_t thread_end;

void recorder_begin_work(void)
{
    nesting++;
    atomic_signal_fence(memory_order_seq_cst);
}

void recorder_end_work(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    nesting--;
}

static void release(void *own_buffers)
{
    for (size_t i = 0; i < MAX_NESTING; i++)
        recorder_begin_work();
    for (size_t i = MAX_NESTING; i-- > 0;) {
        buffer_release((Buffer *)own_buffers + i);
        recorder_end_work();
    }
}

void recorder_release_with_thread(void)
{
    pthread_setspecific(thread_end, buffers);
}

// Other libraries' constructors can make calls before this one has run. The dynamic linker can
// even do so before libc has an environment.
static __attribute__((constructor)) void start(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    if (!environ || atomic_flag_test_and_set(&has_started))
        return;
    recorder_begin_work();
    bindings_prepare();
    pthread_key_create(&thread_end, release);
    capture_prepare();
    buffers_attach();
    recorder_end_work();
}

// The clock is read next to the call, so that copying is not charged to it.
static inline __attribute__((always_inline)) bool record(Buffer *buffer, const TareCall *call,
                                                         uint64_t site, bool is_exit)
{
    const Control *control = buffers_control;
    uint64_t ticks = is_exit ? calls_ticks(control) : 0;
    const FunctionPlan *plan = &control->plans[call->tare_function];
    size_t count = is_exit ? plan->result_count : plan->argument_count;
    uint8_t *first = buffer_reserve(buffer, plan->record_room);
    if (!first)
        return false;

    const TareValue *values = call->tare_values + (is_exit ? plan->argument_count : 0);
    volatile TareValue *copies = (TareValue *)(first + sizeof(RecordHeader)); // or memcpy is called
    if (!is_exit)
        *copies++ = site;
    for (size_t i = 0; i < count; i++)
        copies[i] = values[i];
    uint8_t *end = (uint8_t *)(copies + count);
    for (size_t i = 0; i < plan->capture_count; i++)
        if (plan->captures[i].moments & (is_exit ? ON_EXIT : ON_ENTRY))
            end = capture_write(end, &plan->captures[i], call, control, is_exit);

    *(RecordHeader *)first = (RecordHeader){.function = call->tare_function,
                                            .words = (end - first) / sizeof(TareValue),
                                            .is_exit = is_exit,
                                            .frame = (uintptr_t)call->tare_frame / 8,
                                            .ticks = is_exit ? ticks : calls_ticks(control)};
    buffer_commit(buffer, end - first);
    return true;
}

// The thread's buffer for a call that has interrupted the recording of `level` others, or NULL.
static Buffer *choose_buffer(unsigned function, unsigned level)
{
    Control *control = buffers_control;
    if (!control || control->is_stopped)
        return NULL;
    if (!control->plans[function].is_wanted) {
        if (!control->saw_unwanted_call)
            control->saw_unwanted_call = true;
        return NULL;
    }
    if (level < MAX_NESTING)
        return &buffers[level];
    control->missed_count++;
    return NULL;
}

static inline __attribute__((always_inline)) void *enter(TareCall *call, void *caller)
{
    unsigned function = call->tare_function;
    unsigned level = nesting;
    void *own_target = level ? binding_for_recorder(function, caller) : NULL;
    if (own_target)
        return own_target;

    recorder_begin_work();
    Binding made;
    const Binding *binding = binding_find(function, caller);
    if (!binding) {
        start();
        made = binding_make(function, caller,
                            !buffers_control || buffers_control->wants_internal_calls);
        binding = &made;
    }
    Buffer *buffer = binding->is_internal ? NULL : choose_buffer(function, level);
    uint64_t site = binding->site_offset ? binding->site_offset + (uintptr_t)caller : 0;
    call->tare_is_recorded = buffer && record(buffer, call, site, false);
    recorder_end_work();
    return call->tare_target = binding->target;
}

void *tare_enter(TareCall *tare_call, unsigned tare_function, TareValue *tare_values,
                 void *tare_caller, void *tare_frame)
{
    void *frame = (void **)tare_frame - is_variadic_tail_call(tare_caller);
    *tare_call = (TareCall){tare_values, frame, .tare_function = tare_function};
    return enter(tare_call, tare_caller);
}

void *recorder_enter(TareCall *call, void *caller)
{
    return enter(call, caller);
}

void tare_leave(TareCall *tare_call)
{
    Buffer *buffer =
        tare_call->tare_is_recorded ? choose_buffer(tare_call->tare_function, nesting) : NULL;
    if (!buffer)
        return;
    recorder_begin_work();
    record(buffer, tare_call, 0, true);
    recorder_end_work();
}
