// The keys of tare.yml and the reading of their values.
#pragma once

#include "config/config.h"
#include "config/yaml.h"

typedef enum {
    PLACE_TOP = 1 << 0,
    PLACE_BENCHMARK = 1 << 1,
    PLACE_SERVICE = 1 << 2,
    PLACE_VARIANT = 1 << 3,
} KeyPlace;

typedef struct {
    Config *config;
    Spec *spec;         // the defaults at the top, otherwise the benchmark
    GHashTable *values; // of the matrix's variables; empty at the top
} KeyTarget;

// Refuses unknown keys, and reads all but `benchmarks`, `matrix`, `run`, `suite`, `size` and
// `shell`.
bool keys_read(const Node *mapping, KeyPlace place, const KeyTarget *target, GError **error);

bool value_expect_text(const Node *value, const char *key, GError **error);
bool value_read_switch(const Node *value, const char *key, bool *on, GError **error);
