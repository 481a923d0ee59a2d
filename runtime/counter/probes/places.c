#include "probes/places.h"

#include "base/output.h"
#include "core/memory.h"
#include "core/run.h"
#include "probes/modules.h"

enum {
    MAX_PLACES = 1 << 20,
    MAX_SHEETS = 1 << 19,
    PLACE_BUCKETS = 1 << 17,
    SHEET_BUCKETS = 1 << 14,
    STRETCH_BYTES = 1024,
    LARGEST_FUNCTION_BYTES = 256 << 10,
    FIRST_CAPACITY = 6,
    REUSED_CAPACITY = 1024,
    // The cache is flushed beyond the first, which leaves room for a run and for corrections.
    CROWDED_SLOTS = 40000,
    MAX_SLOTS = UINT16_MAX,
    LONGEST_CALL = 9,
};

// Of a block whose code may change, and so may be gone by the time it is written.
typedef struct {
    uint64_t time_ns;
    uint32_t module;
} Origin;

Place place_kernel, place_omitted, place_crossing;

static Place places[MAX_PLACES]; // the first is unused
static uint32_t versions[MAX_PLACES];
static uint32_t place_buckets[PLACE_BUCKETS];
static Sheet sheets[MAX_SHEETS], *sheet_buckets[SHEET_BUCKETS];
static size_t place_count = 1, sheet_count, slot_count;
static Slot *slot_memory, *unused_slots;
static uint32_t outgrown[REUSED_CAPACITY];
static Origin *origins;
static bool is_crowded;
static uint64_t (*read_clock)(void);

void places_init(uint64_t (*clock)(void))
{
    read_clock = clock;
    slot_memory = host_reserve(GIBIBYTE, PAGE_BYTES);
    unused_slots = slot_memory + 1;
    origins = host_reserve(CACHE_MAX_BLOCKS * sizeof *origins, PAGE_BYTES);
}

static RecordAddress locate(uint64_t address)
{
    uint32_t module = modules_number_at(address);
    return (RecordAddress){address, module ? 0 : read_clock(), module};
}

// Tells apart the pieces of generated code that have had one address.
static uint32_t version_of(uint64_t address)
{
    uint64_t code[2] = {0};
    memory_read(code, address, MINIMUM(sizeof code, page_ceiling(address + 1) - address));
    return (code[0] * 0x9e3779b97f4a7c15 + code[1]) * 0xbf58476d1ce4e5b9 >> 32;
}

static uint32_t *bucket_of(uint64_t address, uint32_t version)
{
    return &place_buckets[((address >> 4) + (address >> 21) * 40503 + version) % PLACE_BUCKETS];
}

static Place *add_place(uint32_t *bucket, Place place)
{
    if (place_count == MAX_PLACES)
        refuse("it has too many call sites to profile");
    place.next_in_bucket = *bucket;
    places[place_count] = place;
    *bucket = place_count;
    return &places[place_count++];
}

static Place *find_place(uint64_t address, bool creates)
{
    uint32_t module = modules_number_at(address), version = module ? 0 : version_of(address);
    uint32_t *bucket = bucket_of(address, version);
    for (uint32_t index = *bucket; index; index = places[index].next_in_bucket) {
        Place *place = &places[index];
        if (place->at.address == address && place->at.module == module && !place->is_copy &&
            (module || versions[index] == version))
            return place;
    }
    if (!creates)
        return NULL;
    Place *place = add_place(bucket, (Place){locate(address), sheet_at(address)});
    if (!module)
        versions[place - places] = version;
    return place;
}

Place *place_in_copy(uint64_t address, Place *call)
{
    uint32_t *bucket = bucket_of(address, call - places);
    for (uint32_t index = *bucket; index; index = places[index].next_in_bucket) {
        Place *place = &places[index];
        if (place->at.address == address && place->is_copy && place->function == call)
            return place;
    }
    return add_place(bucket, (Place){locate(address), call->sheet, call, .is_copy = true});
}

Place *place_at(uint64_t address)
{
    return find_place(address, true);
}

Place *place_function(uint64_t address)
{
    Place *place = place_at(address);
    uint64_t resolver = run_lazy_resolver(address);
    if (resolver) {
        place->resolves = true;
        place->callee = place_at(resolver);
    }
    return place;
}

Place *place_for_function(uint64_t address)
{
    const Sheet *sheet = sheet_at(address);
    return place_at(sheet->is_function ? sheet->start : address);
}

Place *place_starting_at(uint64_t address)
{
    return modules_starts_function(address) || run_lazy_resolver(address) ? place_function(address)
                                                                          : NULL;
}

Place *place_returning_to(uint64_t address)
{
    for (size_t length = 2; length <= LONGEST_CALL; length++) {
        Place *place = find_place(address - length, false);
        if (place && place->length == length && place->function)
            return place;
    }
    return NULL;
}

Sheet *sheet_at(uint64_t address)
{
    CodeRange function = modules_function_around(address);
    bool is_function = function.end && function.end - function.start <= LARGEST_FUNCTION_BYTES;
    uint64_t start = is_function ? function.start : address & -(uint64_t)STRETCH_BYTES;
    uint32_t module = modules_number_at(address);
    Sheet **bucket = &sheet_buckets[(start * 0x9e3779b97f4a7c15 >> 32) % SHEET_BUCKETS];
    for (Sheet *sheet = *bucket; sheet; sheet = sheet->next_in_bucket)
        if (sheet->start == start && sheet->module == module && sheet->is_function == is_function)
            return sheet;
    if (sheet_count == MAX_SHEETS)
        refuse("it has too many functions to profile");
    sheets[sheet_count] =
        (Sheet){start,         .next_in_bucket = *bucket, .module = module, .slot_count = 1,
                .capacity = 1, .is_function = is_function};
    return *bucket = &sheets[sheet_count++];
}

// An outgrown array of slots waits, in a list by its capacity, for the next sheet to reach it.
static void grow(Sheet *sheet)
{
    uint32_t capacity = MAXIMUM(sheet->capacity * 3 / 2, FIRST_CAPACITY);
    Slot *slots = slot_memory + (capacity < REUSED_CAPACITY ? outgrown[capacity] : 0);
    if (slots > slot_memory) {
        outgrown[capacity] = slots->subject;
    } else {
        slots = unused_slots;
        unused_slots += capacity;
    }
    if (sheet->capacity > 1)
        memcpy(slots, sheet->slots, sheet->capacity * sizeof *slots);
    if (sheet->capacity > 1 && sheet->capacity < REUSED_CAPACITY) {
        sheet->slots->subject = outgrown[sheet->capacity];
        outgrown[sheet->capacity] = sheet->slots - slot_memory;
    }
    sheet->slots = slots;
    sheet->capacity = capacity;
}

uint32_t sheet_add_slot(Sheet *sheet, Slot slot)
{
    if (sheet->slot_count == MAX_SLOTS)
        refuse("one of its functions is too large to profile");
    if (sheet->slot_count == sheet->capacity)
        grow(sheet);
    is_crowded |= sheet->slot_count > CROWDED_SLOTS;
    slot_count++;
    sheet->slots[sheet->slot_count] = slot;
    return sheet->slot_count++;
}

void places_note_block(const Block *block)
{
    if (block->watch) {
        RecordAddress at = locate(block->address);
        origins[cache_block_index(block)] = (Origin){at.time_ns, at.module};
    }
}

RecordAddress places_locate_block(const Block *block)
{
    if (!block->watch)
        return (RecordAddress){block->address, .module = modules_number_at(block->address)};
    const Origin *origin = &origins[cache_block_index(block)];
    return (RecordAddress){block->address, origin->time_ns, origin->module};
}

size_t places_slot_count(void)
{
    return slot_count;
}

bool places_have_room(void)
{
    return !is_crowded;
}

void places_forget_slots(void)
{
    for (Sheet *sheet = sheets; sheet < sheets + sheet_count; sheet++)
        sheet->slot_count = sheet->capacity = 1;
    for (Place *place = places + 1; place < places + place_count; place++)
        place->link_offset = place->cost_slot = 0;
    unused_slots = slot_memory + 1;
    memset(outgrown, 0, sizeof outgrown);
    slot_count = 0;
    is_crowded = false;
}
