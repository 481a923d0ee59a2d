// Arrays whose elements start with a uint64_t key, such as an address or a time.
#pragma once

#include <glib.h>
#include <stdint.h>

// Stable, and linear in the length: a large program has a hundred thousand symbols.
void keyed_array_sort(GArray *array);
// How many elements of a sorted array have a key of at most `key`.
size_t keyed_array_count_up_to(GArray *array, uint64_t key);
