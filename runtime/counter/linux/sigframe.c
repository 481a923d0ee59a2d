#include "linux/sigframe.h"

#include "arch/arch.h"
#include "core/memory.h"
#include "core/probe.h"

enum { SMALLEST_STACK_BYTES = 2048 };
#define STACK_DISARMS INT_MIN // SS_AUTODISARM

static bool is_on_alternate_stack(const Thread *thread)
{
    const stack_t *stack = &thread->alternate_stack;
    return thread->registers.sp - 1 - (uint64_t)stack->ss_sp < stack->ss_size;
}

static stack_t describe_stack(const Thread *thread)
{
    stack_t stack = thread->alternate_stack;
    stack.ss_flags |= is_on_alternate_stack(thread) ? SS_ONSTACK : 0;
    return stack;
}

static long install_stack(Thread *thread, stack_t stack)
{
    int mode = stack.ss_flags & ~STACK_DISARMS;
    if (is_on_alternate_stack(thread))
        return -EPERM;
    if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE)
        return -EINVAL;
    if (mode != SS_DISABLE && stack.ss_size < SMALLEST_STACK_BYTES)
        return -ENOMEM;
    stack.ss_flags &= STACK_DISARMS;
    thread->alternate_stack = mode == SS_DISABLE ? (stack_t){.ss_flags = SS_DISABLE} : stack;
    return 0;
}

long sigframe_set_stack(Thread *thread, uint64_t address, uint64_t old_address)
{
    stack_t former = describe_stack(thread), wanted;
    if (address && !memory_read(&wanted, address, sizeof wanted))
        return -EFAULT;
    long result = address ? install_stack(thread, wanted) : 0;
    return result == 0 && old_address ? memory_give(old_address, &former, sizeof former) : result;
}

bool sigframe_push(Thread *thread, const Signal *signal, const SignalAction *action, uint64_t mask)
{
    stack_t stack = describe_stack(thread);
    bool switches = action->flags & SA_ONSTACK && !(stack.ss_flags & (SS_DISABLE | SS_ONSTACK));
    HandlerFrame frame = {action->handler, action->restorer,
                          switches ? (uint64_t)stack.ss_sp + stack.ss_size : 0, stack, mask};
    uint64_t final_sp = abi_push_handler(&thread->registers, signal, &frame, memory_write);
    if (!final_sp)
        return false;
    if (stack.ss_flags & STACK_DISARMS)
        thread->alternate_stack = (stack_t){.ss_flags = SS_DISABLE};
    if (probe)
        probe->begin_handler(action->handler, final_sp);
    return true;
}

bool sigframe_pop(Thread *thread, uint64_t *mask)
{
    HandlerFrame frame;
    uint64_t final_sp = thread->registers.sp;
    if (!abi_pop_handler(&thread->registers, &frame, memory_read))
        return false;
    if (probe)
        probe->end_handler(final_sp);
    install_stack(thread, frame.alternate_stack);
    *mask = frame.mask;
    return true;
}
