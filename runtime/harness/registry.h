// The benchmarks that a program has declared.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Declared Declared;
struct Declared {
    Declared *next;
    char *name;
    // One of the three is set.
    void (*run)(void);
    void (*run_with_parameter)(int64_t);
    void (*run_with_data)(void *);
    int64_t parameter;
    void *data;
};

// In the order of declaration. If tare has asked for one by name, only those of that name.
const Declared *tare_registry_first(void);
// False if memory ran out for any of them.
bool tare_registry_is_complete(void);
