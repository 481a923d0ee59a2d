#include "values.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <tare.h>

enum {
    MAX_IDS = 256,
    ID_SIZE = 128,
    UNIT_SIZE = 32,

    // A bucket's number is the top of a double: its exponent and 7 bits of its fraction. Magnitudes
    // from 2^-40 to 2^64 are told apart, and the outermost buckets take what lies beyond.
    DROPPED_BITS = 52 - 7,
    LEAST_MAGNITUDE = (1023 - 40) << 7,
    MAGNITUDES = (40 + 64) << 7,
    ZERO_BUCKET = MAGNITUDES,
    BUCKET_COUNT = 2 * MAGNITUDES + 1,
};

typedef enum { SLOT_FREE, SLOT_CLAIMED, SLOT_READY } SlotState;

typedef struct {
    _Atomic SlotState state;
    char id[ID_SIZE];
    char unit[UNIT_SIZE];
    _Atomic double minimum, maximum;
} Slot;

struct Histogram {
    _Atomic uint64_t counts[BUCKET_COUNT];
};

// Large, but only the pages that hold a count are ever touched.
static Histogram histograms[MAX_IDS] __attribute__((aligned(4096)));
static Slot slots[MAX_IDS];
static atomic_bool accepting;
static _Atomic uint64_t dropped;

void tare_values_begin(void)
{
    madvise(histograms, sizeof histograms, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < MAX_IDS; i++) {
        if (slots[i].state != SLOT_FREE) {
            memset(&slots[i], 0, sizeof slots[i]);
            memset(&histograms[i], 0, sizeof histograms[i]);
        }
    }
    dropped = 0;
    accepting = true;
}

void tare_values_accept(bool accept)
{
    accepting = accept;
}

static size_t bucket_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int64_t magnitude = (int64_t)(bits << 1 >> 1 >> DROPPED_BITS) - LEAST_MAGNITUDE;
    if (magnitude < 0)
        return ZERO_BUCKET;
    if (magnitude >= MAGNITUDES)
        magnitude = MAGNITUDES - 1;
    return value < 0 ? ZERO_BUCKET - 1 - magnitude : ZERO_BUCKET + 1 + magnitude;
}

// The least magnitude that falls `distance` buckets from zero's.
static double magnitude_at(size_t distance)
{
    if (distance == 0)
        return 0;
    if (distance > MAGNITUDES)
        return INFINITY;
    uint64_t bits = (uint64_t)(LEAST_MAGNITUDE + distance - 1) << DROPPED_BITS;
    double magnitude;
    memcpy(&magnitude, &bits, sizeof magnitude);
    return magnitude;
}

// By hand, as the first call of a libc function would run the dynamic linker inside the region.
static void copy_text(char *to, const char *from, size_t size)
{
    for (size_t i = 0; i + 1 < size && from[i]; i++)
        to[i] = from[i];
}

static bool is_same_text(const char *one, const char *other)
{
    while (*one && *one == *other)
        one++, other++;
    return *one == *other;
}

static Slot *find_slot(const char *id, const char *unit, double value)
{
    size_t hash = 0;
    for (size_t i = 0; id[i]; i++) {
        if (i + 1 == ID_SIZE)
            return NULL;
        hash = hash * 31 + (unsigned char)id[i];
    }
    for (size_t probe = 0; probe < MAX_IDS; probe++) {
        Slot *slot = &slots[(hash + probe) % MAX_IDS];
        SlotState state = slot->state;
        if (state == SLOT_FREE &&
            atomic_compare_exchange_strong(&slot->state, &state, SLOT_CLAIMED)) {
            copy_text(slot->id, id, ID_SIZE);
            copy_text(slot->unit, unit && *unit ? unit : "count", UNIT_SIZE);
            slot->minimum = slot->maximum = value;
            slot->state = SLOT_READY;
            return slot;
        }
        while (slot->state == SLOT_CLAIMED)
            continue;
        if (is_same_text(slot->id, id))
            return slot;
    }
    return NULL;
}

void tare_observe(const char *id, double value, const char *unit)
{
    if (!accepting)
        return;
    Slot *slot = id && isfinite(value) ? find_slot(id, unit, value) : NULL;
    if (!slot) {
        dropped++;
        return;
    }
    double seen = slot->minimum;
    while (value < seen && !atomic_compare_exchange_weak(&slot->minimum, &seen, value))
        continue;
    seen = slot->maximum;
    while (value > seen && !atomic_compare_exchange_weak(&slot->maximum, &seen, value))
        continue;
    histograms[slot - slots].counts[bucket_of(value)]++;
}

bool tare_values_next(size_t *position, Value *value)
{
    while (*position < MAX_IDS) {
        size_t index = (*position)++;
        Slot *slot = &slots[index];
        if (slot->state == SLOT_READY) {
            *value =
                (Value){slot->id, slot->unit, slot->minimum, slot->maximum, &histograms[index]};
            return true;
        }
    }
    return false;
}

static double clamp(double number, const Value *value)
{
    return number < value->minimum   ? value->minimum
           : number > value->maximum ? value->maximum
                                     : number;
}

bool tare_values_next_bucket(const Value *value, size_t *position, ValueBucket *bucket)
{
    size_t first = bucket_of(value->minimum);
    size_t last = bucket_of(value->maximum);
    while (first + *position <= last) {
        size_t index = first + (*position)++;
        uint64_t count = value->histogram->counts[index];
        if (count == 0)
            continue;
        bool negative = index < ZERO_BUCKET;
        size_t distance = negative ? ZERO_BUCKET - index : index - ZERO_BUCKET;
        double near = magnitude_at(distance);
        double far = magnitude_at(distance + 1);
        *bucket = (ValueBucket){clamp(negative ? -far : near, value),
                                clamp(negative ? -near : far, value), count};
        return true;
    }
    return false;
}

uint64_t tare_values_dropped(void)
{
    return dropped;
}
