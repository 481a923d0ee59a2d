// A growing hash map from dotted names, such as "net.http.timeout", to numbers.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Map Map;

// Both report running out of memory, by NULL and by false. Names are borrowed.
Map *map_new(void);
bool map_set(Map *map, const char *name, int64_t value);
void map_free(Map *map);

// The value of `name` or else of its nearest ancestor: "net.http", then "net". NULL if none has
// one.
const int64_t *map_resolve(const Map *map, const char *name);
