// What instrument_hooks_set_environment() collects, and the JSON file that it becomes.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// A list, which NULL starts.
typedef struct Fact Fact;

// Without `is_list` there is one value.
bool tare_facts_set(Fact **facts, const char *section, const char *key, const char *const *values,
                    size_t count, bool is_list);
void tare_facts_free(Fact *facts);

// With the shared libraries of this process.
void tare_facts_write(const Fact *facts, FILE *file);
