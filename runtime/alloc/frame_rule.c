// The formats are those of DWARF 5, section 6.4, and of the Linux Standard Base's "Exception
// Frames".
#include "frame_rule.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

enum { REGISTER_BASE = 6, REGISTER_STACK = 7, REGISTER_RETURN = 16, MAX_REMEMBERED = 8 };
enum { OPERATION_DEREFERENCE = 0x06, OPERATION_BASE_PLUS = 0x76 };
// Version 1 with a sorted table of 32-bit offsets from the header, as every linker writes it.
enum { USUAL_HEADER = 0x3b031b01, ROW_BYTES = 8 };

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

// A read past the end gives zero and sets `overrun`.
typedef struct {
    const uint8_t *at, *end;
    bool overrun;
} Reader;

typedef struct {
    Reader code;
    uint64_t code_factor, data_factor;
    uint8_t address_encoding;
    uintptr_t location;
    FrameRule rule;
    bool ended; // at the outermost frame, or at something that is not understood
    FrameRule remembered[MAX_REMEMBERED];
    size_t remembered_count;
} Machine;

// The next `size` bytes, as a reader of their own.
static Reader take(Reader *reader, uint64_t size)
{
    if (reader->overrun || size > (size_t)(reader->end - reader->at))
        return *reader = (Reader){reader->end, reader->end, .overrun = true};
    reader->at += size;
    return (Reader){reader->at - size, reader->at};
}

static uint64_t read_fixed(Reader *reader, size_t size)
{
    uint64_t value = 0;
    Reader bytes = take(reader, size);
    if (!bytes.overrun)
        memcpy(&value, bytes.at, size);
    return value;
}

static uint64_t read_leb128(Reader *reader, bool is_signed)
{
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte = 0;
    do {
        byte = read_fixed(reader, 1);
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t operand(Machine *machine)
{
    return read_leb128(&machine->code, false);
}

// The bits of an encoded pointer, whatever they are relative to.
static uint64_t read_encoded(Reader *reader, uint8_t encoding)
{
    static const uint8_t SIZES[8] = {8, 0, 2, 4, 8};
    return SIZES[encoding & 7] ? read_fixed(reader, SIZES[encoding & 7])
                               : read_leb128(reader, false);
}

static void set_frame_register(Machine *machine, uint64_t number)
{
    machine->rule.kind = number == REGISTER_STACK  ? FRAME_FROM_STACK
                         : number == REGISTER_BASE ? FRAME_FROM_BASE
                                                   : FRAME_LAST;
}

static void set_saved(Machine *machine, uint64_t number, uint64_t factored_offset)
{
    if (number == REGISTER_BASE)
        machine->rule.saved_base = factored_offset * machine->data_factor;
}

// The one expression that compilers write is that of a frame which realigns the stack.
static void set_frame_expression(Machine *machine)
{
    Reader expression = take(&machine->code, operand(machine));
    machine->rule.kind = FRAME_LAST;
    if (read_fixed(&expression, 1) != OPERATION_BASE_PLUS)
        return;
    machine->rule.offset = read_leb128(&expression, true);
    if (read_fixed(&expression, 1) == OPERATION_DEREFERENCE && expression.at == expression.end)
        machine->rule.kind = FRAME_REALIGNED;
}

static void execute_register_rule(Machine *machine, uint8_t code)
{
    uint64_t number = operand(machine);
    if (code == CFA_OFFSET_EXTENDED || code == CFA_OFFSET_EXTENDED_SF) {
        set_saved(machine, number, read_leb128(&machine->code, code == CFA_OFFSET_EXTENDED_SF));
        return;
    }
    uint64_t second = code == CFA_REGISTER || code == CFA_EXPRESSION ? operand(machine) : 0;
    if (code == CFA_EXPRESSION)
        take(&machine->code, second);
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
    uint8_t code = read_fixed(&machine->code, 1);
    switch (code >= CFA_ADVANCE_LOC ? code & 0xc0 : code) {
    case CFA_NOP:
        break;
    case CFA_ADVANCE_LOC:
        machine->location += (code & 0x3f) * machine->code_factor;
        break;
    case CFA_ADVANCE_LOC1 ... CFA_ADVANCE_LOC4:
        machine->location +=
            read_fixed(&machine->code, 1 << (code - CFA_ADVANCE_LOC1)) * machine->code_factor;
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

static void run(Machine *machine, uintptr_t address)
{
    Reader *code = &machine->code;
    while (code->at < code->end && machine->location <= address && !machine->ended)
        execute(machine);
    machine->ended |= code->overrun;
}

// From `address` to the end of the object.
static Reader reader_at(const FrameTables *tables, uintptr_t address)
{
    Reader reader = {tables->start, tables->end};
    take(&reader, address - (uintptr_t)tables->start);
    return reader;
}

// What follows the entry's length.
static Reader entry_at(const FrameTables *tables, uintptr_t address)
{
    Reader reader = reader_at(tables, address);
    return take(&reader, read_fixed(&reader, 4));
}

static void read_augmentation_data(Machine *machine, Reader letters)
{
    Reader data = take(&machine->code, operand(machine));
    for (char letter; (letter = (char)read_fixed(&letters, 1)) && strchr("RLP", letter);) {
        uint8_t encoding = read_fixed(&data, 1);
        if (letter == 'R')
            machine->address_encoding = encoding;
        else if (letter == 'P')
            read_encoded(&data, encoding);
    }
}

// Runs the instructions that a group of functions share. Returns whether their entries have
// augmentation data.
static bool run_common_entry(Machine *machine, Reader entry)
{
    take(&entry, 4); // its id
    uint8_t version = read_fixed(&entry, 1);
    Reader letters = take(&entry, strnlen((const char *)entry.at, entry.end - entry.at) + 1);
    machine->code = entry;
    machine->code_factor = operand(machine);
    machine->data_factor = read_leb128(&machine->code, true);
    machine->ended = version > 3 || operand(machine) != REGISTER_RETURN;
    bool is_augmented = read_fixed(&letters, 1) == 'z';
    if (is_augmented)
        read_augmentation_data(machine, letters);
    run(machine, UINTPTR_MAX);
    return is_augmented;
}

typedef struct {
    uintptr_t function, entry;
} Row;

static Row read_row(const FrameTables *tables, Reader rows, size_t index)
{
    take(&rows, index * ROW_BYTES);
    int32_t function = (int32_t)read_fixed(&rows, 4);
    int32_t entry = (int32_t)read_fixed(&rows, 4);
    return (Row){(uintptr_t)tables->header + function, (uintptr_t)tables->header + entry};
}

// That of the last function that starts at or before `address`, or zeros.
static Row find_row(const FrameTables *tables, uintptr_t address)
{
    Reader header = reader_at(tables, (uintptr_t)tables->header);
    if (read_fixed(&header, 4) != USUAL_HEADER)
        return (Row){0};
    take(&header, 4); // where .eh_frame starts
    Reader rows = take(&header, read_fixed(&header, 4) * ROW_BYTES);
    size_t low = 0;
    for (size_t high = (rows.end - rows.at) / ROW_BYTES; low < high;) {
        size_t middle = (low + high) / 2;
        if (read_row(tables, rows, middle).function <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? read_row(tables, rows, low - 1) : (Row){0};
}

FrameRule frame_rule_find(const FrameTables *tables, uintptr_t address)
{
    Row row = find_row(tables, address);
    Reader entry = entry_at(tables, row.entry);
    uintptr_t common_entry = (uintptr_t)entry.at;
    common_entry -= read_fixed(&entry, 4);

    Machine machine = {.rule = {.kind = FRAME_LAST}};
    bool is_augmented = run_common_entry(&machine, entry_at(tables, common_entry));
    read_encoded(&entry, machine.address_encoding); // the function's start, which the row gave
    if (address - row.function >= read_encoded(&entry, machine.address_encoding))
        return (FrameRule){.kind = FRAME_UNDESCRIBED};
    if (is_augmented)
        take(&entry, read_leb128(&entry, false));
    machine.code = entry;
    machine.location = row.function;
    run(&machine, address);
    return machine.ended ? (FrameRule){.kind = FRAME_LAST} : machine.rule;
}
