// The part of abi.h that concerns signals.
#include "arch/abi.h"
#include "cpu.h"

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
    PAGE_FAULT = 14,
    CONTEXT_FLAGS = 7,     // extended vector state, and a valid ss
    GUEST_FLAGS = 0x40cd5, // those that a handler may change
    LEGACY_COMPONENTS = 3, // x87 and SSE
    LEGACY_STATE_BYTES = 512,
};

// In a Signal.
enum { DETAIL_ERROR_CODE, DETAIL_TRAP, DETAIL_ADDRESS };

#define USER_SEGMENTS INT64_C(0x002b000000000033)

// By Register.
static const int CONTEXT_INDEXES[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                      REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                      REG_R12, REG_R13, REG_R14, REG_R15};

void abi_read_context(const mcontext_t *context, Registers *registers)
{
    for (size_t i = 0; i < COUNT_OF(CONTEXT_INDEXES); i++)
        registers->general[i] = context->gregs[CONTEXT_INDEXES[i]];
    registers->flags = context->gregs[REG_EFL];
    registers->rip = context->gregs[REG_RIP];
}

void abi_write_context(mcontext_t *context, const Registers *registers)
{
    for (size_t i = 0; i < COUNT_OF(CONTEXT_INDEXES); i++)
        context->gregs[CONTEXT_INDEXES[i]] = registers->general[i];
    context->gregs[REG_EFL] = registers->flags;
    context->gregs[REG_RIP] = registers->rip;
}

Signal abi_caught_fault(const siginfo_t *info, const mcontext_t *context)
{
    const greg_t *saved = context->gregs;
    return (Signal){*info, {saved[REG_ERR], saved[REG_TRAPNO], saved[REG_CR2]}};
}

Signal abi_made_fault(int number, int code, uint64_t address)
{
    Signal fault = {{.si_signo = number, .si_code = code},
                    {0, number == SIGSEGV ? PAGE_FAULT : 0, address}};
    fault.info.si_addr = (void *)address;
    return fault;
}

static bool write_vectors(uint64_t address, AbiWriter *write)
{
    VectorState state = {0};
    uint32_t size = cpu_vector_state_size(), trailer = FP_XSTATE_MAGIC2;
    cpu_save_vectors(&state);
    state.kernel_magic = FP_XSTATE_MAGIC1;
    state.kernel_frame_size = size + sizeof trailer;
    state.kernel_components = cpu_vector_components();
    state.kernel_state_size = size;
    return write(address, &state, size) && write(address + size, &trailer, sizeof trailer);
}

static bool read_vectors(uint64_t address, AbiReader *read)
{
    VectorState state = {0};
    if (!address) {
        cpu_reset_vectors();
        return true;
    }
    if (!read(&state, address, LEGACY_STATE_BYTES))
        return false;
    state.components = LEGACY_COMPONENTS;
    if (state.kernel_magic == FP_XSTATE_MAGIC1 && !read(&state, address, cpu_vector_state_size()))
        return false;
    // Anything else would make the engine fault.
    state.components &= cpu_vector_components();
    state.mxcsr &= UINT16_MAX;
    memset(state.header_rest, 0, sizeof state.header_rest);
    cpu_load_vectors(&state);
    return true;
}

uint64_t abi_push_handler(Registers *registers, const Signal *signal, const HandlerFrame *handler,
                          AbiWriter *write)
{
    uint64_t top = handler->stack_top ?: registers->rsp - RED_ZONE_BYTES;
    uint64_t vectors = (top - cpu_vector_state_size() - sizeof(uint32_t)) & -64;
    uint64_t sp = ((vectors - sizeof(SignalFrame)) & -16) - 8;

    SignalFrame frame = {.return_address = handler->restorer,
                         .context_flags = CONTEXT_FLAGS,
                         .stack = handler->alternate_stack,
                         .mask = handler->mask,
                         .info = signal->info};
    abi_write_context(&frame.machine, registers);
    greg_t *saved = frame.machine.gregs;
    saved[REG_CSGSFS] = USER_SEGMENTS;
    saved[REG_ERR] = signal->details[DETAIL_ERROR_CODE];
    saved[REG_TRAPNO] = signal->details[DETAIL_TRAP];
    saved[REG_OLDMASK] = handler->mask;
    saved[REG_CR2] = signal->details[DETAIL_ADDRESS];
    frame.machine.fpregs = (fpregset_t)vectors;
    if (!write_vectors(vectors, write) || !write(sp, &frame, sizeof frame))
        return 0;

    cpu_reset_vectors();
    registers->rdi = signal->info.si_signo;
    registers->rsi = sp + offsetof(SignalFrame, info);
    registers->rdx = sp + offsetof(SignalFrame, context_flags);
    registers->rax = 0;
    registers->rsp = sp;
    registers->rip = handler->handler;
    registers->flags &= ~(uint64_t)FLAG_DIRECTION;
    return sp + sizeof frame.return_address;
}

bool abi_pop_handler(Registers *registers, HandlerFrame *handler, AbiReader *read)
{
    SignalFrame frame;
    if (!read(&frame, registers->rsp - sizeof frame.return_address, offsetof(SignalFrame, info)) ||
        !read_vectors((uint64_t)frame.machine.fpregs, read))
        return false;
    abi_read_context(&frame.machine, registers);
    registers->flags = (registers->flags & GUEST_FLAGS) | FLAGS_INITIAL;
    handler->alternate_stack = frame.stack;
    handler->mask = frame.mask;
    return true;
}
