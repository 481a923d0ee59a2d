// A model estimates what the instructions cost. The translator shows it each instruction and each
// outcome of a branch, and it emits code of its own there. Plain counting has no model, and pays
// nothing.
//
// It works with or without a probe. Its code borrows the probe's register, which translated code
// therefore keeps for it too.
#pragma once

#include "base/options.h"
#include "core/probe.h"
#include "core/run.h"

// Under a model, which often reads the count, translated code adds to only so many of gate_totals.
enum { MODEL_TOTALS = 4 };

typedef struct {
    // A KIND_BRANCH has these pending too, where it is taken.
    int taken_ticks;

    // Translating. The others are about the block that was begun last.

    // Returns the ticks that it takes, which become pending as its instructions do.
    int (*begin_block)(const Run *run, Block *block, const Instruction *first,
                       const Instruction *last);
    // This one ends its own steps. It may keep the probe's register until that is needed.
    void (*emit_before)(const Instruction *instruction, bool needs_probe);
    void (*emit_after_repeat)(const Instruction *instruction);
    // Follows the addition of its instructions. It may also come between blocks.
    void (*emit_addition)(Pending addition, Freedom freedom);
    // These go around the way that a direct jump takes, which is only a link unless it `is_marked`.
    // The first emits the condition of a KIND_BRANCH too, and what follows goes out of line.
    void (*begin_taken)(const Instruction *jump, bool is_marked);
    void (*end_taken)(const Instruction *jump);
    // The scratch register holds the target of this indirect jump or call.
    void (*emit_target)(const Instruction *branch);
    bool (*has_room)(void);
    void (*forget_blocks)(void);

    // Running.

    // Deals with what translated code has only logged, before the engine does anything else.
    void (*catch_up)(void);
    void (*add_ticks)(int32_t ticks);
    // For the instruction at `address`, which has that index in a block that was interrupted. With
    // `is_counted`, the probe has counted the whole block.
    void (*correct)(const Block *block, size_t index, uint64_t address, bool has_run,
                    bool is_counted);
    // `address` is in the instruction. A call that does not return has no end.
    void (*begin_syscall)(uint64_t address, const Syscall *call);
    void (*end_syscall)(uint64_t address, const Syscall *call, long result);

    // Recording.

    // Keeps for the part what has happened since the last time, or drops it.
    void (*settle)(bool keeps);
    void (*write_part)(void);
    void (*begin_part)(void);
} Model;

// NULL unless cycles are wanted. It is set while nothing is translated.
extern const Model *model;

static inline bool probe_register_is_taken(void)
{
    return options.profile || options.cycles;
}
