// The executable mappings of one process.
#pragma once

#include "symbol/module.h"

typedef struct {
    uint64_t start, end; // runtime addresses
    uint64_t file_offset;
    Module *module; // NULL for generated code
} Mapping;

typedef struct AddressSpace AddressSpace;

AddressSpace *address_space_new(void);
// Costs nothing until one of the two changes.
AddressSpace *address_space_copy(AddressSpace *space);
void address_space_free(AddressSpace *space);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AddressSpace, address_space_free)

// Replaces whatever was mapped in that range, as mmap does.
void address_space_map(AddressSpace *space, Mapping mapping);
// Or NULL. It lasts until the next change.
const Mapping *address_space_find(const AddressSpace *space, uint64_t runtime_address);

// For a mapping of a module.
uint64_t mapping_elf_address(const Mapping *mapping, uint64_t runtime_address);
