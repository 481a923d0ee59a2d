// Names the blocks of code in the engine's records. A large program has hundreds of thousands, so
// they are resolved in address order, once for each stretch of code with one source line.
#pragma once

#include "instrument/count/record_file.h"
#include "instrument/count/source.h"

// Instructions of a block that share their source frames.
typedef struct {
    uint32_t first_frame, frame_count; // in NativeCode.frames, outermost first
    uint32_t instructions;
    uint32_t ticks; // of throughput
} CodePiece;

typedef struct {
    RecordAddress start;
    const uint8_t *lengths;
    uint32_t instructions;
    uint8_t event; // these three as in its RecordBlock
    bool has_ticks;
    uint16_t system_call;
    uint32_t first_piece, piece_count; // at least one
    bool is_skipped;
    bool is_unnamed; // generated code of which nothing is known
    int64_t count;   // over all stacks; the caller adds to it
} CodeBlock;

typedef struct {
    GArray *blocks; // of CodeBlock, by their number in the tree less one
    GArray *pieces; // of CodePiece
    GArray *frames; // of FrameId
    struct NativeNames *names;
    bool has_unnamed; // some block has had `is_unnamed`
} NativeCode;

NativeCode *native_code_new(const CountSource *source, Profile *profile);
void native_code_free(NativeCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NativeCode, native_code_free)

// Comes before the part's trees.
void native_code_read_modules(NativeCode *code, RecordFile *record, const Part *part);

// For each tree: add its chunks of blocks, resolve them, use them, and end it.
void native_code_add_blocks(NativeCode *code, Cursor body);
void native_code_resolve(NativeCode *code);
void native_code_end_tree(NativeCode *code);

// Gives the profile its hottest instructions.
void native_code_finish(NativeCode *code);
