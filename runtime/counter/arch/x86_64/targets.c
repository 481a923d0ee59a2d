// An indirect branch reads a 16-bit number at gs:[2 * the target's low 32 bits], and goes where one
// of the arrays of entries says. That needs no comparison, so it leaves the flags alone. Number 0
// misses. With a probe the numbers run backwards from gs, and the shadow of the stack follows.
#include "arch/targets.h"

#include <asm/prctl.h>
#include <sys/mman.h>

#include "encoding.h"

#define NUMBERS_BYTES (8 * GIBIBYTE)

// The pages of more numbers than CACHED_TARGETS do not stay in the host's TLB.
enum { MAX_TARGETS = 1 << 16, CACHED_TARGETS = 1 << 12 };

char *targets_shadow;

static uint64_t jump_entries[MAX_TARGETS], call_entries[MAX_TARGETS], return_entries[MAX_TARGETS];
static uint16_t *numbers;
static size_t target_count = 1;

void targets_init(void)
{
    size_t size = NUMBERS_BYTES + (encoding_has_probe ? 4 * GIBIBYTE + PAGE_BYTES : 0);
    numbers = host_reserve(size, PAGE_BYTES);
    KERNEL(madvise, numbers, size, MADV_NOHUGEPAGE);
    targets_shadow = (char *)numbers + NUMBERS_BYTES;
    KERNEL(arch_prctl, ARCH_SET_GS, encoding_has_probe ? (void *)targets_shadow : numbers);
    jump_entries[0] = (uint64_t)gate_missed_jump;
    call_entries[0] = (uint64_t)gate_missed_call;
    return_entries[0] = (uint64_t)gate_missed_return;
}

static uint16_t *number_at(uint64_t address)
{
    return &numbers[(uint32_t)(encoding_has_probe ? ~address : address)];
}

void targets_offer(uint64_t address, const uint32_t *entries)
{
    if (target_count == MAX_TARGETS)
        targets_withdraw_all();
    // Writing before reading spares a fresh page its second fault.
    size_t number = __atomic_exchange_n(number_at(address), 0, __ATOMIC_RELAXED) ?: target_count++;
    *number_at(address) = number;
    jump_entries[number] = entries[ENTRY_JUMP] ?: jump_entries[0];
    call_entries[number] = entries[ENTRY_CALL] ?: call_entries[0];
    return_entries[number] = entries[ENTRY_RETURN] ?: return_entries[0];
}

void targets_withdraw(uint64_t address)
{
    *number_at(address) = 0;
}

void targets_withdraw_all(void)
{
    host_wipe(numbers, NUMBERS_BYTES);
    target_count = 1;
}

// `operation` is the reg field of opcode 0xff.
static void put_through_table(uint8_t operation, const uint64_t *entries)
{
    if (encoding_has_probe)
        EMIT(REX_W, 0xf7, 0xd1);          // not %rcx
    EMIT(0x65, 0x0f, 0xb7, 0x0c, 0x09);   // movzwl %gs:(%rcx,%rcx), %ecx
    EMIT(0xff, operation << 3 | 4, 0xcd); // OPERATION entries(,%rcx,8)
    put_int32((uint64_t)entries);
}

static void put_target(void)
{
    put_with_memory(OPCODE_STORE, RCX, &gate_target);
    EMIT(OPCODE_STORE, 0xc9); // mov %ecx, %ecx
}

void emit_indirect_jump(void)
{
    put_target();
    put_through_table(4, jump_entries);
}

void emit_indirect_call(void)
{
    put_target();
    put_through_table(2, call_entries);
}

void emit_prefetch_return(uint64_t address)
{
    if (target_count < CACHED_TARGETS || address >= GIBIBYTE)
        return;
    EMIT(0x65, 0x0f, 0x18, 0x0c, 0x25); // prefetcht0 %gs:OFFSET
    put_int32(2 * (encoding_has_probe ? ~address : address));
}

// A real `ret` keeps the processor's return predictor paired with the real `call`. The entry drops
// the guest's return address, since `ret $8` is slower than the two together.
void emit_return(void)
{
    if (encoding_has_probe) {
        EMIT(REX_R, OPCODE_LOAD, 0x1c, 0x24);     // mov (%rsp), %r11d
        EMIT(REX_W | REX_B, 0xf7, 0xd3);          // not %r11
        EMIT(0x65, 0x47, 0x0f, 0xb7, 0x1c, 0x1b); // movzwl %gs:(%r11,%r11), %r11d
        EMIT(REX_X, 0xff, 0x34, 0xdd);            // push return_entries(,%r11,8)
        put_int32((uint64_t)return_entries);
    } else {
        EMIT(OPCODE_LOAD, 0x0c, 0x24); // mov (%rsp), %ecx
        put_through_table(6, return_entries);
        emit_unspill();
    }
    EMIT(0xc3); // ret
}
