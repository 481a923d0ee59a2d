#include "linux/process.h"

#include <sched.h>
#include <sys/prctl.h>

#include "core/output.h"
#include "core/tally.h"
#include "linux/calendar.h"
#include "linux/clock.h"
#include "linux/entropy.h"
#include "linux/files.h"
#include "linux/marks.h"
#include "linux/signals.h"

static bool has_children;

void process_note_child(void)
{
    has_children = true;
    output_disturb(RECORD_MOVED_BY_PROCESSES);
    files_forget_all();
}

bool process_has_children(void)
{
    return has_children;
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
                               .calendar = calendar_bequeath()};
    tally_bequeath(&inheritance);
    return inheritance;
}

static long fork_process(Thread *thread, const uint64_t *argument)
{
    if (signals_block_all(thread) < 0)
        return SYSCALL_RESTART;
    process_note_child();
    Inheritance inheritance = process_bequeath(thread);
    long result = KERNEL(clone, argument[0], 0, argument[2], argument[3], argument[4]);
    if (result == 0) {
        thread->registers.rsp = argument[1] ?: thread->registers.rsp;
        thread->clear_tid = argument[0] & CLONE_CHILD_CLEARTID ? argument[3] : 0;
        thread_after_fork(thread);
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

void process_exit(const Thread *thread, int status)
{
    if (!thread->borrows_memory)
        tally_finish();
    for (;;)
        KERNEL(exit_group, status);
}

void process_die(const Thread *thread, int signal_number)
{
    if (!thread->borrows_memory) {
        tally_finish();
        KERNEL(prctl, PR_SET_DUMPABLE, 0); // a core file would be of the engine
    }
    uint64_t mask = SIGNAL_BIT(signal_number);
    KERNEL(rt_sigaction, signal_number, &(SignalAction){0}, NULL, sizeof mask);
    KERNEL(rt_sigprocmask, SIG_UNBLOCK, &mask, NULL, sizeof mask);
    for (;;)
        KERNEL(tgkill, thread->pid, thread->tid, signal_number);
}
