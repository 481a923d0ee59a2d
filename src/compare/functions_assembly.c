#include "compare/functions_assembly.h"

#include <string.h>

// Finding the longest common subsequence takes quadratic room.
enum { MOST_INSTRUCTIONS = 2000 };

static int address_order(const void *left, const void *right)
{
    const Instruction *first = *(Instruction *const *)left, *second = *(Instruction *const *)right;
    return (first->elf_address > second->elf_address) - (first->elf_address < second->elf_address);
}

static GPtrArray *find_instructions(const Sides *sides, int side, uint32_t match)
{
    const Profile *profile = sides->sides[side].original;
    const uint32_t *matches = sides->matching->match[side];
    GPtrArray *found = g_ptr_array_new();
    for (size_t i = 0; i < profile_instruction_count(profile); i++) {
        const Instruction *instruction = profile_instruction(profile, i);
        if (matches[instruction->function] == match ||
            matches[profile_frame(profile, instruction->frame)->function] == match)
            g_ptr_array_add(found, (void *)instruction);
    }
    g_ptr_array_sort(found, address_order);
    g_ptr_array_set_size(found, (int)MIN(found->len, MOST_INSTRUCTIONS));
    return found;
}

// Equal for instructions that differ only in where the code and its data lie.
static unsigned likeness(const Instruction *instruction)
{
    const char *text = instruction->text ?: "";
    const char *address = strstr(text, *text == 'j' ? " 0x" : "[rip");
    g_autofree char *start = g_strndup(text, address ? (size_t)(address - text) : strlen(text));
    return g_str_hash(start);
}

static unsigned *likenesses(const GPtrArray *instructions)
{
    unsigned *keys = g_new(unsigned, instructions->len + 1);
    for (size_t i = 0; i < instructions->len; i++)
        keys[i] = likeness(instructions->pdata[i]);
    return keys;
}

static void add_row(GArray *rows, const Sides *sides, const Instruction *base,
                    const Instruction *head)
{
    const Profile *profile = sides->sides[head ? SIDE_HEAD : SIDE_BASE].original;
    AssemblyRow row = {{base, head}, head ?: base, profile_frame(profile, (head ?: base)->frame)};
    g_array_append_val(rows, row);
}

GArray *assembly_pair(const Sides *sides, uint32_t match, size_t most)
{
    g_autoptr(GPtrArray) base = find_instructions(sides, SIDE_BASE, match);
    g_autoptr(GPtrArray) head = find_instructions(sides, SIDE_HEAD, match);
    GArray *rows = g_array_new(false, false, sizeof(AssemblyRow));
    if (MAX(base->len, head->len) > most)
        return rows;
    g_autofree unsigned *old = likenesses(base), *new = likenesses(head);
    // How many instructions the two have in common from each pair of places on.
    size_t width = head->len + 1;
    g_autofree uint16_t *common = g_new0(uint16_t, (base->len + 1) * width);
    for (size_t i = base->len; i-- > 0;) {
        for (size_t k = head->len; k-- > 0;) {
            uint16_t *here = &common[i * width + k];
            *here = old[i] == new[k] ? here[width + 1] + 1 : MAX(here[width], here[1]);
        }
    }
    for (size_t i = 0, k = 0; i < base->len || k < head->len;) {
        const uint16_t *here = &common[i * width + k];
        if (i < base->len && k < head->len && old[i] == new[k])
            add_row(rows, sides, base->pdata[i++], head->pdata[k++]);
        else if (i < base->len && (k == head->len || here[width] >= here[1]))
            add_row(rows, sides, base->pdata[i++], NULL);
        else
            add_row(rows, sides, NULL, head->pdata[k++]);
    }
    return rows;
}
