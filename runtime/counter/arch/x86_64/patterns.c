#include "arch/patterns.h"

// rol $3, $13, $61 and $51 on %rdi, then xchg %rbx, %rbx.
static const uint8_t CLIENT_REQUEST[] = {0x48, 0xc1, 0xc7, 0x03, 0x48, 0xc1, 0xc7, 0x0d, 0x48, 0xc1,
                                         0xc7, 0x3d, 0x48, 0xc1, 0xc7, 0x33, 0x48, 0x87, 0xdb};
static const uint8_t ENDBR64[] = {0xf3, 0x0f, 0x1e, 0xfa};
enum { PREFIX_BND = 0xf2, OPCODE_PUSH = 0x68, OPCODE_JUMP = 0xe9, OPCODE_INT3 = 0xcc };
enum { PADDED_ALIGNMENT = 32, STACK_ALIGNMENT = 16, UNBOUND_HALF_BYTES = 10 };

static const uint8_t *skip_endbr(uint64_t address)
{
    const uint8_t *code = (const uint8_t *)address;
    return code + (load_int32(code) == load_int32(ENDBR64) ? sizeof ENDBR64 : 0);
}

// The slot of a `jmp *slot(%rip)`, or 0. Moves `*code` past it.
static uint64_t read_jump_through_slot(const uint8_t **code)
{
    const uint8_t *jump = *code + (**code == PREFIX_BND);
    if (jump[0] != 0xff || jump[1] != 0x25)
        return 0;
    *code = jump + 6;
    return (uint64_t)*code + load_int32(jump + 2);
}

uint64_t pattern_plt_slot(uint64_t stub)
{
    const uint8_t *jump = skip_endbr(stub), *next = jump;
    uint64_t slot = stub % 8 ? 0 : read_jump_through_slot(&next);
    // What follows tells a stub from a function that is a single jump.
    bool marked = jump != (const uint8_t *)stub;
    return marked || next[0] == OPCODE_PUSH || (next[0] == 0x66 && next[1] == 0x90) ? slot : 0;
}

unsigned pattern_plt_length(uint64_t stub)
{
    return (uint64_t)skip_endbr(stub) == stub ? 1 : 2;
}

uint64_t pattern_resolver_slot(uint64_t address, uint64_t start, uint64_t end)
{
    if (address + PLT_STUB_BYTES > end && address + UNBOUND_HALF_BYTES != end)
        return 0;
    const uint8_t *push = skip_endbr(address);
    const uint8_t *jump = push + 5 + (push[5] == PREFIX_BND);
    if (*push != OPCODE_PUSH || *jump != OPCODE_JUMP)
        return 0;
    const uint8_t *head = jump + 5 + load_int32(jump + 1);
    if ((uint64_t)head < start || (uint64_t)head + PLT_STUB_BYTES > address || head[0] != 0xff ||
        head[1] != 0x35)
        return 0;
    head += 6;
    return read_jump_through_slot(&head);
}

uint64_t pattern_branch_slot(uint64_t address, Shape shape)
{
    return shape.rip_relative && *(const uint8_t *)address == 0xff
               ? decode_rip_operand(address, shape)
               : 0;
}

Shape pattern_client_request(uint64_t address, uint64_t limit, Shape shape)
{
    if (address + sizeof CLIENT_REQUEST > limit ||
        memcmp((const void *)address, CLIENT_REQUEST, sizeof CLIENT_REQUEST) != 0)
        return shape;
    return (Shape){
        .length = sizeof CLIENT_REQUEST, .kind = KIND_CLIENT_REQUEST, .status_read = STATUS_ALL};
}

bool pattern_names_word_below_call(uint64_t address, Shape shape, uint64_t start, uint64_t end)
{
    // mov %rbp, -16(%rsp) and lea -16(%rsp), %rbp; then the call; then mov (%rbp), %rbp.
    static const uint8_t SAVE[] = {0x48, 0x89, 0x6c, 0x24, 0xf0, 0x48, 0x8d, 0x6c, 0x24, 0xf0};
    static const uint8_t RESTORE[] = {0x48, 0x8b, 0x6d, 0x00};
    // The longest call has padding and set-up.
    enum { HALF = sizeof SAVE / 2, SHORTEST_CALL = 5, LONGEST_CALL = 24 };
    const uint8_t *bytes = (const uint8_t *)address;
    if (shape.length != HALF || bytes[HALF - 1] != SAVE[HALF - 1])
        return false;
    uint64_t save = bytes[1] == SAVE[1] ? address : address - HALF, call = save + sizeof SAVE;
    if (save < start || call > end || memcmp((const void *)save, SAVE, sizeof SAVE) != 0)
        return false;
    for (uint64_t next = call + SHORTEST_CALL;
         next <= call + LONGEST_CALL && next + sizeof RESTORE <= end; next++) {
        if (load_int32((const void *)next) == load_int32(RESTORE))
            return true;
    }
    return false;
}

bool pattern_is_undefined(uint64_t address)
{
    // New instructions come behind an escape, or a VEX, XOP, EVEX or REX2 prefix.
    static const uint8_t OPENINGS[] = {0x0f, 0xc4, 0xc5, 0x8f, 0x62, 0xd5, 0x66, 0xf2, 0xf3};
    uint8_t first = *(const uint8_t *)address;
    for (size_t i = 0; i < COUNT_OF(OPENINGS); i++)
        if (first == OPENINGS[i])
            return false;
    return (first & 0xf0) != 0x40;
}

bool pattern_is_padding(uint64_t address, const uint8_t before[PADDING_BYTES])
{
    static const uint8_t PADDING[PADDING_BYTES] = {OPCODE_INT3, OPCODE_INT3, OPCODE_INT3};
    return address % PADDED_ALIGNMENT == 0 && memcmp(before, PADDING, sizeof PADDING) == 0;
}

bool pattern_is_entry_sp(uint64_t sp)
{
    return sp % STACK_ALIGNMENT == sizeof sp;
}
