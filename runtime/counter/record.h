// The contract between tare and its counting engine: how the engine is started and what it writes.
//
//   tare-counter --output DIR [OPTION]... -- PROGRAM [ARGUMENT]...
//
//   --output DIR        an existing directory, by absolute path; gets one record for each process.
//                       Keep it inside a private one: it is opened up if the guest gives up root
//   --profile           also record costs by stack and address; without it, totals only
//   --cycles            also estimate cycles, and count the other events of RecordEvent
//   --regions           count nothing until START_INSTRUMENTATION (Callgrind's --instr-atstart=no)
//   --late              with --regions: stacks and cycles begin only at RECORD_REQUEST_BEGIN, so
//                       callers from before it are in no stack
//   --cpu NAME          x86-64-v2, x86-64-v3 or x86-64-v4; the default is v3, or v2 on a host
//                       without it, and with --cycles also SHA and ADX where the host has them. A
//                       profile that the host lacks is refused
//   --date SECONDS      where the guest's wall clock starts, with or without a fraction; by default
//                       now. Give runs that will be compared the same: the real time after their
//                       builds and warm-ups. See RECORD_MOVED_BY_DATE
//   --secret FILE       RECORD_SECRET_BYTES bytes, by absolute path, from which the guest's random
//                       bytes follow. Without it they are the same for everyone
//   --random-world N    another sequence of random bytes, and clocks that start up to 8 s earlier
//   --layout-world N    other addresses for the program (if it is position-independent), libraries,
//                       stack, heap and mappings, and another length for a thread's turn
//   --clock-world N     clocks, sleeps and timers run 4 to the power of N times as fast, up to N =
//   3
//   --skip-object GLOB  with --profile, mark the objects whose cost is to go to their callers;
//                       matched against the real path and the file name; may be repeated
//   --request-at ACTION:ADDRESS
//                       before each run of the instruction at that hexadecimal address of PROGRAM's
//                       executable, as it was linked, act on a client request: start, stop, zero or
//                       dump (a part named "window"). Up to 16, obeyed in order; exec drops them
//   --callgrind-rep     count each iteration of `rep` as 1, to compare with Callgrind
//
// Worlds are 0 by default, independent of each other, and hold for every process of the run. Each
// repeats exactly.
//
// PROGRAM is looked up in PATH and may be a `#!` script. The engine becomes the guest: pid,
// descriptors, output, exit status and fatal signal are the guest's own. It passes the environment
// on, less RECORD_VARIABLE_PREFIX wherever a name starts with it: put that before every name
// starting with "LD_", which would otherwise act on the engine's own loader. A program that cannot
// be started gives a message, status 127 or 126 as in a shell, and no record.
//
// A process that cannot be counted exactly sets RECORD_REFUSED and `cause`, and exits with
// RECORD_REFUSAL_STATUS. It may be any descendant, so look at every record, whatever the status.
//
// A record is a file named "<pid>-<serial>.record": a RecordHeader, then chunks up to the end of
// the file, all in the host's byte order. fork and exec each begin a new record. DIR gets other
// files too, and is for one run only. A process that a signal ends, SIGKILL apart, finishes its
// record first.
//
//   tare-counter --output DIR --mark
//
// sets a mark in a run that is under way, such as a server's; spell DIR as it was for the run. Each
// of its processes, busy or blocked, ends its part as RECORD_PART_MARKED, and the guest notices
// nothing. The command exits with 0 once all have done so, or with 1 and a message. What ran
// between the nth mark and the next is in the parts, of any kind and in any record, whose `marks`
// is n. They can be read at once; a later chunk may then be half written.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define RECORD_MAGIC "tarecnt1"
#define RECORD_REQUEST_BEGIN 0x54410000 // a client request
#define RECORD_SUFFIX ".record"
#define RECORD_VARIABLE_PREFIX "TARE_GUEST_"

enum {
    // Changes whenever the same program could get another count.
    RECORD_RULES_VERSION = 3,
    // Changes whenever the same instructions could get another estimate.
    RECORD_MODEL_VERSION = 6,
    RECORD_TICKS_PER_CYCLE = 12,
    RECORD_REFUSAL_STATUS = 125,
    RECORD_SECRET_BYTES = 32,
};

// The least limit on address space or data, in bytes, that leaves a program room beside what the
// engine reserves.
static inline uint64_t record_address_space(bool profile)
{
    return (uint64_t)(profile ? 32 : 16) << 30;
}

typedef enum {
    // Still running, or ended by SIGKILL. `instructions` is as of its last system call, and what
    // followed its last part has no chunks.
    RECORD_UNFINISHED,
    RECORD_FINISHED,
    RECORD_REFUSED,
} RecordState;

// Outside events that may have moved a count. With none, another run gives the same number.
typedef enum {
    RECORD_MOVED_BY_IO = 1 << 0,        // a pipe, socket or terminal that another process serves
    RECORD_MOVED_BY_SIGNAL = 1 << 1,    // a signal from a timer or another process
    RECORD_MOVED_BY_PROCESSES = 1 << 2, // child processes, or memory shared with them
    RECORD_MOVED_BY_BLOCKING = 1 << 3,  // a thread waited in the kernel while others ran
    // It read the wall clock after the run had written a file, or seen one newer than --date. From
    // then on that clock is set by the real one, so as to agree with the times of files.
    RECORD_MOVED_BY_DATE = 1 << 4,
} RecordDisturbance;

// What the program took from its world. These repeat.
typedef enum {
    // It drew random bytes, other than the few that libc's malloc does. A program can also take a
    // seed from AT_RANDOM, as Go does, or from the clock; that is not seen.
    RECORD_USES_RANDOM = 1 << 0,
    RECORD_USES_CLOCK = 1 << 1,
    // It set a timer, or one thread's timeout ran out while there were others.
    RECORD_USES_TIMER = 1 << 2,
    // Code other than the loader asked which extensions the processor has.
    RECORD_USES_EXTENSIONS = 1 << 3,
} RecordUse;

typedef struct {
    int32_t pid;
    uint32_t serial;
} RecordId;

typedef struct {
    char magic[8];
    uint32_t rules_version;
    uint32_t state; // RecordState
    RecordId id;
    // Everything counted and not discarded by ZERO_STATS: the sum of the record's parts. A
    // command's count is the sum of this over its records.
    uint64_t instructions;
    uint32_t disturbances; // RecordDisturbance bits, over the life of the process
    uint32_t threads;      // how many ran, the first included
    // Set in a process that descends from one that was inside a region of client requests. Unless
    // it makes such requests itself, its whole cost belongs to the part of record `region_owner`
    // whose `epoch` is `region_epoch`; if there is no such part, it was discarded. Else pid is 0.
    RecordId region_owner;
    uint64_t region_epoch;
    char cpu[16];    // the profile in use
    char cause[256]; // why it was refused, as a clause: "it uses the gs segment register"
    uint32_t uses;   // RecordUse bits, over the life of the process
    uint32_t marks;  // how many had been set when its present part began
    uint64_t clock_reads;
    // Those run from the first to the last use of a clock or timer, counted or not.
    uint64_t timed_instructions;
    // Of the host's extensions that make libraries pick other code, those which the guest is shown
    // beyond its profile, and those which it is not shown: "SHA, ADX".
    char added_extensions[16], hidden_extensions[64];
} RecordHeader;

// Whether the process may have worked until the clock said stop. If not, it did not. If so, count
// the command again with --clock-world 1, and ask record_fills_time().
static inline bool record_may_fill_time(const RecordHeader *header)
{
    return (header->clock_reads > 2 || header->uses & RECORD_USES_TIMER) &&
           header->timed_instructions > 100000 &&
           header->timed_instructions > header->instructions / 4;
}

// Given a command's counts in clock worlds 0 and 1. A fixed amount of work costs the same in both,
// or a little more in the second, whereas a fixed time holds a quarter of the work.
static inline bool record_fills_time(uint64_t instructions, uint64_t with_fast_clock)
{
    return with_fast_clock < instructions - instructions / 8;
}

// Chunks other than modules belong to the next RECORD_PART in the file. A part has any number of
// trees, whose costs sum to exactly its `instructions`. Within a tree, blocks and stacks are each
// numbered from 1, and come before their first use. Without --profile there are only parts.
typedef enum {
    RECORD_PART = 1, // a RecordPart, then its name and a NUL
    RECORD_MODULE,   // a RecordModule, then its path and a NUL; precedes its first use
    RECORD_BLOCKS,   // repeated: a RecordBlock, then its lengths, padded to a multiple of 8
    RECORD_COSTS,    // an array of RecordCost
    RECORD_STACKS,   // an array of RecordStack
    RECORD_TREE,     // begins one
    RECORD_TOTALS,   // with --cycles, a RecordEvents for each part
} RecordChunkType;

// The estimate of cycles is the sum of the five kinds of ticks.
typedef enum {
    RECORD_INSTRUCTIONS,
    RECORD_BRANCH_MISSES,
    RECORD_L1_MISSES,
    RECORD_LAST_LEVEL_MISSES,
    RECORD_SYSTEM_CALLS,
    RECORD_PAGE_FAULTS,
    RECORD_THROUGHPUT_TICKS,
    RECORD_LATENCY_TICKS,
    RECORD_BRANCH_TICKS,
    RECORD_MEMORY_TICKS,
    RECORD_KERNEL_TICKS,
    RECORD_EVENTS,
} RecordEvent;

// The first is 0, as the part has that figure. With --profile, its trees sum to exactly these.
typedef struct {
    int64_t totals[RECORD_EVENTS];
} RecordEvents;

typedef struct {
    uint32_t type; // RecordChunkType
    uint32_t size; // of what follows, padded with zeros to a multiple of 8
} RecordChunk;

typedef enum {
    RECORD_PART_NAMED,   // DUMP_STATS_AT
    RECORD_PART_UNNAMED, // DUMP_STATS
    RECORD_PART_LAST,    // what was left at exit or exec
    RECORD_PART_MARKED,  // tare-counter --mark
} RecordPartKind;

typedef struct {
    uint64_t instructions;
    uint64_t epoch;
    uint32_t kind;         // RecordPartKind
    uint32_t disturbances; // those that arose while this part was being counted
    uint32_t uses;         // likewise
    uint32_t marks;        // how many had been set when it began
} RecordPart;

// One executable mapping of a file. Ranges may overlap, after dlclose for instance. A module is
// written again if it comes to be skipped.
typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset; // of `start`
    uint32_t number;      // 1 for the first in a record, and so on
    uint32_t skipped;     // matched --skip-object or, so far, an ADD_OBJ_SKIP request
} RecordModule;

typedef struct {
    uint64_t address;
    // For generated code, the guest's CLOCK_MONOTONIC when it was first run. That is the clock of
    // the guest's jitdump, so it tells apart functions that had the same address. Else 0.
    uint64_t time_ns;
    uint32_t module; // 0 for generated code
    uint32_t unused;
} RecordAddress;

// Consecutive instructions. One byte for each gives its length. A PLT stub's instructions count at
// the call that went through it, and have a length of 0. With `has_ticks`, one more byte for each
// follows those, with its RECORD_THROUGHPUT_TICKS.
typedef struct {
    RecordAddress start;
    uint32_t instructions;
    uint8_t event; // the RecordEvent that its counts are of; any but the first has one instruction
    uint8_t has_ticks;
    uint16_t system_call; // the number, plus 1, of the one that the event belongs to; or 0
} RecordBlock;

// A call or tail call under a stack, which makes a stack one frame deeper. Where recursion is
// folded, the call has a stack without costs, and the callee's are those of the earlier frame.
typedef struct {
    uint32_t caller; // a stack; 0 for what starts one: a program, thread, coroutine or handler
    uint32_t site;   // a block, whose first instruction made the call; 0 without a caller
    uint32_t callee; // a block, which is where the function starts
    // Calls between the caller and the callee were left out, to bound the tree. `site` is then the
    // start of the caller.
    uint32_t follows_omitted;
    uint64_t calls; // 0 if it was open already when the tree began
} RecordStack;

// How often a block ran in the last frame of a stack. `rep` adds its cost, and a signal that cuts a
// block short takes some away, as counts of a block of one instruction.
typedef struct {
    uint32_t stack;
    uint32_t block;
    int64_t count;
} RecordCost;
