#include "symbol/keyed_array.h"

#include <string.h>

enum { DIGIT_BITS = 9, DIGIT_VALUES = 1 << DIGIT_BITS, SHORT_LENGTH = 48 };

static uint64_t key_of(const void *element)
{
    return *(const uint64_t *)element;
}

static int compare_keys(const void *left, const void *right)
{
    return (key_of(left) > key_of(right)) - (key_of(left) < key_of(right));
}

static void sort_by_digit(const char *from, char *to, size_t count, size_t stride, unsigned shift)
{
    uint32_t next[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++)
        next[(key_of(from + i * stride) >> shift) % DIGIT_VALUES + 1]++;
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
        next[digit] += next[digit - 1];
    for (const char *element = from; element < from + count * stride; element += stride)
        memcpy(to + next[(key_of(element) >> shift) % DIGIT_VALUES]++ * stride, element, stride);
}

// A radix sort, over only the bits in which keys differ.
void keyed_array_sort(GArray *array)
{
    if (array->len < SHORT_LENGTH) {
        g_array_sort(array, compare_keys);
        return;
    }
    size_t stride = g_array_get_element_size(array);
    uint64_t differing = 0;
    for (size_t i = 1; i < array->len; i++)
        differing |= key_of(array->data) ^ key_of(array->data + i * stride);

    g_autofree char *spare = g_malloc_n(array->len, stride);
    char *sorted = array->data;
    while (differing) {
        unsigned shift = __builtin_ctzll(differing);
        char *target = sorted == spare ? array->data : spare;
        sort_by_digit(sorted, target, array->len, stride, shift);
        sorted = target;
        differing &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
    }
    if (sorted == spare)
        memcpy(array->data, spare, array->len * stride);
}

size_t keyed_array_count_up_to(GArray *array, uint64_t key)
{
    size_t stride = g_array_get_element_size(array), low = 0, high = array->len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (key_of(array->data + middle * stride) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
