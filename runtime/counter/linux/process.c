#include "linux/process.h"

#include <sched.h>
#include <sys/prctl.h>

#include "base/directory.h"
#include "base/output.h"
#include "core/memory.h"
#include "core/tally.h"
#include "linux/calendar.h"
#include "linux/clock.h"
#include "linux/descriptors.h"
#include "linux/entropy.h"
#include "linux/marks.h"
#include "linux/reuse.h"
#include "linux/shared.h"
#include "linux/signals.h"

void process_note_child(void)
{
    output_disturb(RECORD_MOVED_BY_PROCESSES);
    descriptors_forget_all();
}

void process_begin(const Inheritance *start)
{
    entropy_start_stream(start->stream);
    calendar_start(&start->calendar);
    clock_begin_process();
    marks_begin_record();
}

Inheritance process_bequeath(const Thread *thread)
{
    Inheritance inheritance = {.clock_ns = clock_now(),
                               .stream = entropy_new_stream(),
                               .signal_mask = thread->signal_mask,
                               .directory = directory_held(),
                               .calendar = calendar_bequeath()};
    tally_bequeath(&inheritance);
    return inheritance;
}

static long fork_process(Thread *thread, const uint64_t *argument)
{
    if (signals_block_all(thread) < 0)
        return SYSCALL_RESTART;
    process_note_child();
    memory_share();
    Inheritance inheritance = process_bequeath(thread);
    shared_add_busy(1);
    long result = KERNEL(clone, argument[0], 0, argument[2], argument[3], argument[4]);
    if (result < 0)
        shared_add_busy(-1);
    if (result == 0) {
        thread->registers.sp = argument[1] ?: thread->registers.sp;
        thread->clear_tid = argument[0] & CLONE_CHILD_CLEARTID ? argument[3] : 0;
        thread_after_fork(thread);
        reuse_end(false);
        tally_begin(&inheritance);
        process_begin(&inheritance);
    }
    signals_apply_mask(thread);
    return result;
}

long process_clone(Thread *thread, Syscall *call)
{
    if (call->number != SYS_clone)
        *call = (Syscall){SYS_clone,
                          {SIGCHLD | (call->number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0)}};
    return call->argument[0] & CLONE_VM ? thread_clone(thread, call)
                                        : fork_process(thread, call->argument);
}

static void finish(void)
{
    directory_may_evict();
    reuse_save();
    tally_finish();
    shared_add_busy(-1);
}

long process_exit(Thread *thread, Syscall *call)
{
    if (!thread->borrows_memory)
        finish();
    for (;;)
        KERNEL(exit_group, call->argument[0]);
}

void process_die(const Thread *thread, int signal_number)
{
    if (!thread->borrows_memory) {
        finish();
        KERNEL(prctl, PR_SET_DUMPABLE, 0); // a core file would be of the engine
    }
    uint64_t mask = SIGNAL_BIT(signal_number);
    KERNEL(rt_sigaction, signal_number, &(SignalAction){0}, NULL, sizeof mask);
    KERNEL(rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof mask);
    for (;;)
        KERNEL(tgkill, thread->pid, thread->tid, signal_number);
}
