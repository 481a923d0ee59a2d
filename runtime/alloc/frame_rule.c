// The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base's "Exception
// Frames".
#include "frame_rule.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { REGISTER_BASE = 6, REGISTER_STACK = 7, REGISTER_RETURN = 16, MAX_REMEMBERED = 8 };
enum { OPERATION_DEREFERENCE = 0x06, OPERATION_BASE_PLUS = 0x76 };

enum {
    CFA_NOP,
    CFA_SET_LOC,
    CFA_ADVANCE_LOC1,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REGISTER,
    CFA_REMEMBER_STATE,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_DEF_CFA_EXPRESSION,
    CFA_EXPRESSION,
    CFA_OFFSET_EXTENDED_SF,
    CFA_GNU_ARGS_SIZE = 0x2e,
    // These three have an operand in their low six bits.
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
};

typedef struct {
    const uint8_t *at;
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t address_encoding;
    uintptr_t location;
    FrameRule rule;
    bool ended; // at the outermost frame, or at something that is not understood
    FrameRule remembered[MAX_REMEMBERED];
    size_t remembered_count;
} Machine;

static uint64_t read_fixed(const uint8_t **at, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, *at, size);
    *at += size;
    return value;
}

static int64_t read_leb128(const uint8_t **at, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte = 0;
    do {
        byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t operand(Machine *machine)
{
    return read_leb128(&machine->at, false);
}

// The bits of an encoded pointer, whatever they are relative to.
static uint64_t read_encoded(const uint8_t **at, uint8_t encoding)
{
    static const uint8_t SIZES[8] = {8, 0, 2, 4, 8};
    return SIZES[encoding & 7] ? read_fixed(at, SIZES[encoding & 7])
                               : (uint64_t)read_leb128(at, false);
}

static void set_frame_register(Machine *machine, uint64_t number)
{
    machine->rule.kind = number == REGISTER_STACK  ? FRAME_FROM_STACK
                         : number == REGISTER_BASE ? FRAME_FROM_BASE
                                                   : FRAME_LAST;
}

static void set_saved(Machine *machine, uint64_t number, int64_t factored_offset)
{
    if (number == REGISTER_BASE)
        machine->rule.saved_base = factored_offset * machine->data_factor;
}

// The one expression that compilers write is that of a frame which realigns the stack.
static void set_frame_expression(Machine *machine)
{
    uint64_t size = operand(machine);
    const uint8_t *at = machine->at;
    machine->at += size;
    machine->rule.kind = FRAME_LAST;
    if (*at++ != OPERATION_BASE_PLUS)
        return;
    machine->rule.offset = read_leb128(&at, true);
    if (*at++ == OPERATION_DEREFERENCE && at == machine->at)
        machine->rule.kind = FRAME_REALIGNED;
}

static void execute_register_rule(Machine *machine, uint8_t code)
{
    uint64_t number = operand(machine);
    if (code == CFA_OFFSET_EXTENDED || code == CFA_OFFSET_EXTENDED_SF) {
        set_saved(machine, number, read_leb128(&machine->at, code == CFA_OFFSET_EXTENDED_SF));
        return;
    }
    uint64_t second = code == CFA_REGISTER || code == CFA_EXPRESSION ? operand(machine) : 0;
    if (code == CFA_EXPRESSION)
        machine->at += second;
    set_saved(machine, number, 0);
    machine->ended |= number == REGISTER_RETURN && code != CFA_RESTORE_EXTENDED;
}

static void execute_state_rule(Machine *machine, uint8_t code)
{
    if (code == CFA_REMEMBER_STATE && machine->remembered_count < MAX_REMEMBERED)
        machine->remembered[machine->remembered_count++] = machine->rule;
    else if (code == CFA_RESTORE_STATE && machine->remembered_count > 0)
        machine->rule = machine->remembered[--machine->remembered_count];
    else
        machine->ended = true;
}

static void execute(Machine *machine)
{
    uint8_t code = *machine->at++;
    switch (code >= CFA_ADVANCE_LOC ? code & 0xc0 : code) {
    case CFA_NOP:
        break;
    case CFA_ADVANCE_LOC:
        machine->location += (code & 0x3f) * machine->code_factor;
        break;
    case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
        machine->location +=
            read_fixed(&machine->at, 1 << (code - CFA_ADVANCE_LOC1)) * machine->code_factor;
        break;
    case CFA_OFFSET:
    case CFA_RESTORE:
        set_saved(machine, code & 0x3f, code < CFA_RESTORE ? operand(machine) : 0);
        break;
    case CFA_OFFSET_EXTENDED ... CFA_REGISTER:
    case CFA_EXPRESSION:
    case CFA_OFFSET_EXTENDED_SF:
        execute_register_rule(machine, code);
        break;
    case CFA_DEF_CFA:
        set_frame_register(machine, operand(machine));
        machine->rule.offset = operand(machine);
        break;
    case CFA_DEF_CFA_REGISTER:
        set_frame_register(machine, operand(machine));
        break;
    case CFA_DEF_CFA_OFFSET:
        machine->rule.offset = operand(machine);
        break;
    case CFA_DEF_CFA_EXPRESSION:
        set_frame_expression(machine);
        break;
    case CFA_GNU_ARGS_SIZE:
        operand(machine);
        break;
    default:
        execute_state_rule(machine, code);
    }
}

static void run(Machine *machine, const uint8_t *end, uintptr_t address)
{
    while (machine->at < end && machine->location <= address && !machine->ended)
        execute(machine);
}

// Runs the instructions that a group of functions share. Returns whether their entries have
// augmentation data.
static bool run_common_entry(Machine *machine, const uint8_t *entry)
{
    uint32_t size = read_fixed(&entry, 4);
    uint8_t version = entry[4];
    const char *augmentation = (const char *)entry + 5;
    machine->at = entry + 5 + strlen(augmentation) + 1;
    machine->code_factor = operand(machine);
    machine->data_factor = read_leb128(&machine->at, true);
    machine->ended = version > 3 || operand(machine) != REGISTER_RETURN;
    if (*augmentation == 'z') {
        uint64_t data_size = operand(machine);
        const uint8_t *data = machine->at;
        machine->at += data_size;
        for (const char *letter = augmentation + 1; *letter && strchr("RLP", *letter); letter++) {
            uint8_t encoding = *data++;
            if (*letter == 'R')
                machine->address_encoding = encoding;
            else if (*letter == 'P')
                read_encoded(&data, encoding);
        }
    }
    run(machine, entry + size, UINTPTR_MAX);
    return *augmentation == 'z';
}

// The entry of the last function that starts at or before `address`, or NULL.
static const uint8_t *find_entry(const uint8_t *header, uintptr_t address, uintptr_t *start)
{
    // Version 1 with a sorted table of 32-bit offsets from the header, as every linker writes it.
    static const uint8_t USUAL_FORM[] = {1, 0x1b, 0x03, 0x3b};
    if (memcmp(header, USUAL_FORM, sizeof USUAL_FORM) != 0)
        return NULL;
    const int32_t *words = (const int32_t *)header;
    const int32_t(*rows)[2] = (const int32_t(*)[2])(words + 3);
    size_t low = 0;
    for (size_t high = (uint32_t)words[2]; low < high;) {
        size_t middle = (low + high) / 2;
        if ((uintptr_t)header + rows[middle][0] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return NULL;
    *start = (uintptr_t)header + rows[low - 1][0];
    return header + rows[low - 1][1];
}

FrameRule frame_rule_find(const uint8_t *header, uintptr_t address)
{
    uintptr_t start = 0;
    const uint8_t *entry = find_entry(header, address, &start);
    uint32_t size = entry ? read_fixed(&entry, 4) : 0;
    if (size == 0 || size == UINT32_MAX)
        return (FrameRule){.kind = FRAME_UNDESCRIBED};

    Machine machine = {.rule = {.kind = FRAME_LAST}};
    const uint8_t *fields = entry;
    bool augmented = run_common_entry(&machine, entry - read_fixed(&fields, 4));
    machine.at = fields;
    read_encoded(&machine.at, machine.address_encoding);
    if (address - start >= read_encoded(&machine.at, machine.address_encoding))
        return (FrameRule){.kind = FRAME_UNDESCRIBED};
    uint64_t data_size = augmented ? operand(&machine) : 0;
    machine.at += data_size;
    machine.location = start;
    run(&machine, entry + size, address);
    return machine.ended ? (FrameRule){.kind = FRAME_LAST} : machine.rule;
}
