#include "linux/dispatch.h"

#include "arch/arch.h"
#include "base/output.h"
#include "core/probe.h"
#include "core/run.h"
#include "core/tally.h"
#include "core/translate.h"
#include "core/watch.h"
#include "core/windows.h"
#include "linux/clock.h"
#include "linux/entropy.h"
#include "linux/scheduler.h"
#include "linux/settings.h"
#include "linux/signals.h"
#include "linux/syscall.h"

#define VSYSCALL_PAGE UINT64_C(0xffffffffff600000)

const Exit DISPATCH_MISSED_JUMP = {.kind = EXIT_MISSED, .pending = ENTRY_JUMP};
const Exit DISPATCH_MISSED_CALL = {.kind = EXIT_MISSED, .pending = ENTRY_CALL};
const Exit DISPATCH_MISSED_RETURN = {.kind = EXIT_MISSED, .pending = ENTRY_RETURN};

void dispatch_divert(Registers *registers, bool faulted)
{
    static Exit diversion;
    diversion = (Exit){.kind = faulted ? EXIT_FAULT : EXIT_RESUME, .target = registers->rip};
    gate_exit = (uint64_t)&diversion;
    registers->rip = (uint64_t)gate_leave;
}

static void fail_to_translate(Thread *thread)
{
    uint64_t address = thread->registers.rip;
    Kind kind = run_first_kind(address);
    if (kind == KIND_USES_GS)
        refuse_at("it uses the gs segment register", address);
    if (kind == KIND_UNSUPPORTED || page_floor(address) == VSYSCALL_PAGE)
        refuse_at("it uses a 32-bit, far or transactional instruction", address);
    if (kind == KIND_INVALID && !pattern_is_undefined(address))
        refuse_at("it uses an instruction that the decoder does not know", address);
    if (kind == KIND_INVALID) {
        signals_raise_fault(thread, SIGILL, ILL_ILLOPN, address);
        return;
    }
    uint64_t unreadable = memory_code_span(address).end;
    signals_raise_fault(thread, SIGSEGV, memory_find(unreadable) ? SEGV_ACCERR : SEGV_MAPERR,
                        unreadable);
}

// From here on, a signal steps the thread to where it can be delivered.
static bool enter_guest(Thread *thread)
{
    gate_frame = &thread->registers.rip;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    thread->in_guest = true;
    return !thread->signalled;
}

static void take_probe_register(Registers *registers)
{
    gate_displaced = registers->probe_register;
    registers->probe_register = (uint64_t)gate_probe_value;
}

static const void *resume(Thread *thread)
{
    for (;;) {
        signals_deliver(thread);
        const Block *block = translate_block(thread->registers.rip);
        if (!block) {
            fail_to_translate(thread);
            continue;
        }
        gate_totals[0] -= block->pending;
        if (probe)
            probe->resume(block->address);
        if (enter_guest(thread)) {
            if (probe)
                take_probe_register(&thread->registers);
            return (const void *)(uint64_t)block->entries[ENTRY_BODY];
        }
        thread->in_guest = false;
        gate_totals[0] += block->pending;
    }
}

// Goes on in the middle of a transfer of control, where no signal can be delivered.
// The probe's register holds nothing on the way into a call.
static const void *carry_on(Thread *thread, const void *destination, bool calls)
{
    if (probe)
        thread->registers.probe_register = calls ? 0 : (uint64_t)gate_probe_value;
    if (!enter_guest(thread)) {
        thread->stepping = true;
        thread->registers.flags |= FLAG_TRAP;
    }
    return destination;
}

static void read_time_stamp(Registers *registers)
{
    uint64_t now = clock_read_counter(registers->rip);
    registers->rax = (uint32_t)now;
    registers->rdx = now >> 32;
}

// rdrand or rdseed: 0f c7 and a modrm, after a REX or an operand-size prefix or both.
static void read_random(Registers *registers, size_t length)
{
    const uint8_t *end = (const uint8_t *)registers->rip;
    uint8_t rex = length > 3 && (end[-4] & 0xf0) == 0x40 ? end[-4] : 0;
    uint64_t *destination = &registers->general[(end[-1] & 7) | (rex & 1) << 3];
    uint64_t value = entropy_next();
    if (rex & 8)
        *destination = value;
    else if (*(end - length) == 0x66)
        *destination = (*destination & ~(uint64_t)UINT16_MAX) | (uint16_t)value;
    else
        *destination = (uint32_t)value;
    registers->flags = (registers->flags & ~(uint64_t)FLAGS_STATUS) | FLAG_CARRY;
}

static void emulate(Thread *thread, Kind kind, size_t length)
{
    Registers *registers = &thread->registers;
    switch (kind) {
    case KIND_SYSCALL:
        syscall_handle(thread);
        break;
    case KIND_CPUID:
        cpu_identify(registers);
        break;
    case KIND_XGETBV:
        cpu_read_control_register(registers);
        break;
    case KIND_RDTSCP:
        registers->rcx = settings_processor();
        read_time_stamp(registers);
        break;
    case KIND_RDTSC:
        read_time_stamp(registers);
        break;
    case KIND_RDRAND:
        read_random(registers, length);
        break;
    case KIND_BREAKPOINT:
        signals_raise_fault(thread, SIGTRAP, SI_KERNEL, 0);
        break;
    case KIND_CLIENT_REQUEST:
        registers->rdx = tally_answer_request(registers->rax, registers->rdx);
        break;
    default:
        scheduler_yield(thread);
    }
}

static uint64_t missed_target(const Registers *registers, EntryKind kind)
{
    return kind == ENTRY_RETURN ? ((const uint64_t *)registers->rsp)[-1] : gate_target;
}

const void *dispatch_begin(Registers *registers)
{
    Thread *thread = thread_around(registers);
    thread_begin(thread);
    return resume(thread);
}

const void *dispatch_quickly(void)
{
    const Exit *exit = (const Exit *)(uint64_t)gate_exit;
    return probe->answer_quickly(exit, gate_guest_sp) ? (const void *)(uint64_t)exit->patch
                                                      : gate_leave;
}

const void *dispatch_exit(Registers *registers)
{
    Thread *thread = thread_around(registers);
    thread->in_guest = false;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    registers->flags &= ~(uint64_t)FLAG_TRAP;
    const Exit *exit = (const Exit *)(uint64_t)gate_exit;
    bool calls = exit->kind == EXIT_CALL || exit == &DISPATCH_MISSED_CALL;
    if (exit->kind < EXIT_MISSED)
        return carry_on(thread, translate_link(exit), calls);
    if (exit->kind == EXIT_MISSED)
        return carry_on(
            thread, translate_entry(missed_target(registers, exit->pending), exit->pending), calls);
    if (exit->kind == EXIT_PROBE) {
        probe->answer(exit, registers->sp, registers->frame_pointer);
        return carry_on(thread, (const void *)(uint64_t)exit->patch, false);
    }

    gate_totals[0] += exit->pending;
    if (exit->kind == EXIT_WINDOW) {
        windows_make_requests(exit->target);
        gate_totals[0] -= exit->pending;
        return carry_on(thread, (const void *)(uint64_t)exit->patch, false);
    }
    if (probe)
        registers->probe_register = gate_displaced;
    registers->rip = exit->target;
    if (exit->kind == EXIT_FAULT)
        signals_deliver_fault(thread);
    else if (exit->kind == EXIT_QUANTUM)
        scheduler_yield(thread);
    else if (exit->kind == EXIT_CHANGED)
        watch_discard_changed(exit->target);
    else if (exit->kind >= EXIT_EMULATE)
        emulate(thread, exit->kind - EXIT_EMULATE, exit->patch);
    return resume(thread);
}
