#include "linux/signals.h"

#include <sys/mman.h>
#include <ucontext.h>

#include "base/output.h"
#include "core/memory.h"
#include "core/recover.h"
#include "core/watch.h"
#include "linux/clock.h"
#include "linux/dispatch.h"
#include "linux/forward.h"
#include "linux/marks.h"
#include "linux/process.h"
#include "linux/scheduler.h"
#include "linux/sigframe.h"

#define FAULTS                                                                                     \
    (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) |          \
     SIGNAL_BIT(SIGTRAP))
#define UNCATCHABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))
#define HARMLESS_BY_DEFAULT                                                                        \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH) |       \
     SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))

enum { DEFAULT = 0, IGNORE = 1, ACTION_HAS_RESTORER = 0x04000000 };

static bool is_caught(const Thread *thread, int number)
{
    uint64_t handler = thread->actions[number - 1].handler;
    return SIGNAL_BIT(number) & FAULTS || handler > IGNORE ||
           (handler == DEFAULT && !(SIGNAL_BIT(number) & HARMLESS_BY_DEFAULT));
}

// In these, `registers` are those that the host's signal has interrupted.

// If the guest is between instructions or has faulted, sends it into the engine.
static bool leave_guest(Thread *thread, Registers *registers, bool faulted)
{
    if (!recover_guest_state(registers, faulted))
        return false;
    dispatch_divert(registers, faulted && !thread->signalled);
    abi_set_stepping(registers, false);
    thread->stepping = false;
    return true;
}

// Runs one host instruction at a time until the waiting signal can be delivered.
static void step(Thread *thread, Registers *registers)
{
    thread->stepping = thread->in_guest;
    if (!thread->in_guest || !leave_guest(thread, registers, false))
        abi_set_stepping(registers, thread->in_guest && !emit_defer_stepping(registers));
}

static void on_fault(Thread *thread, const Signal *fault, Registers *registers)
{
    uint64_t address = registers->pc;
    if (address == (uint64_t)gate_copy_instruction) {
        registers->pc = (uint64_t)gate_copy_failed;
        return;
    }
    if (fault->info.si_signo == SIGTRAP)
        refuse("it single-steps itself");
    thread->fault = *fault;
    if (!thread->in_guest || !leave_guest(thread, registers, true))
        refuse_at("the engine itself faulted", address);
}

static void abandon_syscall(Registers *registers)
{
    if (registers->pc >= (uint64_t)gate_syscall_check &&
        registers->pc <= (uint64_t)gate_syscall_instruction)
        registers->pc = (uint64_t)gate_syscall_abandon;
}

static void on_signal(int number, siginfo_t *info, ucontext_t *context)
{
    Thread *thread = thread_around(context);
    Registers registers;
    abi_read_context(&context->uc_mcontext, &registers);
    bool from_processor = SIGNAL_BIT(number) & FAULTS && info->si_code > 0;
    if (from_processor && number == SIGTRAP && thread->stepping) {
        step(thread, &registers);
    } else if (from_processor) {
        Signal fault = abi_caught_fault(info, &context->uc_mcontext);
        on_fault(thread, &fault, &registers);
    } else if (number == SIGTRAP && info->si_code == SI_TKILL && thread->expects_kick) {
        thread->kicked = true;
        abandon_syscall(&registers);
    } else if (marks_is_nudge(info) && thread->signalled) {
        return; // it is sent again
    } else if (!marks_is_nudge(info) &&
               (thread->signalled || SIGNAL_BIT(number) & FAULTS & thread->signal_mask)) {
        thread->held_signals |= SIGNAL_BIT(number);
    } else {
        thread->signal = (Signal){*info};
        thread->signalled = true;
        // The kernel's mask is only the first word of libc's.
        __builtin_memcpy(&context->uc_sigmask, &(uint64_t){~FAULTS}, sizeof(uint64_t));
        abandon_syscall(&registers);
        if (thread->in_guest)
            step(thread, &registers);
    }
    abi_write_context(&context->uc_mcontext, &registers);
}

static void install(const Thread *thread, int number)
{
    const SignalAction *action = &thread->actions[number - 1];
    SignalAction host = {action->handler, action->flags & (SA_NOCLDSTOP | SA_NOCLDWAIT)};
    if (is_caught(thread, number)) {
        host.handler = (uint64_t)on_signal;
        host.flags |= SA_SIGINFO | SA_ONSTACK | ACTION_HAS_RESTORER |
                      (action->handler > IGNORE ? action->flags & SA_RESTART : SA_RESTART);
        host.restorer = (uint64_t)gate_signal_return;
        host.mask = ~UINT64_C(0);
    }
    KERNEL(rt_sigaction, number, &host, NULL, sizeof host.mask);
}

void signals_block_for_exec(void)
{
    KERNEL(rt_sigprocmask, SIG_SETMASK, &(uint64_t){~UINT64_C(0)}, NULL, sizeof(uint64_t));
}

void signals_init(Thread *thread, bool inherited)
{
    for (int number = 1; number <= SIGNAL_COUNT; number++) {
        SignalAction former = {0};
        if (inherited)
            KERNEL(rt_sigaction, number, NULL, &former, sizeof former.mask);
        thread->actions[number - 1].handler = former.handler;
        if (!(SIGNAL_BIT(number) & UNCATCHABLE))
            install(thread, number);
    }
}

void signals_begin_thread(Thread *thread)
{
    stack_t stack = {.ss_sp = thread->signal_stack, .ss_size = sizeof thread->signal_stack};
    KERNEL(sigaltstack, &stack, NULL);
    signals_apply_mask(thread);
}

static long set_host_mask(Thread *thread, uint64_t mask)
{
    return forward(thread,
                   &(Syscall){SYS_rt_sigprocmask, {SIG_SETMASK, (uint64_t)&mask, 0, sizeof mask}});
}

long signals_block_all(Thread *thread)
{
    return set_host_mask(thread, ~FAULTS);
}

void signals_apply_mask(const Thread *thread)
{
    uint64_t mask = thread->signal_mask & ~FAULTS;
    KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static long change_mask(Thread *thread, uint64_t mask)
{
    long result = set_host_mask(thread, mask & ~FAULTS);
    if (result == 0)
        thread->signal_mask = mask & ~UNCATCHABLE;
    return result;
}

static void start_handler(Thread *thread, const Signal *signal)
{
    int number = signal->info.si_signo;
    SignalAction *action = &thread->actions[number - 1];
    uint64_t former_mask = thread->restores_mask ? thread->saved_mask : thread->signal_mask;
    if (!sigframe_push(thread, signal, action, former_mask)) {
        if (number == SIGSEGV)
            process_die(thread, SIGSEGV);
        signals_raise_fault(thread, SIGSEGV, SI_KERNEL, 0);
        return;
    }
    thread->restores_mask = false;
    thread->signal_mask |= action->mask | (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(number));
    thread->signal_mask &= ~UNCATCHABLE;
    if (action->flags & SA_RESETHAND) {
        action->handler = DEFAULT;
        install(thread, number);
    }
}

static void act_on_waiting(Thread *thread)
{
    const siginfo_t *info = &thread->signal.info;
    int number = info->si_signo;
    // Which thread takes a signal sent to the process, and when, is up to the kernel.
    bool to_process = info->si_code == SI_USER || info->si_code == SI_QUEUE;
    bool orderly = info->si_code == SI_TKILL || (to_process && !scheduler_has_others(thread));
    if (!orderly || info->si_pid != thread->pid) {
        output_disturb(RECORD_MOVED_BY_SIGNAL);
        clock_note_signal();
    }
    uint64_t handler = thread->actions[number - 1].handler;
    if (handler > IGNORE)
        start_handler(thread, &thread->signal);
    else if (handler == DEFAULT && !(SIGNAL_BIT(number) & HARMLESS_BY_DEFAULT))
        process_die(thread, number);
}

bool signals_is_nudged(const Thread *thread)
{
    return thread->signalled && marks_is_nudge(&thread->signal.info);
}

static void deliver_waiting(Thread *thread)
{
    marks_catch_up();
    if (!signals_is_nudged(thread))
        act_on_waiting(thread);
    thread->signalled = false;
    signals_apply_mask(thread);
}

void signals_deliver(Thread *thread)
{
    for (;;) {
        uint64_t released = thread->held_signals & ~thread->signal_mask;
        if (thread->signalled) {
            deliver_waiting(thread);
        } else if (thread->restores_mask) {
            thread->restores_mask = change_mask(thread, thread->saved_mask) < 0;
        } else if (released) {
            int number = __builtin_ctzl(released) + 1;
            thread->held_signals &= ~SIGNAL_BIT(number);
            KERNEL(tgkill, thread->pid, thread->tid, number);
        } else {
            return;
        }
    }
}

void signals_deliver_fault(Thread *thread)
{
    siginfo_t *info = &thread->fault.info;
    int number = info->si_signo;
    uint64_t address = (uint64_t)info->si_addr;
    if (number == SIGSEGV && info->si_code == SEGV_ACCERR &&
        watch_allow_write(address, address + 1))
        return;
    if (number == SIGILL || number == SIGFPE)
        info->si_addr = (void *)thread->registers.pc;
    if (thread->actions[number - 1].handler <= IGNORE || thread->signal_mask & SIGNAL_BIT(number))
        process_die(thread, number);
    // A signal that has come meanwhile goes first, and the instruction then faults again.
    if (!thread->signalled && signals_block_all(thread) < 0 && number != SIGTRAP)
        return;
    start_handler(thread, &thread->fault);
    if (!thread->signalled)
        signals_apply_mask(thread);
}

void signals_raise_fault(Thread *thread, int number, int code, uint64_t address)
{
    thread->fault = abi_made_fault(number, code, address);
    signals_deliver_fault(thread);
}

long signals_interruption(const Thread *thread)
{
    const SignalAction *action = &thread->actions[thread->signal.info.si_signo - 1];
    return action->handler <= IGNORE || action->flags & SA_RESTART ? SYSCALL_RESTART : -EINTR;
}

long signals_mask_during_wait(Thread *thread, uint64_t address)
{
    uint64_t mask, former = thread->signal_mask;
    if (!address)
        return 0;
    if (!memory_read(&mask, address, sizeof mask))
        return -EFAULT;
    long result = change_mask(thread, mask);
    thread->saved_mask = former;
    thread->restores_mask = result == 0;
    return result;
}

long signals_set_action(Thread *thread, Syscall *call)
{
    int number = call->argument[0];
    uint64_t address = call->argument[1], old_address = call->argument[2];
    if (number < 1 || number > SIGNAL_COUNT || (address && SIGNAL_BIT(number) & UNCATCHABLE))
        return -EINVAL;
    SignalAction *action = &thread->actions[number - 1], former = *action, wanted;
    if (address) {
        if (!memory_read(&wanted, address, sizeof wanted))
            return -EFAULT;
        *action = wanted;
        install(thread, number);
    }
    return old_address ? memory_give(old_address, &former, sizeof former) : 0;
}

long signals_set_mask(Thread *thread, Syscall *call)
{
    int how = call->argument[0];
    uint64_t address = call->argument[1], old_address = call->argument[2];
    uint64_t former = thread->signal_mask, mask;
    if (address) {
        if (!memory_read(&mask, address, sizeof mask))
            return -EFAULT;
        if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
            return -EINVAL;
        mask = how == SIG_BLOCK ? former | mask : how == SIG_UNBLOCK ? former & ~mask : mask;
        if (change_mask(thread, mask) < 0)
            return SYSCALL_RESTART;
    }
    return old_address ? memory_give(old_address, &former, sizeof former) : 0;
}

long signals_set_stack(Thread *thread, Syscall *call)
{
    return sigframe_set_stack(thread, call->argument[0], call->argument[1]);
}

long signals_return(Thread *thread, Syscall *call UNUSED)
{
    if (signals_block_all(thread) < 0)
        return SYSCALL_RESTART;
    uint64_t mask;
    if (!sigframe_pop(thread, &mask))
        process_die(thread, SIGSEGV);
    thread->signal_mask = mask & ~UNCATCHABLE;
    signals_apply_mask(thread);
    return 0;
}

// The engine's own signal must reach its handler, so the kernel is given `set` in the guest's
// place.
static bool spare_nudges(uint64_t *argument, uint64_t *set)
{
    if (!memory_read(set, *argument, sizeof *set))
        return false;
    *set &= ~SIGNAL_BIT(MARKS_SIGNAL);
    *argument = (uint64_t)set;
    return true;
}

long signals_open_descriptor(Thread *thread, Syscall *call)
{
    uint64_t set;
    return spare_nudges(&call->argument[1], &set) ? forward(thread, call) : -EFAULT;
}

long signals_wait_for_any(Thread *thread, Syscall *call)
{
    uint64_t set;
    if (!spare_nudges(&call->argument[0], &set))
        return -EFAULT;
    output_disturb(RECORD_MOVED_BY_IO);
    uint64_t deadline;
    long result = clock_read_timeout(call->argument[2], &deadline)
                      ?: scheduler_forward_blocking(thread, call);
    if (result == -EAGAIN)
        clock_advance_to(deadline);
    return result;
}

// Waits for another thread of this process to take the signal, or else the moment at which it is
// woken would be the kernel's choice.
long signals_send_to_thread(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument + (call->number == SYS_tgkill);
    int tid = argument[0], number = argument[1];
    long result = forward(thread, call);
    if (result < 0 || number == 0 || !is_caught(thread, number) || SIGNAL_BIT(number) & UNCATCHABLE)
        return result;
    for (const Thread *other = thread->next; other != thread; other = other->next)
        while (other->tid == tid && other->state != THREAD_IN_KERNEL &&
               !(other->signal_mask & SIGNAL_BIT(number)) && !other->signalled)
            KERNEL(sched_yield);
    return result;
}
