#include "walker.h"

#include "capture.h"

#include <string.h>

enum { PAGE = 4096, TEXT_PIECE = 64, INTEGER_AREA = 48, REGISTER_AREA = 176, VECTOR_SIZE = 16 };

static uintptr_t *slot_of(Walker *walker, uintptr_t address)
{
    return &walker->known_pages[address / PAGE % WALKER_KNOWN_PAGES];
}

void walker_trust(Walker *walker, const void *start, size_t size)
{
    uintptr_t first = (uintptr_t)start, last = first + size - 1;
    *slot_of(walker, first) = first / PAGE;
    *slot_of(walker, last) = last / PAGE;
}

static bool can_read(Walker *walker, uintptr_t address)
{
    if (address < PAGE || (*slot_of(walker, address) != address / PAGE && !capture_probe(address)))
        return false;
    *slot_of(walker, address) = address / PAGE;
    return true;
}

size_t walker_copy(Walker *walker, void *out, uintptr_t from, size_t size)
{
    size_t done = 0;
    while (done < size && can_read(walker, from + done)) {
        size_t step = PAGE - (from + done) % PAGE;
        if (step > size - done)
            step = size - done;
        capture_copy((char *)out + done, from + done, step, false);
        done += step;
    }
    return done;
}

bool walker_read(Walker *walker, uintptr_t from, size_t size, uint64_t *value)
{
    *value = 0;
    return size <= sizeof *value && walker_copy(walker, value, from, size) == size;
}

// As the System V ABI for x86-64 has va_arg do.
static uintptr_t take_variadic(VariadicList *list, const Step *step)
{
    bool is_wide = step->size > sizeof(uint64_t);
    if (!is_wide && step->is_real && list->real_offset < REGISTER_AREA)
        return list->registers + (list->real_offset += VECTOR_SIZE) - VECTOR_SIZE;
    if (!is_wide && !step->is_real && list->integer_offset < INTEGER_AREA)
        return list->registers + (list->integer_offset += sizeof(uint64_t)) - sizeof(uint64_t);
    uintptr_t size = is_wide ? VECTOR_SIZE : sizeof(uint64_t);
    uintptr_t address = (list->stack + size - 1) & -size;
    list->stack = address + size;
    return address;
}

uintptr_t place_take(Place *place, const Step *step)
{
    if (place->list)
        return take_variadic(place->list, step);
    place->address += step->size;
    return place->address - step->size;
}

static size_t padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

Item *walker_add(Walker *walker, ItemKind kind, const Step *step, size_t size)
{
    if (walker->is_muted)
        return NULL;
    walker->is_full |= sizeof(Item) + padded(size) > (size_t)(walker->end - walker->at);
    if (walker->is_full)
        return NULL;
    Item *item = (Item *)walker->at;
    *item = (Item){step - walker->steps, size, kind};
    walker->at += sizeof *item + padded(size);
    return item;
}

void walker_add_word(Walker *walker, ItemKind kind, const Step *step, uint64_t word)
{
    Item *item = walker_add(walker, kind, step, sizeof word);
    if (item)
        memcpy(item + 1, &word, sizeof word);
}

void walker_add_end(Walker *walker, const Step *step, bool is_cut)
{
    Item *item = walker_add(walker, ITEM_END, step, 0);
    if (item)
        item->is_cut = is_cut;
}

void walker_add_number(Walker *walker, const Step *step, uintptr_t address)
{
    uint64_t words[2] = {0};
    if (step->size > sizeof words || walker_copy(walker, words, address, step->size) < step->size) {
        walker_add(walker, ITEM_UNKNOWN, step, 0);
        return;
    }
    size_t size = step->size > sizeof *words ? sizeof words : sizeof *words;
    Item *item = walker_add(walker, ITEM_NUMBER, step, size);
    if (item)
        memcpy(item + 1, words, size);
}

// Copies a piece at a time, so that a short string costs little. True if it met the text's end.
static bool copy_text(Walker *walker, const Step *step, uint8_t *out, uintptr_t from, size_t *size)
{
    size_t unit = step->text_kind == TEXT_UTF16 ? 2 : 1, wanted = *size;
    for (*size = 0; *size < wanted;) {
        size_t piece = wanted - *size < TEXT_PIECE ? wanted - *size : TEXT_PIECE;
        size_t end = *size + walker_copy(walker, out + *size, from + *size, piece);
        bool is_blocked = end < *size + piece;
        for (; step->text_kind <= TEXT_UTF16 && *size + unit <= end; *size += unit)
            if (!out[*size] && !out[*size + unit - 1])
                return true;
        *size = end;
        if (is_blocked)
            break;
    }
    return false;
}

void walker_add_text(Walker *walker, const Step *step, uintptr_t address, int64_t length)
{
    if ((length < 0 && step->text_kind == TEXT_SIZE_ONLY) || !address ||
        (length && step->text_kind != TEXT_SIZE_ONLY && !can_read(walker, address))) {
        walker_add_word(walker, ITEM_NUMBER, step, address);
        return;
    }
    if (step->text_kind == TEXT_SIZE_ONLY ||
        (step->text_kind == TEXT_DATA && length > walker->text_limit / WALK_DATA_SHARE)) {
        walker_add_word(walker, ITEM_SIZE, step, length);
        return;
    }
    if (length < 0 && step->text_kind > TEXT_UTF16) {
        walker_add_word(walker, ITEM_NUMBER, step, address);
        return;
    }
    // One word more than is kept shows whether there was more.
    Item *item = walker_add(walker, ITEM_TEXT, step, sizeof(uint64_t));
    if (!item)
        return;
    size_t most = walker->end - walker->at;
    if (most > walker->text_limit)
        most = walker->text_limit;
    size_t size = (uint64_t)length > most ? most + 2 : (size_t)length;
    bool has_ended = copy_text(walker, step, (uint8_t *)(item + 1), address, &size);
    item->is_cut = size > most || (!has_ended && size != (uint64_t)length);
    item->size = size > most ? most : size;
    walker->at = (uint8_t *)(item + 1) + padded(item->size);
}
