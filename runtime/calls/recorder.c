#include "recorder.h"

#include "binding.h"
#include "buffer.h"
#include "capture.h"
#include "shim.h"
#include "variadic.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static THREAD_LOCAL Buffer buffer;
static THREAD_LOCAL volatile bool busy;
static pthread_key_t thread_end;

bool recorder_set_busy(bool is_busy)
{
    bool was_busy = busy;
    busy = is_busy;
    return was_busy;
}

static void release(void *own_buffer)
{
    busy = true;
    buffer_release(own_buffer);
    busy = false;
}

void recorder_release_with_thread(void)
{
    pthread_setspecific(thread_end, &buffer);
}

// Other libraries' constructors can make calls before this one has run. The dynamic linker can
// even do so before libc has an environment.
static __attribute__((constructor)) void start(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    if (!environ || atomic_flag_test_and_set(&has_started))
        return;
    bool was_busy = recorder_set_busy(true);
    pthread_key_create(&thread_end, release);
    capture_prepare();
    buffers_attach();
    busy = was_busy;
}

// The clock is read next to the call, so that copying is not charged to it.
static inline __attribute__((always_inline)) bool record(const TareCall *call, bool is_exit)
{
    const Control *control = buffers_control;
    uint64_t ticks = is_exit ? calls_ticks(control) : 0;
    const FunctionPlan *plan = &control->plans[call->tare_function];
    size_t count = is_exit ? plan->result_count : plan->argument_count;
    size_t capture_size = sizeof(CaptureHeader) + control->capture_limit +
                          (CALLS_MAX_ELEMENTS + 2) * sizeof(TareValue);
    uint8_t *first = buffer_reserve(&buffer, sizeof(RecordHeader) + count * sizeof(TareValue) +
                                                 plan->capture_count * capture_size);
    if (!first)
        return false;

    const TareValue *values = call->tare_values + (is_exit ? plan->argument_count : 0);
    volatile TareValue *copies = (TareValue *)(first + sizeof(RecordHeader)); // or memcpy is called
    for (size_t i = 0; i < count; i++)
        copies[i] = values[i];
    uint8_t *end = (uint8_t *)(copies + count);
    for (size_t i = 0; i < plan->capture_count; i++)
        if (plan->captures[i].moments & (is_exit ? ON_EXIT : ON_ENTRY))
            end = capture_write(end, &plan->captures[i], call, control->capture_limit);

    *(RecordHeader *)first = (RecordHeader){.function = call->tare_function,
                                            .words = (end - first) / sizeof(TareValue),
                                            .is_exit = is_exit,
                                            .frame = (uintptr_t)call->tare_frame / 8,
                                            .ticks = is_exit ? ticks : calls_ticks(control)};
    buffer_commit(&buffer, end - first);
    return true;
}

static bool is_wanted(unsigned function)
{
    Control *control = buffers_control;
    if (!control || control->is_stopped)
        return false;
    if (!control->plans[function].is_wanted && !control->saw_unwanted_call)
        control->saw_unwanted_call = true;
    return control->plans[function].is_wanted;
}

void *tare_enter(TareCall *tare_call, unsigned tare_function, TareValue *tare_values,
                 void *tare_caller, void *tare_frame)
{
    *tare_call = (TareCall){tare_values, (void **)tare_frame - is_variadic_tail_call(tare_caller),
                            tare_function};
    if (busy)
        return binding_for_recorder(tare_function);
    busy = true;
    atomic_signal_fence(memory_order_seq_cst);

    Binding made;
    const Binding *binding = binding_find(tare_function, tare_caller);
    if (!binding) {
        start();
        made = binding_make(tare_function, tare_caller,
                            !buffers_control || buffers_control->wants_internal_calls);
        binding = &made;
    }
    if (!binding->is_internal && is_wanted(tare_function))
        tare_call->tare_recorded = record(tare_call, false);

    atomic_signal_fence(memory_order_seq_cst);
    busy = false;
    return binding->target;
}

void tare_leave(TareCall *tare_call)
{
    if (!tare_call->tare_recorded || buffers_control->is_stopped)
        return;
    busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    record(tare_call, true);
    atomic_signal_fence(memory_order_seq_cst);
    busy = false;
}
