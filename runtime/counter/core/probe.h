// A probe measures more than the total. The translator tells it of each block and each transfer of
// control, and it emits code of its own there. Plain counting has no probe, and pays nothing.
//
// With a probe, translated code keeps one register for it, which holds gate_probe_value at the
// start of every block. The probe's code may use up that register on the way from a call to its
// callee and from a return to where it leads.
#pragma once

#include "core/cache.h"

typedef struct {
    uint64_t address; // of the instruction; 0 where control only falls through
    uint64_t target;  // if it is known
    uint8_t length;
    bool is_computed;    // an indirect one, and not just through a PLT stub
    bool switches_stack; // its block loads the stack pointer, whose old value is in gate_former_sp
} Transfer;

// What a thread was doing when it last had the turn; 0 if it has not run.
typedef uint32_t ProbeState;

typedef struct {
    // Translating. Control is `within` the block that starts there, or the call that is there.

    void (*emit_block)(const Block *block, unsigned instructions, Freedom freedom);
    // Where an instruction adds its further cost, as an offset from the probe's register.
    int32_t (*place_cost)(const Block *block, uint64_t address);
    // For direct jumps and for falling through.
    bool (*marks_edge)(uint64_t within, Transfer edge);
    void (*emit_edge)(uint64_t within, Transfer edge, Freedom freedom);
    void (*emit_call)(Transfer call);
    void (*emit_after_call)(Transfer call, Freedom freedom);
    // In place of those two, and of the callee's entry and block, these go around a copied leaf.
    void (*begin_leaf)(Transfer call);
    void (*end_leaf)(const Block *leaf, unsigned instructions, Freedom freedom);
    // For indirect jumps, and for returns that switch stacks.
    void (*emit_departure)(Transfer departure);
    // The stack is the guest's. A return arrives this way only if its call is not translated.
    void (*emit_entry)(uint64_t address, EntryKind kind, Freedom freedom);
    bool (*has_room)(void);
    void (*forget_blocks)(void);

    // Running. An EXIT_PROBE is first answered quickly, with signals still treated as the guest's.

    bool (*answer_quickly)(const Exit *question, uint64_t sp);
    void (*answer)(const Exit *question, uint64_t sp, uint64_t frame_pointer);
    // The engine is about to enter the block at `address`.
    void (*resume)(uint64_t address);
    // The copy of a leaf was interrupted, and will end as the function that `call` has called.
    void (*enter_leaf)(uint64_t call, uint64_t sp);
    // Corrects the count of the instruction at `address`.
    void (*add_cost)(uint64_t address, int64_t instructions);
    void (*begin_thread)(uint64_t address);
    // `frame` is a word of the signal's frame that nothing else uses for a return address.
    void (*begin_handler)(uint64_t handler, uint64_t frame);
    void (*end_handler)(uint64_t frame);
    // A state that has been suspended is either continued or released.
    ProbeState (*suspend)(void);
    void (*continue_from)(ProbeState state);
    void (*release)(ProbeState state);

    // Recording.

    void (*begin_record)(void);
    void (*set_counting)(bool counts);
    void (*skip_object)(const char *path);
    void (*write_part)(void);
    void (*commit_part)(void);
    void (*discard_part)(void);
} Probe;

// NULL for plain counting. It is set while nothing is translated.
extern const Probe *probe;
