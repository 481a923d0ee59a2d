#include "symbol/unwind_table.h"

#include "symbol/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

enum { MAX_OPERANDS = 16 };

typedef struct {
    uint8_t code;
    uint64_t first, second;
} Operation;

// A run of a rule's operations.
typedef struct {
    uint32_t start, count;
} Expression;

typedef struct {
    GArray *operations;
    Expression frame_address;
    Expression saved[MAX_REGISTERS]; // empty for a register that the function leaves alone
    uint64_t saved_mask;
    unsigned return_register;
    bool is_outermost;
    bool is_signal_frame;
} Rule;

struct UnwindTable {
    Elf *debug;
    Dwarf_CFI *exception_frames;
    Dwarf *dwarf;      // for .debug_frame, as Go has; NULL until needed
    GHashTable *rules; // by address; NULL for an address without one
};

typedef struct {
    const Registers *registers;
    const StackCopy *stack;
    uint64_t frame_address;
    uint64_t operands[MAX_OPERANDS];
    size_t depth;
} Machine;

bool stack_copy_read(const StackCopy *stack, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - stack->address;
    if (offset >= stack->size || stack->size - offset < sizeof *value)
        return false;
    memcpy(value, stack->bytes + offset, sizeof *value);
    return true;
}

static void rule_free(void *data)
{
    Rule *rule = data;
    if (rule)
        g_array_unref(rule->operations);
    g_free(rule);
}

UnwindTable *unwind_table_new(Elf *binary, Elf *debug)
{
    GElf_Shdr header;
    UnwindTable *table = g_new0(UnwindTable, 1);
    if (elf_file_section(binary, ".debug_frame", &header) ||
        elf_file_section(binary, ".zdebug_frame", &header))
        table->debug = binary;
    else if (debug && elf_file_section(debug, ".debug_frame", &header))
        table->debug = debug;
    table->exception_frames = dwarf_getcfi_elf(binary);
    table->rules = g_hash_table_new_full(NULL, NULL, NULL, rule_free);
    return table;
}

void unwind_table_free(UnwindTable *table)
{
    if (!table)
        return;
    g_hash_table_unref(table->rules);
    dwarf_cfi_end(table->exception_frames);
    dwarf_end(table->dwarf);
    g_free(table);
}

static Expression add_expression(Rule *rule, const Dwarf_Op *operations, size_t count)
{
    Expression expression = {rule->operations->len, count};
    for (size_t i = 0; i < count; i++) {
        Operation operation = {operations[i].atom, operations[i].number, operations[i].number2};
        g_array_append_val(rule->operations, operation);
    }
    return expression;
}

static Rule *rule_from_frame(Dwarf_Frame *frame)
{
    Dwarf_Op storage[3], *operations = NULL;
    size_t count = 0;
    bool is_signal_frame = false;
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
    if (return_register < 0 || return_register >= MAX_REGISTERS ||
        dwarf_frame_cfa(frame, &operations, &count) != 0)
        return NULL;

    Rule *rule = g_new0(Rule, 1);
    rule->operations = g_array_new(false, false, sizeof(Operation));
    rule->return_register = return_register;
    rule->is_signal_frame = is_signal_frame;
    rule->frame_address = add_expression(rule, operations, count);
    for (int number = 0; number <= return_register; number++) {
        if (dwarf_frame_register(frame, number, storage, &operations, &count) != 0)
            continue;
        rule->saved[number] = add_expression(rule, operations, count);
        rule->saved_mask |= (uint64_t)(count > 0) << number;
        // No operations mean "unchanged" when they are NULL, and otherwise "undefined".
        if (number == return_register)
            rule->is_outermost = count == 0 && operations;
    }
    return rule;
}

static Dwarf_CFI *debug_frames(UnwindTable *table)
{
    if (table->debug)
        table->dwarf = dwarf_begin_elf(g_steal_pointer(&table->debug), DWARF_C_READ, NULL);
    return dwarf_getcfi(table->dwarf);
}

static const Rule *find_rule(UnwindTable *table, uint64_t address)
{
    void *rule = NULL;
    if (g_hash_table_lookup_extended(table->rules, GSIZE_TO_POINTER(address), NULL, &rule))
        return rule;
    Dwarf_Frame *frame = NULL;
    if (dwarf_cfi_addrframe(table->exception_frames, address, &frame) == 0 ||
        dwarf_cfi_addrframe(debug_frames(table), address, &frame) == 0) {
        rule = rule_from_frame(frame);
        free(frame);
    }
    g_hash_table_insert(table->rules, GSIZE_TO_POINTER(address), rule);
    return rule;
}

static bool push(Machine *machine, uint64_t value)
{
    if (machine->depth == MAX_OPERANDS)
        return false;
    machine->operands[machine->depth++] = value;
    return true;
}

static bool push_register(Machine *machine, uint64_t number, uint64_t offset)
{
    return number < MAX_REGISTERS && machine->registers->known >> number & 1 &&
           push(machine, machine->registers->values[number] + offset);
}

static bool apply_binary(uint8_t code, uint64_t *left, uint64_t right)
{
    switch (code) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right & 63;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

// The operations that compilers, linkers and C libraries use in call frame information.
static bool execute(Machine *machine, Operation operation)
{
    uint8_t code = operation.code;
    if (code == DW_OP_call_frame_cfa)
        return push(machine, machine->frame_address);
    if (code == DW_OP_bregx || code == DW_OP_regx)
        return push_register(machine, operation.first, code == DW_OP_bregx ? operation.second : 0);
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
        return push_register(machine, code - DW_OP_breg0, operation.first);
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
        return push(machine, code - DW_OP_lit0);
    if (code >= DW_OP_const1u && code <= DW_OP_consts)
        return push(machine, operation.first);
    if (machine->depth == 0)
        return false;

    uint64_t *top = &machine->operands[machine->depth - 1];
    switch (code) {
    case DW_OP_plus_uconst:
        *top += operation.first;
        return true;
    case DW_OP_deref:
        return stack_copy_read(machine->stack, *top, top);
    case DW_OP_drop:
        machine->depth--;
        return true;
    case DW_OP_stack_value:
        return true;
    default:
        return --machine->depth > 0 && apply_binary(code, top - 1, *top);
    }
}

static bool evaluate(Machine *machine, const Rule *rule, Expression expression, uint64_t *result)
{
    machine->depth = 0;
    for (size_t i = 0; i < expression.count; i++) {
        if (!execute(machine, g_array_index(rule->operations, Operation, expression.start + i)))
            return false;
    }
    if (machine->depth > 0)
        *result = machine->operands[machine->depth - 1];
    return machine->depth > 0;
}

static bool restore(Machine *machine, const Rule *rule, unsigned number, uint64_t *value)
{
    Expression saved = rule->saved[number];
    uint8_t last = g_array_index(rule->operations, Operation, saved.start + saved.count - 1).code;
    uint64_t result = 0;
    if (!evaluate(machine, rule, saved, &result))
        return false;
    if (last == DW_OP_stack_value || last == DW_OP_regx) {
        *value = result;
        return true;
    }
    // A slot just below the stack pointer has been popped, and gcc does not note that in an
    // epilogue: the register has its value back.
    if (machine->stack->address - result - 1 < MAX_REGISTERS * sizeof(uint64_t) &&
        number != rule->return_register)
        return machine->registers->known >> number & 1;
    return stack_copy_read(machine->stack, result, value);
}

UnwindResult unwind_table_step(UnwindTable *table, uint64_t elf_address, unsigned stack_pointer,
                               const StackCopy *stack, Registers *registers)
{
    const Rule *rule = find_rule(table, elf_address);
    if (!rule || rule->is_outermost)
        return rule ? UNWIND_OUTERMOST : UNWIND_NO_RULE;
    Machine machine = {.registers = registers, .stack = stack};
    if (!evaluate(&machine, rule, rule->frame_address, &machine.frame_address))
        return UNWIND_LOST;

    Registers caller = *registers;
    caller.values[stack_pointer] = machine.frame_address;
    for (uint64_t left = rule->saved_mask; left; left &= left - 1) {
        unsigned number = __builtin_ctzll(left);
        if (restore(&machine, rule, number, &caller.values[number]))
            caller.known |= 1ULL << number;
        else
            caller.known &= ~(1ULL << number);
    }
    if (!(caller.known >> rule->return_register & 1))
        return UNWIND_LOST;
    caller.pc = caller.values[rule->return_register];
    caller.is_interrupted = rule->is_signal_frame;
    *registers = caller;
    return UNWIND_STEPPED;
}
