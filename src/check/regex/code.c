#include "check/regex/code.h"

#include "base/error.h"

RegexCode *regex_code_new(const RegexTree *tree, RegexCodeKind kind)
{
    RegexCode *code = g_new0(RegexCode, 1);
    code->tree = tree;
    code->kind = kind;
    code->instructions = g_array_sized_new(false, false, sizeof(RegexInstruction), 64);
    code->register_count = 2 * (tree->group_count + 1);
    return code;
}

void regex_code_free(RegexCode *code)
{
    if (!code)
        return;
    g_array_unref(code->instructions);
    g_free(code);
}

static uint32_t emit(RegexCode *code, RegexOpcode opcode, uint32_t operand)
{
    RegexInstruction instruction = {.opcode = opcode, .operand = operand};
    g_array_append_val(code->instructions, instruction);
    code->work++;
    return code->instructions->len - 1;
}

static const uint32_t NO_JUMP = UINT32_MAX;

// Forward jumps that await their target are chained through their operands.
static void land_jumps_here(RegexCode *code, uint32_t chain)
{
    while (chain != NO_JUMP) {
        RegexInstruction *jump = &g_array_index(code->instructions, RegexInstruction, chain);
        chain = jump->operand;
        jump->operand = code->instructions->len;
    }
}

static void add_text(RegexCode *code, Span text)
{
    size_t length = span_length(text);
    code->work += length;
    if (code->work > REGEX_MAX_CODE_SIZE)
        return;
    size_t first = code->instructions->len;
    g_array_set_size(code->instructions, first + length);
    for (size_t i = 0; i < length; i++) {
        char byte = text.start[code->kind == CODE_BACKWARD ? length - 1 - i : i];
        char other = code->tree->ignore_case && g_ascii_isalpha(byte) ? byte ^ 0x20 : byte;
        g_array_index(code->instructions, RegexInstruction, first + i) =
            (RegexInstruction){STEP_BYTE, {byte, other}};
    }
}

static void add_sequence(RegexCode *code, const RegexNode *sequence)
{
    bool backward = code->kind == CODE_BACKWARD;
    uint32_t child = backward ? sequence->last_child : sequence->first_child;
    while (child) {
        regex_code_add_node(code, child);
        const RegexNode *node = regex_node(code->tree, child);
        child = backward ? node->previous : node->next;
    }
}

static void add_choice(RegexCode *code, const RegexNode *choice)
{
    uint32_t exits = NO_JUMP;
    uint32_t child = choice->first_child;
    for (; child != choice->last_child; child = regex_node(code->tree, child)->next) {
        uint32_t fork = emit(code, STEP_FORK, NO_JUMP);
        regex_code_add_node(code, child);
        exits = emit(code, STEP_JUMP, exits);
        land_jumps_here(code, fork);
    }
    regex_code_add_node(code, child);
    land_jumps_here(code, exits);
}

// One or more turns. Backtracking would never leave a loop whose last turn consumed nothing.
static void add_loop(RegexCode *code, uint32_t body)
{
    uint32_t top = code->instructions->len;
    uint32_t turn_start = code->kind == CODE_EXACT ? code->register_count++ : 0;
    if (code->kind == CODE_EXACT)
        emit(code, STEP_SAVE, turn_start);
    regex_code_add_node(code, body);
    uint32_t exit = emit(code, STEP_FORK, NO_JUMP);
    if (code->kind == CODE_EXACT)
        emit(code, STEP_PROGRESS, turn_start);
    emit(code, STEP_JUMP, top);
    land_jumps_here(code, exit);
}

static void add_repeat(RegexCode *code, const RegexNode *repeat)
{
    bool unbounded = repeat->most == REGEX_UNBOUNDED;
    unsigned copies = unbounded ? MAX(repeat->fewest, 1) : repeat->most;
    uint32_t exits = NO_JUMP;
    for (unsigned copy = 1; copy <= copies; copy++) {
        if (copy > repeat->fewest)
            exits = emit(code, STEP_FORK, exits);
        if (unbounded && copy == copies)
            add_loop(code, repeat->first_child);
        else
            regex_code_add_node(code, repeat->first_child);
    }
    land_jumps_here(code, exits);
}

static void add_group(RegexCode *code, const RegexNode *group)
{
    if (code->kind == CODE_EXACT)
        emit(code, STEP_SAVE, 2 * group->value);
    regex_code_add_node(code, group->first_child);
    if (code->kind == CODE_EXACT)
        emit(code, STEP_SAVE, 2 * group->value + 1);
}

void regex_code_add_node(RegexCode *code, uint32_t id)
{
    if (++code->work > REGEX_MAX_CODE_SIZE)
        return;
    const RegexNode *node = regex_node(code->tree, id);
    switch (node->kind) {
    case NODE_TEXT:
        add_text(code, regex_node_text(code->tree, node));
        break;
    case NODE_SET:
        emit(code, STEP_SET, node->value);
        break;
    case NODE_ASSERTION:
        emit(code, STEP_ASSERT, node->value);
        break;
    case NODE_REFERENCE:
        if (code->kind == CODE_EXACT)
            emit(code, STEP_REFERENCE, node->value);
        else
            regex_code_add_node(code, code->tree->referable[node->value]);
        break;
    case NODE_GROUP:
        add_group(code, node);
        break;
    case NODE_REPEAT:
        add_repeat(code, node);
        break;
    case NODE_SEQUENCE:
        add_sequence(code, node);
        break;
    case NODE_CHOICE:
        add_choice(code, node);
        break;
    }
}

uint32_t regex_code_add_label(RegexCode *code)
{
    return emit(code, STEP_JUMP, code->instructions->len + 1);
}

bool regex_code_finish(RegexCode *code, GError **error)
{
    emit(code, STEP_ACCEPT, 0);
    return code->work <= REGEX_MAX_CODE_SIZE ||
           fail(error, TARE_ERROR_UNSUPPORTED,
                "with its repetitions and variables written out, the regex is larger than the "
                "limit of %d steps",
                REGEX_MAX_CODE_SIZE);
}
