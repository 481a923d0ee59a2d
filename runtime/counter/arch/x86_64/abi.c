#include "arch/abi.h"

#include <asm/prctl.h>

#include "arch/patterns.h"
#include "base/output.h"
#include "cpu.h"

#define VSYSCALL_PAGE UINT64_C(0xffffffffff600000)

enum { SYSCALL_INSTRUCTION_BYTES = 2 };

const char ABI_PLATFORM[] = "x86_64";

void abi_start_program(Registers *registers, uint64_t pc, uint64_t sp)
{
    *registers = (Registers){.rsp = sp, .flags = FLAGS_INITIAL, .rip = pc};
    cpu_reset_vectors();
    KERNEL(arch_prctl, ARCH_SET_FS, 0);
}

Syscall abi_begin_syscall(Registers *registers)
{
    registers->rcx = registers->rip;
    registers->r11 = registers->flags;
    return (Syscall){(int)registers->rax,
                     {registers->rdi, registers->rsi, registers->rdx, registers->r10, registers->r8,
                      registers->r9}};
}

void abi_set_result(Registers *registers, long result)
{
    registers->rax = result;
}

void abi_rewind_syscall(Registers *registers)
{
    registers->rip -= SYSCALL_INSTRUCTION_BYTES;
}

bool abi_answer_syscall(const Syscall *call, AbiWriter *write, long *result)
{
    int operation = call->argument[0];
    if (call->number != SYS_arch_prctl || operation == ARCH_SET_FS || operation == ARCH_GET_FS)
        return false;
    if (operation == ARCH_SET_GS)
        refuse("it uses the gs segment register");
    // Shadow stacks and further register files are not part of any CPU profile.
    *result = -EINVAL;
    if (operation == ARCH_GET_GS)
        *result = write(call->argument[1], &(uint64_t){0}, sizeof(uint64_t)) ? 0 : -EFAULT;
    return true;
}

void abi_set_stepping(Registers *registers, bool steps)
{
    registers->flags = (registers->flags & ~(uint64_t)FLAG_TRAP) | (steps ? FLAG_TRAP : 0);
}

static void read_time_stamp(Registers *registers, uint64_t now)
{
    registers->rax = (uint32_t)now;
    registers->rdx = now >> 32;
}

// rdrand or rdseed: 0f c7 and a modrm, after a REX or an operand-size prefix or both.
static void read_random(Registers *registers, size_t length, uint64_t value)
{
    const uint8_t *end = (const uint8_t *)registers->rip;
    uint8_t rex = length > 3 && (end[-4] & 0xf0) == 0x40 ? end[-4] : 0;
    uint64_t *destination = &registers->general[(end[-1] & 7) | (rex & 1) << 3];
    if (rex & 8)
        *destination = value;
    else if (*(end - length) == 0x66)
        *destination = (*destination & ~(uint64_t)UINT16_MAX) | (uint16_t)value;
    else
        *destination = (uint32_t)value;
    registers->flags = (registers->flags & ~(uint64_t)FLAGS_STATUS) | FLAG_CARRY;
}

void abi_emulate(Registers *registers, Kind kind, size_t length, const Oracle *oracle)
{
    switch (kind) {
    case KIND_CPUID:
        cpu_identify(registers);
        break;
    case KIND_XGETBV:
        cpu_read_control_register(registers);
        break;
    case KIND_RDTSCP:
        registers->rcx = oracle->processor();
        read_time_stamp(registers, oracle->read_clock(registers->rip));
        break;
    case KIND_RDTSC:
        read_time_stamp(registers, oracle->read_clock(registers->rip));
        break;
    case KIND_RDRAND:
        read_random(registers, length, oracle->draw_random());
        break;
    default: // KIND_CLIENT_REQUEST
        registers->rdx = oracle->answer_request(registers->rax, registers->rdx);
    }
}

const char *abi_refusal(Kind kind, uint64_t address)
{
    if (kind == KIND_USES_GS)
        return "it uses the gs segment register";
    if (kind == KIND_UNSUPPORTED || page_floor(address) == VSYSCALL_PAGE)
        return "it uses a 32-bit, far or transactional instruction";
    if (kind == KIND_INVALID && !pattern_is_undefined(address))
        return "it uses an instruction that the decoder does not know";
    return NULL;
}

uint64_t abi_missed_return(const Registers *registers)
{
    return *(const uint64_t *)registers->rsp;
}
