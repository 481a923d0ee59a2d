// How the recorder reads a value that takes more than one copy: a struct, a list, or a value whose
// type another one selects. tare turns a mapping into a graph of Steps, which the recorder follows
// through the program's memory. What it finds it writes as a flat series of Items, each naming its
// step, so that tare can show them without making any of the recorder's decisions again.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    WALK_MAX_BYTES = 20480, // of the items of one argument
    WALK_MAX_ELEMENTS = 256,
    WALK_MAX_POINTERS = 8, // followed one after the other; a chain counts once
    WALK_MAX_NESTING = 48,
    WALK_MAX_SNAPSHOT = 2048,
    WALK_MAX_SCALES = 2,
    WALK_CALL_ARGUMENTS = 2, // the most that an OPERAND_CALL passes
    WALK_DATA_SHARE = 16,    // TEXT_DATA is kept if it fits this often into the limit for strings
};

typedef enum {
    OPERAND_NONE,
    OPERAND_CONSTANT,
    OPERAND_ARGUMENT, // `where` is an index into the call's values
    OPERAND_MEMBER,   // `where` is an offset into the enclosing struct
    OPERAND_SELF,     // the value that is being read
    OPERAND_KEY,      // of the enclosing pair
    OPERAND_CALL,     // what the function numbered `where` returns for the same arguments
} OperandSource;

// An integer that a step depends on. As a length, a negative one is none.
typedef struct {
    uint8_t source;
    uint8_t size;
    bool is_pointed; // the source holds its address
    bool is_indexed; // that of an array, with one for each element of the enclosing list
    uint32_t where;
    uint32_t offset; // from that address, of an element or a member
} Operand;

typedef enum {
    STEP_NUMBER,
    STEP_TEXT,
    STEP_POINTER,   // to one `inner`
    STEP_LIST,      // a pointer to several, or with `is_inline` they themselves
    STEP_CHAIN,     // a pointer to an `inner`, which has the next such pointer at `offset`
    STEP_STRUCT,    // `inner` is the first STEP_MEMBER
    STEP_MEMBER,    // an `inner` at `offset`
    STEP_CHOICE,    // `inner` is the first STEP_CASE, and `length` selects among them
    STEP_CASE,      // an `inner`, if the selector is `constant`
    STEP_PAIR,      // a key that `inner` reads, then a value that `next` reads
    STEP_ARGUMENTS, // like a struct, but its members follow one another
    STEP_PRINTF,    // the arguments of the format at `length`; `inner` starts the Conversions
} StepKind;

typedef enum { TEXT_STRING, TEXT_UTF16, TEXT_BYTES, TEXT_DATA, TEXT_SIZE_ONLY } TextKind;

// A STEP_PRINTF has one step for each of these, in this order.
typedef enum {
    CONVERSION_INT,
    CONVERSION_LONG,
    CONVERSION_UNSIGNED,
    CONVERSION_UNSIGNED_LONG,
    CONVERSION_HEX,
    CONVERSION_HEX_LONG,
    CONVERSION_CHARACTER,
    CONVERSION_DOUBLE,
    CONVERSION_LONG_DOUBLE,
    CONVERSION_POINTER,
    CONVERSION_STRING,
    CONVERSION_COUNT,
} Conversion;

// Steps are numbered from 1, so that 0 is none.
typedef struct {
    uint8_t kind, text_kind;
    uint8_t bit_offset, bit_width; // of a member that is a bit-field
    bool is_real, is_signed;
    bool is_output;     // a pointer that is followed when the call returns
    bool is_inline;     // a text or a list that stands where its pointer would
    bool is_terminated; // a list that ends at `constant`
    bool is_default;    // a case for any selector
    uint32_t size;      // of the value where it stands
    uint32_t offset;
    uint32_t inner, next;
    Operand length;                  // in elements
    Operand scales[WALK_MAX_SCALES]; // multiply the length
    Operand room;                    // in bytes
    Operand filled; // how much of the room, or without one of the length, the call has used
    // Also a choice's mask, and a STEP_PRINTF's further conversions of strings: see letter_bit().
    uint64_t constant;
} Step;

static inline uint64_t letter_bit(char letter)
{
    return letter >= 'A' && letter <= 'z' ? UINT64_C(1) << (letter - 'A') : 0;
}

typedef enum {
    ITEM_NUMBER, // also a pointer that is NULL or cannot be followed
    ITEM_TEXT,
    ITEM_SIZE,    // of bytes that are not kept
    ITEM_POINTER, // an address, then what it points to
    ITEM_LIST,    // then values, up to an ITEM_END
    ITEM_STRUCT,  // then names and values, up to an ITEM_END
    ITEM_NAME,    // of a STEP_MEMBER or, with a position, of a STEP_PRINTF
    ITEM_PAIR,    // then a key and a value
    ITEM_END,
    ITEM_OUTPUT,  // stands for the next value in the exit record
    ITEM_UNKNOWN, // it cannot be read
    ITEM_MORE,    // it is too deep, or has no type
} ItemKind;

// Followed by `size` bytes, padded to a multiple of 8. If the call does not say how much of an
// output list it has filled, its ITEM_OUTPUT and ITEM_LIST hold its memory before and after.
// When there is no more room, the items just stop.
typedef struct {
    uint32_t step;
    uint16_t size;
    uint8_t kind;
    uint8_t is_cut; // of a text or an ITEM_END
} Item;
