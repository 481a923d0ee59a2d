// Every price and size of the model of cycles. docs/cycles.md shows them and says where they are
// from. A change here needs a new RECORD_MODEL_VERSION.
#pragma once

#include "arch/arch.h"
#include "record.h"

// Prices are in cycles, unless their name says ticks.
#define TICKS(cycles) ((int64_t)((cycles)*RECORD_TICKS_PER_CYCLE))

// The core.

typedef enum {
    UNIT_NONE,
    UNIT_SLOT, // every micro-operation takes one
    UNIT_LOAD,
    UNIT_STORE,
    UNIT_SHIFT,
    UNIT_MULTIPLY,
    UNIT_VECTOR,
    UNIT_FLOAT_ADD,
    UNIT_VECTOR_MULTIPLY,
    UNIT_BRANCH,
    UNITS,
} Unit;

enum {
    SLOT_TICKS = TICKS(1) / 6,
    LOAD_TICKS = TICKS(1) / 3,
    STORE_TICKS = TICKS(1) / 2,
    LOAD_LATENCY = 5,
    FORWARDING_LATENCY = 2, // of a load from where a store has just been
    VECTOR_FORWARDING_LATENCY = 9,
    // The percentage of a chain that the code around a short loop hides.
    SHORT_LOOP_OVERLAP = 67,
};

// No processor hides all latency, so an instruction also costs a tick for each cycle of its own.
// These are for what that leaves out. A load with an index mostly looks up what was just computed.
enum { EXPOSED_MOVE_TICKS = 1 };
enum { EXPOSED_FIXED_LOAD_TICKS = 3, EXPOSED_LOAD_TICKS = 4, EXPOSED_INDEXED_LOAD_TICKS = 12 };

// A conditional branch costs a little less than its unit's time, and then more if it is taken.
enum { BRANCH_REBATE_TICKS = 2, TAKEN_BRANCH_TICKS = 4 };

typedef struct {
    uint8_t slots;
    uint8_t unit, busy_ticks;
    uint8_t latency;
    uint8_t stall; // in which nothing else gets done
} OperationPrice;

static const OperationPrice OPERATION_PRICES[OPERATIONS] = {
    [OPERATION_MOVE] = {0}, // a load or store has a slot, and the rest are renamed away
    [OPERATION_SIMPLE] = {1, .latency = 1},
    [OPERATION_SHIFT] = {1, UNIT_SHIFT, TICKS(1) / 3, 1},
    [OPERATION_COUNT_BITS] = {1, UNIT_MULTIPLY, TICKS(1) / 2, 2},
    [OPERATION_SCAN_BITS] = {18, .latency = 4},
    [OPERATION_MULTIPLY] = {1, UNIT_MULTIPLY, TICKS(1) / 2, 3},
    [OPERATION_WIDE_MULTIPLY] = {2, UNIT_MULTIPLY, TICKS(1), 4},
    [OPERATION_DIVIDE] = {3, .latency = 12, .stall = 5},
    [OPERATION_WIDE_DIVIDE] = {3, .latency = 16, .stall = 7},
    [OPERATION_VECTOR] = {1, UNIT_VECTOR, TICKS(1) / 3, 1},
    [OPERATION_SHUFFLE] = {1, UNIT_VECTOR, TICKS(1) / 2, 2},
    [OPERATION_CONVERT] = {1, UNIT_VECTOR, TICKS(1), 4},
    [OPERATION_FLOAT_ADD] = {1, UNIT_FLOAT_ADD, TICKS(1) / 2, 2},
    [OPERATION_VECTOR_MULTIPLY] = {1, UNIT_VECTOR_MULTIPLY, TICKS(1) / 2, 4},
    [OPERATION_FLOAT_DIVIDE] = {1, .latency = 13, .stall = 4},
    [OPERATION_SQUARE_ROOT] = {1, .latency = 19, .stall = 7},
    [OPERATION_FLOAT_REMAINDER] = {10, .stall = 25},
    [OPERATION_CIPHER] = {1, UNIT_VECTOR_MULTIPLY, TICKS(1) / 2, 4},
    [OPERATION_HASH_ROUND] = {1, UNIT_VECTOR_MULTIPLY, TICKS(2), 4},
    [OPERATION_COMPOUND] = {10, UNIT_VECTOR, TICKS(4), 12},
    [OPERATION_LOCKED] = {4, .stall = 18},
    [OPERATION_FENCE] = {4, .stall = 40},
    [OPERATION_MICROCODED] = {10, .stall = 100},
    // A conditional branch shares the slot of the comparison before it.
    [OPERATION_BRANCH] = {0, UNIT_BRANCH, TICKS(1) / 2},
    [OPERATION_JUMP] = {1},
    [OPERATION_COMPUTED_JUMP] = {1, UNIT_BRANCH, TICKS(1) / 2},
    [OPERATION_CALL] = {2, UNIT_BRANCH, TICKS(1.5)},
};

enum {
    MISPREDICTION = 23,          // with the wait for the condition
    INDIRECT_MISPREDICTION = 14, // real predictors get some of these right
    PLT_STUB_TICKS = TICKS(1.5),
    FIRST_RUN = 1200, // of a branch, with the code around it
    REPEAT_START = 15,
    REPEAT_BYTES_PER_CYCLE = 48,
    REPEAT_WHILE_CYCLES_PER_BYTE = 2,
};

// Memory.

// Dropping the oldest line, and not the least used, takes a quarter more room for the same hits.
// And no size is a power of two, as programs' arrays are: one that just fits would be on a knife
// edge.
enum { L1_KIB = 60, L2_KIB = 1280, L3_KIB = 6 << 10 };

// Where a line comes from, if not from L1.
typedef enum { SOURCE_L2, SOURCE_L3, SOURCE_MEMORY, SOURCES } Source;

typedef struct {
    uint16_t streamed;   // it was prefetched
    uint16_t overlapped; // with as many others as can be
    uint16_t alone;
    uint16_t chased; // the next address is in it
} MissPrice;

// A hit in L2 is too short for the work around it to matter.
enum { L2_STREAMED = 1, L2_OTHERWISE = 3, L2_CHASED = 16 };

static const MissPrice MISS_PRICES[SOURCES] = {
    [SOURCE_L2] = {L2_STREAMED},
    [SOURCE_L3] = {2, 5, 225, 330},
    [SOURCE_MEMORY] = {5, 40, 400, 400},
};

enum {
    // Misses overlap less and less as the work between them grows to this.
    OVERLAP_INSTRUCTIONS = 256,
    MOST_OVERLAPPED_MISSES = 10,
    // One that is this close to a line in L1 is as good as overlapped.
    NEARBY_BYTES = 256,
    LONGEST_PREFETCHED_STRIDE_BYTES = 1024,
    // A long run at a multiple of this stride falls into too few sets of a real cache.
    CONFLICT_STRIDE_BYTES = 2048,
    CONFLICT_RUN = 12,
    CONFLICT = 10,
};

// The kernel.

enum {
    PAGE_FAULT = 8000,
    // A fault in a file brings in the pages around it.
    FILE_PAGES_PER_FAULT = 16,
    FILE_PAGE = 800,
    FORK_PAGE = 50,
    COPIED_BYTES_PER_CYCLE = 6,

    CALL_IN_VDSO = 80, // no system call at all, outside the engine
    CALL_PLAIN = 600,
    CALL_TRANSFER = 1000,
    CALL_PATH = 3000,
    CALL_MAPPING = 10000,
    CALL_SWITCH = 4000, // to another thread, or to a handler and back
    CALL_DIRECTORY = 20000,
    CALL_THREAD = 40000,
    CALL_SYNC = 100000,
    CALL_FORK = 300000,
    CALL_EXEC = 600000,
};
