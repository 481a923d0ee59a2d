#include "core/sources.h"

#include "core/memory.h"

enum { MAX_SOURCES = 1 << 18, MAX_PAGES = LAYOUT_ENGINE / PAGE_BYTES };

typedef struct {
    uint32_t address;
    uint32_t is_page;
    uint64_t value; // for a page, its digest
} Source;

static Source noted[MAX_SOURCES], foreign[MAX_SOURCES];
static size_t noted_count;
static uint64_t noted_pages[MAX_PAGES / 64];
static bool is_incomplete;

static uint64_t digest_of_page(uint64_t page)
{
    return host_digest((Bytes){(void *)page, PAGE_BYTES});
}

static bool has_room_for(uint64_t address)
{
    is_incomplete |= address >= LAYOUT_ENGINE || noted_count == MAX_SOURCES;
    return !is_incomplete;
}

// Says whether it is new.
static bool mark_page(uint64_t page)
{
    uint64_t *word = &noted_pages[page / PAGE_BYTES / 64];
    uint64_t bit = UINT64_C(1) << page / PAGE_BYTES % 64;
    bool is_new = !(*word & bit);
    *word |= bit;
    return is_new;
}

void sources_note_code(uint64_t start, uint64_t end)
{
    for (uint64_t page = page_floor(start); page < end && has_room_for(page); page += PAGE_BYTES)
        if (mark_page(page))
            noted[noted_count++] = (Source){page, true, digest_of_page(page)};
}

void sources_note_constant(uint64_t address, uint64_t value)
{
    if (has_room_for(address))
        noted[noted_count++] = (Source){address, false, value};
}

void sources_forget(void)
{
    for (const Source *source = noted; source < noted + noted_count; source++)
        if (source->is_page)
            noted_pages[source->address / PAGE_BYTES / 64] = 0;
    noted_count = 0;
    is_incomplete = false;
}

Bytes sources_list(void)
{
    return (Bytes){noted, is_incomplete ? 0 : noted_count * sizeof *noted};
}

void *sources_room(size_t size)
{
    return size <= sizeof foreign ? foreign : NULL;
}

// A mapping may reach past the end of its file.
static bool holds_page(const Source *source)
{
    CodeSpan span = memory_code_span(source->address);
    char first;
    return span.stability == CODE_FIXED && span.end > source->address &&
           memory_read(&first, source->address, 1) &&
           digest_of_page(source->address) == source->value;
}

// The constants come first: they are cheap, and the last to be in place.
bool sources_hold(Bytes list)
{
    const Source *sources = list.start, *end = sources + list.size / sizeof *sources;
    for (const Source *source = sources; source < end; source++)
        if (!source->is_page && memory_read_constant(source->address) != source->value)
            return false;
    for (const Source *source = sources; source < end; source++)
        if (source->is_page && !holds_page(source))
            return false;
    return true;
}

void sources_note_all(Bytes list)
{
    const Source *sources = list.start, *end = sources + list.size / sizeof *sources;
    for (const Source *source = sources; source < end; source++) {
        memory_note_code(source->address, source->address + sizeof source->value);
        if (!source->is_page || mark_page(source->address))
            noted[noted_count++] = *source;
    }
}
