// A regex tree compiled into the instructions of a nondeterministic automaton.
#pragma once

#include "check/regex/syntax.h"

enum { REGEX_MAX_CODE_SIZE = 1 << 23 };

typedef enum {
    STEP_BYTE,   // consumes either of `bytes`
    STEP_SET,    // consumes a byte of the set numbered `operand`
    STEP_ASSERT, // `operand` is the Assertion
    STEP_FORK,   // goes on both with the next instruction, by preference, and at `operand`
    STEP_JUMP,
    STEP_ACCEPT,
    // Only in CODE_EXACT:
    STEP_SAVE,      // stores the position in register `operand`
    STEP_PROGRESS,  // skips the next instruction if the position is that in register `operand`
    STEP_REFERENCE, // consumes what group `operand` matched
} RegexOpcode;

typedef struct {
    uint8_t opcode;
    uint8_t bytes[2];
    uint32_t operand;
} RegexInstruction;

typedef enum {
    CODE_FORWARD,  // a back-reference stands for anything that its group could match
    CODE_BACKWARD, // the same, for reading the text from right to left
    CODE_EXACT,    // for backtracking; group N starts and ends at registers 2N and 2N + 1
} RegexCodeKind;

typedef struct {
    const RegexTree *tree;
    RegexCodeKind kind;
    GArray *instructions; // of RegexInstruction
    uint32_t register_count;
    size_t work; // instructions and nodes so far, which REGEX_MAX_CODE_SIZE bounds
} RegexCode;

RegexCode *regex_code_new(const RegexTree *tree, RegexCodeKind kind);
void regex_code_free(RegexCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegexCode, regex_code_free)

void regex_code_add_node(RegexCode *code, uint32_t id);
// Adds an instruction that does nothing, and that nothing added later jumps back to.
uint32_t regex_code_add_label(RegexCode *code);
// Adds the STEP_ACCEPT. Fails if the code grew past its limit.
bool regex_code_finish(RegexCode *code, GError **error);

static inline const RegexInstruction *regex_instruction(const RegexCode *code, uint32_t address)
{
    return &g_array_index(code->instructions, RegexInstruction, address);
}

static inline uint32_t regex_code_accept_address(const RegexCode *code)
{
    return code->instructions->len - 1;
}

static inline bool regex_instruction_consumes(const RegexCode *code, uint32_t address, uint8_t byte)
{
    const RegexInstruction *instruction = regex_instruction(code, address);
    if (instruction->opcode == STEP_SET)
        return byte_set_has(&g_array_index(code->tree->sets, ByteSet, instruction->operand), byte);
    return instruction->opcode == STEP_BYTE &&
           (byte == instruction->bytes[0] || byte == instruction->bytes[1]);
}

// The Assertions that hold between two bytes.
static inline unsigned assertions_between(char before, char after)
{
    bool word_before = is_identifier_byte(before);
    bool word_after = is_identifier_byte(after);
    return (before == '\n' ? AT_LINE_START : 0) | (after == '\n' ? AT_LINE_END : 0) |
           (!word_before && word_after ? AT_WORD_START : 0) |
           (word_before && !word_after ? AT_WORD_END : 0);
}

// Both ends of the searched text count as line breaks.
static inline unsigned assertions_at(Span text, const char *at)
{
    return assertions_between(at > text.start ? at[-1] : '\n', at < text.end ? *at : '\n');
}
