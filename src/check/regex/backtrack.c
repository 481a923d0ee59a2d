#include "check/regex/backtrack.h"

#include "base/error.h"

enum { MAX_STEPS = 100000000, MAX_TRAIL = 10000000 };

// An entry on the trail: a path not yet taken, or a register's value to put back on the way to it.
typedef struct {
    bool is_path;
    uint32_t target; // an address or a register
    const char *position;
} Undo;

typedef struct {
    const RegexCode *code;
    Span text;
    Span rest; // what the current path has yet to read
    uint32_t address;
    const char **registers;
    GArray *trail;
} Backtracker;

static bool consume_reference(Backtracker *tracker, uint32_t group)
{
    Span earlier = {tracker->registers[2 * group], tracker->registers[2 * group + 1]};
    if (!earlier.end || span_length(earlier) > span_length(tracker->rest) ||
        memcmp(earlier.start, tracker->rest.start, span_length(earlier)) != 0)
        return false;
    tracker->rest.start += span_length(earlier);
    return true;
}

// False if the path ends here.
static bool execute(Backtracker *tracker)
{
    uint32_t address = tracker->address++;
    const RegexInstruction *instruction = regex_instruction(tracker->code, address);
    uint32_t operand = instruction->operand;
    const char *at = tracker->rest.start;
    switch (instruction->opcode) {
    case STEP_ASSERT:
        return operand & assertions_at(tracker->text, at);
    case STEP_FORK:
        g_array_append_vals(tracker->trail, &(Undo){true, operand, at}, 1);
        return true;
    case STEP_JUMP:
        tracker->address = operand;
        return true;
    case STEP_SAVE:
        g_array_append_vals(tracker->trail, &(Undo){false, operand, tracker->registers[operand]},
                            1);
        tracker->registers[operand] = at;
        return true;
    case STEP_PROGRESS:
        tracker->address += tracker->registers[operand] == at;
        return true;
    case STEP_REFERENCE:
        return consume_reference(tracker, operand);
    default:
        return !span_is_empty(tracker->rest) &&
               regex_instruction_consumes(tracker->code, address, *tracker->rest.start++);
    }
}

static bool take_next_path(Backtracker *tracker)
{
    while (tracker->trail->len > 0) {
        Undo undo = g_array_index(tracker->trail, Undo, tracker->trail->len - 1);
        g_array_set_size(tracker->trail, tracker->trail->len - 1);
        if (undo.is_path) {
            tracker->address = undo.target;
            tracker->rest.start = undo.position;
            return true;
        }
        tracker->registers[undo.target] = undo.position;
    }
    return false;
}

SearchOutcome backtrack_match(const RegexCode *code, Span text, Span window, Span *groups,
                              GError **error)
{
    g_autofree const char **registers = g_new0(const char *, code->register_count);
    g_autoptr(GArray) trail = g_array_new(false, false, sizeof(Undo));
    Backtracker tracker = {code, text, window, 0, registers, trail};
    bool found = false;
    size_t steps = 0;
    do {
        if (++steps > MAX_STEPS || trail->len > MAX_TRAIL) {
            fail(error, TARE_ERROR_UNSUPPORTED,
                 "matching a variable on the line that defines it goes past the limit on "
                 "backtracking; use it in a -SAME directive instead");
            return SEARCH_IMPOSSIBLE;
        }
        const char *at = tracker.rest.start;
        if (tracker.address != regex_code_accept_address(code) || (found && at <= groups[0].end))
            continue;
        found = true;
        groups[0] = (Span){window.start, at};
        for (uint32_t group = 1; group <= code->tree->group_count; group++)
            groups[group] = (Span){registers[2 * group], registers[2 * group + 1]};
        if (at == window.end)
            break;
    } while (execute(&tracker) || take_next_path(&tracker));
    return found ? SEARCH_FOUND : SEARCH_ABSENT;
}
