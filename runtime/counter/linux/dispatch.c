#include "linux/dispatch.h"

#include "arch/arch.h"
#include "base/output.h"
#include "core/model.h"
#include "core/run.h"
#include "core/tally.h"
#include "core/translate.h"
#include "core/watch.h"
#include "core/windows.h"
#include "linux/clock.h"
#include "linux/entropy.h"
#include "linux/loader.h"
#include "linux/probing.h"
#include "linux/reuse.h"
#include "linux/scheduler.h"
#include "linux/settings.h"
#include "linux/signals.h"
#include "linux/syscall.h"

const Exit DISPATCH_MISSED_JUMP = {.kind = EXIT_MISSED, .pending = ENTRY_JUMP};
const Exit DISPATCH_MISSED_CALL = {.kind = EXIT_MISSED, .pending = ENTRY_CALL};
const Exit DISPATCH_MISSED_RETURN = {.kind = EXIT_MISSED, .pending = ENTRY_RETURN};

void dispatch_divert(Registers *registers, bool faulted)
{
    static Exit diversion;
    diversion = (Exit){.kind = faulted ? EXIT_FAULT : EXIT_RESUME, .target = registers->pc};
    gate_exit = (uint64_t)&diversion;
    registers->pc = (uint64_t)gate_leave;
}

static void fail_to_translate(Thread *thread)
{
    uint64_t address = thread->registers.pc;
    Kind kind = run_first_kind(address);
    const char *refusal = abi_refusal(kind, address);
    if (refusal)
        refuse_at(refusal, address);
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
    gate_frame = &thread->registers.pc;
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
        const Block *block = translate_block(thread->registers.pc);
        if (!block) {
            fail_to_translate(thread);
            continue;
        }
        tally_add_pending(-block->pending);
        if (probe)
            probe->resume(block->address);
        if (enter_guest(thread)) {
            if (probe_register_is_taken())
                take_probe_register(&thread->registers);
            return (const void *)(uint64_t)block->entries[ENTRY_BODY];
        }
        thread->in_guest = false;
        tally_add_pending(block->pending);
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
        abi_set_stepping(&thread->registers, true);
    }
    return destination;
}

static void emulate(Thread *thread, Kind kind, size_t length)
{
    static const Oracle ORACLE = {clock_read_counter, entropy_next, settings_processor,
                                  probing_answer_request};
    Extent loader = loader_image()->loader;
    if (kind == KIND_CPUID && cpu_asks_for_extensions(&thread->registers) &&
        thread->registers.pc - loader.address >= loader.size)
        output_note_use(RECORD_USES_EXTENSIONS);
    if (kind == KIND_SYSCALL)
        syscall_handle(thread);
    else if (kind == KIND_BREAKPOINT)
        signals_raise_fault(thread, SIGTRAP, SI_KERNEL, 0);
    else if (kind == KIND_YIELD)
        scheduler_yield(thread);
    else
        abi_emulate(&thread->registers, kind, length, &ORACLE);
}

static uint64_t missed_target(const Registers *registers, EntryKind kind)
{
    return kind == ENTRY_RETURN ? abi_missed_return(registers) : gate_target;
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
    abi_set_stepping(registers, false);
    if (model)
        model->catch_up();
    const Exit *exit = (const Exit *)(uint64_t)gate_exit;
    bool calls = exit->kind == EXIT_CALL || exit == &DISPATCH_MISSED_CALL;
    if (exit->kind < EXIT_MISSED)
        return carry_on(thread, translate_link(exit), calls);
    if (exit->kind == EXIT_MISSED) {
        uint64_t target = missed_target(registers, exit->pending);
        reuse_note_target(target);
        return carry_on(thread, translate_entry(target, exit->pending), calls);
    }
    if (exit->kind == EXIT_PROBE) {
        probe->answer(exit, registers->sp, registers->frame_pointer);
        return carry_on(thread, (const void *)(uint64_t)exit->patch, false);
    }

    tally_add_pending(exit->pending);
    if (exit->kind == EXIT_WINDOW) {
        windows_make_requests(exit->target);
        tally_add_pending(-exit->pending);
        return carry_on(thread, (const void *)(uint64_t)exit->patch, false);
    }
    if (probe_register_is_taken())
        registers->probe_register = gate_displaced;
    registers->pc = exit->target;
    if (exit->kind == EXIT_FAULT)
        signals_deliver_fault(thread);
    else if (exit->kind == EXIT_QUANTUM)
        scheduler_preempt(thread);
    else if (exit->kind == EXIT_CHANGED)
        watch_discard_changed(exit->target);
    else if (exit->kind >= EXIT_EMULATE)
        emulate(thread, exit->kind - EXIT_EMULATE, exit->patch);
    return resume(thread);
}
