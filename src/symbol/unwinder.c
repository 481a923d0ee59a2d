#include "symbol/unwinder.h"

#include <string.h>

enum { UNUSED = -1, PC = -2, WORD = sizeof(uint64_t) };

// DWARF's number for each of perf's registers, from <asm/perf_regs.h> and the processor's ABI.
#if defined(__x86_64__)
static const int DWARF_NUMBERS[] = {0,  3,      2,      1,      4,      5,      6,      7,
                                    PC, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED, UNUSED,
                                    8,  9,      10,     11,     12,     13,     14,     15};
enum { FRAME_POINTER = 6, STACK_POINTER = 7, PC_NUMBER = 16, ADDRESS_BITS = 64 };
#elif defined(__aarch64__)
static const int DWARF_NUMBERS[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC};
// The bits above an address may hold its signature.
enum { FRAME_POINTER = 29, STACK_POINTER = 31, PC_NUMBER = 32, ADDRESS_BITS = 48 };
#else
static const int DWARF_NUMBERS[] = {UNUSED};
enum { FRAME_POINTER = 0, STACK_POINTER = 0, PC_NUMBER = 0, ADDRESS_BITS = 64 };
#endif

static const uint64_t FRAME_REGISTERS = 1ULL << FRAME_POINTER | 1ULL << STACK_POINTER;

// A frame pointer further than this above the stack pointer is some other value.
enum { MAX_FRAME_SIZE = 1 << 20 };

typedef struct {
    const AddressSpace *space;
    StackCopy stack;
    Registers registers;
    const Module *callee; // of the frame before; NULL for none or for generated code
    bool is_innermost;
} Walk;

uint64_t unwinder_register_mask(void)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(DWARF_NUMBERS); i++)
        mask |= (uint64_t)(DWARF_NUMBERS[i] != UNUSED) << i;
    return mask;
}

bool unwinder_load_registers(uint64_t mask, const uint8_t *values, Registers *registers)
{
    *registers = (Registers){.is_interrupted = true};
    for (size_t i = 0; i < G_N_ELEMENTS(DWARF_NUMBERS); i++) {
        if (!(mask >> i & 1))
            continue;
        int number = DWARF_NUMBERS[i] == PC ? PC_NUMBER : DWARF_NUMBERS[i];
        if (number != UNUSED) {
            memcpy(&registers->values[number], values, WORD);
            registers->known |= 1ULL << number;
        }
        values += WORD;
    }
    registers->pc = registers->values[PC_NUMBER];
    return registers->known >> PC_NUMBER & 1 && registers->known >> STACK_POINTER & 1;
}

static void return_to(Walk *walk, uint64_t address, uint64_t stack_pointer)
{
    walk->registers.pc = address;
    walk->registers.values[STACK_POINTER] = stack_pointer;
    walk->registers.is_interrupted = false;
}

static const Mapping *mapping_of_word(const Walk *walk, uint64_t stack_address, uint64_t *word)
{
    return stack_copy_read(&walk->stack, stack_address, word)
               ? address_space_find(walk->space, *word)
               : NULL;
}

// CPython calls its interpreter through a trampoline for each Python function, whose frame is two
// words, the second being the return address, and which before 3.14 sets no frame pointer.
static bool step_trampoline(Walk *walk)
{
    uint64_t stack_pointer = walk->registers.values[STACK_POINTER], address = 0;
    const Mapping *caller = mapping_of_word(walk, stack_pointer + WORD, &address);
    if (!caller || !caller->module || (walk->callee && caller->module != walk->callee) ||
        !module_is_python(caller->module))
        return false;
    uint64_t *frame_pointer = &walk->registers.values[FRAME_POINTER];
    if (*frame_pointer == stack_pointer)
        stack_copy_read(&walk->stack, stack_pointer, frame_pointer);
    return_to(walk, address, stack_pointer + 2 * WORD);
    return true;
}

// V8's bytecode handlers and many of its built-ins run without a frame, called from generated code.
static bool step_frameless(Walk *walk)
{
    uint64_t stack_pointer = walk->registers.values[STACK_POINTER], address = 0;
    const Mapping *caller = mapping_of_word(walk, stack_pointer, &address);
    if (!caller || caller->module)
        return false;
    return_to(walk, address, stack_pointer + WORD);
    return true;
}

static UnwindResult step_frame_pointer(Walk *walk)
{
    Registers *registers = &walk->registers;
    uint64_t frame = registers->values[FRAME_POINTER], address = 0;
    if (!(registers->known >> FRAME_POINTER & 1) ||
        frame - registers->values[STACK_POINTER] > MAX_FRAME_SIZE)
        return UNWIND_OUTERMOST;
    if (!stack_copy_read(&walk->stack, frame + WORD, &address) ||
        !stack_copy_read(&walk->stack, frame, &registers->values[FRAME_POINTER]))
        return UNWIND_LOST;
    registers->known = FRAME_REGISTERS;
    return_to(walk, address, frame + 2 * WORD);
    return UNWIND_STEPPED;
}

static UnwindResult step(Walk *walk, const Mapping *mapping, uint64_t address)
{
    if (!mapping->module)
        return step_trampoline(walk) ? UNWIND_STEPPED : step_frame_pointer(walk);

    UnwindTable *table = module_unwind_table(mapping->module);
    UnwindResult result = table ? unwind_table_step(table, mapping_elf_address(mapping, address),
                                                    STACK_POINTER, &walk->stack, &walk->registers)
                                : UNWIND_NO_RULE;
    if (result != UNWIND_NO_RULE)
        return result;
    return walk->is_innermost && step_frameless(walk) ? UNWIND_STEPPED : step_frame_pointer(walk);
}

bool unwinder_walk(const AddressSpace *space, Registers registers, const uint8_t *stack,
                   size_t stack_size, GArray *addresses)
{
    Walk walk = {.space = space,
                 .stack = {registers.values[STACK_POINTER], stack, stack_size},
                 .registers = registers,
                 .is_innermost = true};
    // Every frame but the innermost takes at least a word.
    for (size_t depth = 0; depth <= stack_size / WORD + 1; depth++) {
        uint64_t frame_pc = walk.registers.pc & UINT64_MAX >> (64 - ADDRESS_BITS);
        uint64_t address = frame_pc - !walk.registers.is_interrupted;
        const Mapping *mapping = address_space_find(space, address);
        if (!mapping)
            return true;
        g_array_append_val(addresses, address);

        uint64_t stack_pointer = walk.registers.values[STACK_POINTER];
        UnwindResult result = step(&walk, mapping, address);
        if (result != UNWIND_STEPPED)
            return result != UNWIND_LOST;
        // A signal handler returns to the first instruction of the trampoline, not past a call.
        if (walk.registers.is_interrupted)
            g_array_index(addresses, uint64_t, addresses->len - 1) = frame_pc;
        if (!walk.is_innermost && walk.registers.values[STACK_POINTER] == stack_pointer &&
            !walk.registers.is_interrupted)
            return true;
        walk.callee = mapping->module;
        walk.is_innermost = false;
    }
    return false;
}
