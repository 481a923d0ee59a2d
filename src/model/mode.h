// The ways of measuring, and the change in each that counts as a regression.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    MODE_INSTRUCTIONS,
    MODE_TIME,
    MODE_MEMORY,
    MODE_CACHE,
    MODE_CALLS,
    MODE_SIZE,
    MODE_CYCLES,
} Mode;
enum { MODE_COUNT = MODE_CYCLES + 1 };

// Bit `1 << mode` for each member.
typedef unsigned ModeSet;
enum { MODES_DEFAULT = 1 << MODE_INSTRUCTIONS | 1 << MODE_TIME };

const char *mode_name(Mode mode);
// Both suggest the likely name.
bool mode_parse(const char *name, Mode *mode, GError **error);
bool mode_set_parse(const char *comma_list, ModeSet *modes, GError **error);

// 0.01 is 1%.
double mode_default_threshold(Mode mode);
