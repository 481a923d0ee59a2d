#include "core/leaf.h"

#include "core/sources.h"
#include "core/windows.h"

void leaf_read(Leaf *leaf, uint64_t address)
{
    CodeSpan span = memory_code_span(address);
    uint64_t next = address;
    leaf->count = 0;
    for (int i = 0; i < LEAF_MAX_INSTRUCTIONS && span.stability == CODE_FIXED; i++) {
        Shape shape = decode(next, span.end);
        bool returns = shape.kind == KIND_RETURN && !emit_return_drops_arguments(next, shape);
        if ((!returns && (shape.kind > KIND_NOTHING || shape.uses_sp)) ||
            windows_has_request_at(next))
            return;
        leaf->instructions[i] = (Instruction){.address = next, .shape = shape, .is_in_leaf = true};
        next += shape.length;
        if (returns) {
            leaf->count = i + 1;
            memory_note_code(address, next);
            sources_note_code(address, next);
            return;
        }
    }
}
