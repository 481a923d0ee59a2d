#include "symbol/address_space.h"

#include "symbol/keyed_array.h"

struct AddressSpace {
    GArray *mappings; // by address, without overlaps
    bool is_shared;
};

AddressSpace *address_space_new(void)
{
    AddressSpace *space = g_new0(AddressSpace, 1);
    space->mappings = g_array_new(false, false, sizeof(Mapping));
    return space;
}

AddressSpace *address_space_copy(AddressSpace *space)
{
    space->is_shared = true;
    g_array_ref(space->mappings);
    return g_memdup2(space, sizeof *space);
}

void address_space_free(AddressSpace *space)
{
    if (space)
        g_array_unref(space->mappings);
    g_free(space);
}

static Mapping *mapping_at(const AddressSpace *space, size_t index)
{
    return &g_array_index(space->mappings, Mapping, index);
}

void address_space_map(AddressSpace *space, Mapping mapping)
{
    if (mapping.start >= mapping.end)
        return;
    if (space->is_shared) {
        g_autoptr(GArray) shared = space->mappings;
        *space = (AddressSpace){.mappings = g_array_copy(shared)};
    }
    size_t first = keyed_array_count_up_to(space->mappings, mapping.start);
    size_t end = keyed_array_count_up_to(space->mappings, mapping.end - 1);
    if (first > 0 && mapping_at(space, first - 1)->end > mapping.start)
        first--;

    Mapping pieces[3];
    size_t count = 0;
    if (first < end && mapping_at(space, first)->start < mapping.start) {
        pieces[count] = *mapping_at(space, first);
        pieces[count++].end = mapping.start;
    }
    pieces[count++] = mapping;
    if (first < end && mapping_at(space, end - 1)->end > mapping.end) {
        Mapping rest = *mapping_at(space, end - 1);
        rest.file_offset += mapping.end - rest.start;
        rest.start = mapping.end;
        pieces[count++] = rest;
    }
    if (first < end)
        g_array_remove_range(space->mappings, first, end - first);
    g_array_insert_vals(space->mappings, first, pieces, count);
}

const Mapping *address_space_find(const AddressSpace *space, uint64_t runtime_address)
{
    size_t after = keyed_array_count_up_to(space->mappings, runtime_address);
    return after && runtime_address < mapping_at(space, after - 1)->end
               ? mapping_at(space, after - 1)
               : NULL;
}

uint64_t mapping_elf_address(const Mapping *mapping, uint64_t runtime_address)
{
    return module_address_of_offset(mapping->module,
                                    runtime_address - mapping->start + mapping->file_offset);
}
