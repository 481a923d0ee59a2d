// The state of one walk, and the ways to read and write that walk.c and printf.c share.
#pragma once

#include "shim.h"
#include "steps.h"
#include "variadic.h"

#include <stddef.h>

enum { WALKER_KNOWN_PAGES = 8 };

typedef struct {
    const Step *steps;
    const TareCall *call;
    uint32_t text_limit;
    uint8_t *at, *end;
    bool is_full;
    bool is_exit;
    bool is_muted;       // on the way to the outputs, at exit
    bool has_lost_place; // a value had no type, so what follows it cannot be found
    unsigned pointer_depth, nesting;
    uintptr_t enclosing; // struct
    uint64_t key;
    size_t index;                              // in the enclosing list
    uintptr_t known_pages[WALKER_KNOWN_PAGES]; // found readable during this walk
} Walker;

// Where the next value is: in memory, or among variadic arguments.
typedef struct {
    uintptr_t address;
    VariadicList *list; // or NULL
} Place;

// Spares asking the kernel about memory that is the recorder's own, and at most a page long.
void walker_trust(Walker *walker, const void *start, size_t size);
// Returns how many bytes it copied before unreadable memory.
size_t walker_copy(Walker *walker, void *out, uintptr_t from, size_t size);
// Widened with zeros.
bool walker_read(Walker *walker, uintptr_t from, size_t size, uint64_t *value);
// Returns the address of the step's value, and moves past it.
uintptr_t place_take(Place *place, const Step *step);

// NULL if nothing is to be written. The `size` bytes after it are the caller's to fill.
Item *walker_add(Walker *walker, ItemKind kind, const Step *step, size_t size);
void walker_add_word(Walker *walker, ItemKind kind, const Step *step, uint64_t word);
void walker_add_end(Walker *walker, const Step *step, bool is_cut);
void walker_add_number(Walker *walker, const Step *step, uintptr_t address);
// `length` is in bytes, or negative.
void walker_add_text(Walker *walker, const Step *step, uintptr_t address, int64_t length);

// Adds the arguments that the format at `format` converts. See printf.c.
void walker_add_formatted(Walker *walker, const Step *step, uintptr_t format, Place *place);
