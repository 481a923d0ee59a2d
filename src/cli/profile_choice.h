// Which profile of a source the flags ask for, and which part of it.
#pragma once

#include "cli/source.h"

// For the Flag list of a command that also takes FLAGS_PROFILE.
// clang-format off
#define PROFILE_CHOICE_FLAGS                                                          \
    {"benchmark", "NAME", "of a run: whose profile to take"},                         \
    {"mode", "MODE", "of a run: instructions, time, cycles, memory or cache"},        \
    {"service", NULL, "of a run: the profile of the benchmark's service"},            \
    {"focus", "PATTERN", "keep only stacks through a function that matches"},         \
    {"ignore", "PATTERN", "drop stacks through a function that matches"}
// clang-format on

// Whether one of those flags, --metric or --skip-object was given.
bool profile_choice_made(const Arguments *arguments);

// Takes the profile out of `source` and applies the flags; --metric sets its default column. For a
// run, `*benchmark` is the one to take without --benchmark, or NULL, and is set to the one taken.
Profile *profile_choice_take(const Arguments *arguments, Source *source, const char **benchmark,
                             GError **error);
