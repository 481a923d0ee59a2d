// The programs and libraries loaded in this process, and what they ask of the dynamic linker.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *path; // "" for the program
    uintptr_t bias;
    uintptr_t start, end;
    const Elf64_Phdr *segments;
    unsigned segment_count;
} Object;

// A place in an object that the dynamic linker fills with a symbol's address.
typedef struct {
    const char *symbol;
    unsigned symbol_index;
    void **place;
    bool is_call;         // only ever jumped through, so the address is never compared
    void *own_definition; // if the object has a plain function of that name itself
} Reference;

bool object_find(uintptr_t address, Object *object);
// In load order; false past the last.
bool object_at(unsigned position, Object *object);
// How many objects have been unloaded so far.
uint64_t objects_unloaded(void);

static inline bool object_holds(const Object *object, const void *address)
{
    return object->start <= (uintptr_t)address && (uintptr_t)address < object->end;
}

// Stops when `visit` returns true, and then returns true.
bool object_visit_references(const Object *object,
                             bool (*visit)(const Reference *reference, void *data), void *data);
// The version of a symbol that the object was linked against, or NULL.
const char *object_needed_version(const Object *object, unsigned symbol_index);
bool object_defines_versions(const Object *object);
// Stores `target` in a reference's place, even if that has been made read-only.
bool object_redirect(const Object *object, void **place, void *target);
