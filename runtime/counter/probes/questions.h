// What the stacks' translated code asks the engine, and the answers, which set the running context.
#pragma once

#include "probes/places.h"

// In the low bits of an Exit's `pending`. The rest of that, and its `target`, are as said here.
typedef enum {
    QUESTION_CALL,      // the function's Place; gate_site has the site
    QUESTION_RETURN,    // the call's Place, if it is translated; the address
    QUESTION_EDGE,      // the offset of the word for the link; its site, shifted left, and target
    QUESTION_JUMP,      // the Sheet; the address. gate_site has the site
    QUESTION_TAIL_CALL, // the same with the function's Place
    QUESTION_MASK = 7,
} Question;

bool questions_answer_quickly(const Exit *question, uint64_t sp);
void questions_answer(const Exit *question, uint64_t sp, uint64_t frame_pointer);

// Goes on with the same call, in the sheet of `address`.
void questions_move_to(uint64_t address);
