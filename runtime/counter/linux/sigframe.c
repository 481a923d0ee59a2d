#include "linux/sigframe.h"

#include "arch/arch.h"
#include "core/memory.h"
#include "core/probe.h"

typedef struct {
    uint64_t return_address;
    uint64_t context_flags;
    uint64_t link;
    stack_t stack;
    mcontext_t machine;
    uint64_t mask;
    siginfo_t info;
} SignalFrame;

enum {
    RED_ZONE_BYTES = 128,
    SMALLEST_STACK_BYTES = 2048,
    CONTEXT_FLAGS = 7,     // extended vector state, and a valid ss
    GUEST_FLAGS = 0x40cd5, // those that a handler may change
    LEGACY_COMPONENTS = 3, // x87 and SSE
    LEGACY_STATE_BYTES = 512,
};
#define STACK_DISARMS INT_MIN // SS_AUTODISARM
#define USER_SEGMENTS INT64_C(0x002b000000000033)

// By Register.
static const int CONTEXT_INDEXES[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                      REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                      REG_R12, REG_R13, REG_R14, REG_R15};

void sigframe_read_registers(const mcontext_t *context, Registers *registers)
{
    for (size_t i = 0; i < COUNT_OF(CONTEXT_INDEXES); i++)
        registers->general[i] = context->gregs[CONTEXT_INDEXES[i]];
    registers->flags = context->gregs[REG_EFL];
    registers->rip = context->gregs[REG_RIP];
}

void sigframe_write_registers(mcontext_t *context, const Registers *registers)
{
    for (size_t i = 0; i < COUNT_OF(CONTEXT_INDEXES); i++)
        context->gregs[CONTEXT_INDEXES[i]] = registers->general[i];
    context->gregs[REG_EFL] = registers->flags;
    context->gregs[REG_RIP] = registers->rip;
}

static bool is_on_alternate_stack(const Thread *thread)
{
    const stack_t *stack = &thread->alternate_stack;
    return thread->registers.rsp - 1 - (uint64_t)stack->ss_sp < stack->ss_size;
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

static bool write_vectors(uint64_t address)
{
    VectorState state = {0};
    uint32_t size = cpu_vector_state_size(), trailer = FP_XSTATE_MAGIC2;
    cpu_save_vectors(&state);
    state.kernel_magic = FP_XSTATE_MAGIC1;
    state.kernel_frame_size = size + sizeof trailer;
    state.kernel_components = cpu_vector_components();
    state.kernel_state_size = size;
    return memory_write(address, &state, size) &&
           memory_write(address + size, &trailer, sizeof trailer);
}

static bool read_vectors(uint64_t address)
{
    VectorState state = {0};
    if (!address) {
        cpu_reset_vectors();
        return true;
    }
    if (!memory_read(&state, address, LEGACY_STATE_BYTES))
        return false;
    state.components = LEGACY_COMPONENTS;
    if (state.kernel_magic == FP_XSTATE_MAGIC1 &&
        !memory_read(&state, address, cpu_vector_state_size()))
        return false;
    // Anything else would make the engine fault.
    state.components &= cpu_vector_components();
    state.mxcsr &= UINT16_MAX;
    memset(state.header_rest, 0, sizeof state.header_rest);
    cpu_load_vectors(&state);
    return true;
}

bool sigframe_push(Thread *thread, const Signal *signal, const SignalAction *action, uint64_t mask)
{
    Registers *registers = &thread->registers;
    stack_t stack = describe_stack(thread);
    bool switches = action->flags & SA_ONSTACK && !(stack.ss_flags & (SS_DISABLE | SS_ONSTACK));
    uint64_t top =
        switches ? (uint64_t)stack.ss_sp + stack.ss_size : registers->rsp - RED_ZONE_BYTES;
    uint64_t vectors = (top - cpu_vector_state_size() - sizeof(uint32_t)) & -64;
    uint64_t sp = ((vectors - sizeof(SignalFrame)) & -16) - 8;

    SignalFrame frame = {action->restorer, CONTEXT_FLAGS,       0, stack,
                         .mask = mask,     .info = signal->info};
    sigframe_write_registers(&frame.machine, registers);
    greg_t *saved = frame.machine.gregs;
    saved[REG_CSGSFS] = USER_SEGMENTS;
    saved[REG_ERR] = signal->error_code;
    saved[REG_TRAPNO] = signal->trap_number;
    saved[REG_OLDMASK] = mask;
    saved[REG_CR2] = signal->fault_address;
    frame.machine.fpregs = (fpregset_t)vectors;
    if (!write_vectors(vectors) || !memory_write(sp, &frame, sizeof frame))
        return false;

    if (stack.ss_flags & STACK_DISARMS)
        thread->alternate_stack = (stack_t){.ss_flags = SS_DISABLE};
    cpu_reset_vectors();
    registers->rdi = signal->info.si_signo;
    registers->rsi = sp + offsetof(SignalFrame, info);
    registers->rdx = sp + offsetof(SignalFrame, context_flags);
    registers->rax = 0;
    registers->rsp = sp;
    registers->rip = action->handler;
    registers->flags &= ~(uint64_t)FLAG_DIRECTION;
    if (probe)
        probe->begin_handler(action->handler, sp + offsetof(SignalFrame, context_flags));
    return true;
}

bool sigframe_pop(Thread *thread, uint64_t *mask)
{
    SignalFrame frame;
    Registers *registers = &thread->registers;
    if (!memory_read(&frame, registers->rsp - 8, offsetof(SignalFrame, info)) ||
        !read_vectors((uint64_t)frame.machine.fpregs))
        return false;
    if (probe)
        probe->end_handler(registers->rsp);
    sigframe_read_registers(&frame.machine, registers);
    registers->flags = (registers->flags & GUEST_FLAGS) | FLAGS_INITIAL;
    install_stack(thread, frame.stack);
    *mask = frame.mask;
    return true;
}
