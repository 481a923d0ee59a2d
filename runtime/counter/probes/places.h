// The code that the stacks are made of: places, which call or are called, and the sheets that
// divide the code among arrays of counters. Both outlive the cache, and have 32-bit addresses.
#pragma once

#include "core/cache.h"
#include "record.h"

typedef uint32_t NodeId;

// What one word of an array of counters stands for.
typedef struct {
    uint32_t subject; // the index of a Block, or a Place
    uint32_t number;  // in the record
    uint16_t weight;  // instructions for each count; 0 for a word that remembers a link
    bool is_block;
    union {
        uint8_t more_ticks; // for a Block: of its last instruction
        uint8_t event;      // for a Place: what is counted, as in a RecordBlock
    };
    union {
        struct {
            uint16_t system_call; // likewise
            uint16_t previous;    // the Place's slot before this one
        };
        uint32_t call; // for the Block of a copied leaf: the Place that calls it
    };
} Slot;

// A function, or a fixed stretch of code where no table says what the functions are. An address
// always has the same sheet, so translated code knows where its counters are in an array.
typedef struct Sheet Sheet;
struct Sheet {
    uint64_t start;
    Slot *slots; // the first stands for the array's header
    Sheet *next_in_bucket;
    uint32_t module;
    uint32_t slot_count, capacity;
    NodeId first_live;   // of the contexts that have an array
    uint32_t first_user; // of the awake links that point to those arrays
    bool is_function;
};

typedef struct Place Place;
struct Place {
    RecordAddress at;
    Sheet *sheet;
    // For a call: the function that last made a new one, and its target. For the unbound half of
    // a PLT stub, `callee` is the loader's resolver.
    Place *function, *callee;
    uint32_t next_in_bucket;
    uint32_t number;     // in the record
    int32_t link_offset; // of the word that remembers its link
    uint16_t cost_slot;  // its latest
    uint8_t length;      // of a call or jump
    bool is_computed : 1, switches_stack : 1;
    bool resolves : 1;
    bool is_root : 1; // has begun a stack
    bool is_copy : 1; // in a copied leaf; then `function` is the call, and `sheet` is the call's
};

// The sites of what the kernel starts, of calls left out, and of moves within one call.
extern Place place_kernel, place_omitted, place_crossing;

// `clock` dates generated code.
void places_init(uint64_t (*clock)(void));

Place *place_at(uint64_t address);
Place *place_function(uint64_t address);
// For an instruction of the leaf that is copied after `call`.
Place *place_in_copy(uint64_t address, Place *call);
// The start of the function around the address, if that is known. One place takes one counter.
Place *place_for_function(uint64_t address);
// NULL unless a function is known to start there.
Place *place_starting_at(uint64_t address);
// The call that returns there, or NULL if none has run.
Place *place_returning_to(uint64_t address);

static inline uint64_t place_end(const Place *place)
{
    return place->at.address + place->length;
}

Sheet *sheet_at(uint64_t address);
uint32_t sheet_add_slot(Sheet *sheet, Slot slot);
// To be called while its code is there.
void places_note_block(const Block *block);
RecordAddress places_locate_block(const Block *block);

size_t places_slot_count(void);
bool places_have_room(void);
void places_forget_slots(void);
