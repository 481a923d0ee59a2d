// Reads and rewrites the command lines that people type to run their benchmarks.
#pragma once

#include "base/command.h"

#include <stdbool.h>

// A copy without what only leads up to the program: `env`, and a shell whose line does no more than
// `cd DIRECTORY && NAME=VALUE PROGRAM WORD...`.
Command *words_unwrap(const Command *command);
// The executable that it runs, also behind `taskset` and its like; NULL if there is none.
char *words_find_executable(const Command *command);
size_t words_find_executable_index(const Command *command);
// Whether that is an ELF file with the text in a symbol's name.
bool words_executable_links(const Command *command, const char *text);
// The same for its constants, which alone prove nothing: it may only know of a harness, as tare
// does.
bool words_executable_mentions(const Command *command, const char *text);

// Whether the word is a path to that program, or its bare name.
bool word_names(const char *word, const char *program);
// The index of the first word after the program that is `flag`, or starts with `flag=`; or 0.
size_t words_find(const Command *command, const char *flag);
// Removes every `flag`, with its value if it `has_value`, which follows = or is the next word.
// Returns the last value, "" for a flag that has none, or NULL if there was no such flag.
char *words_take(Command *command, const char *flag, bool has_value);
void words_drop(Command *command, const char *flag, bool has_value);
void words_remove(Command *command, size_t index, size_t count);
void words_add(Command *command, const char *format, ...) G_GNUC_PRINTF(2, 3);

// A regular expression that matches only the text, in the syntax that POSIX, Go and Rust share.
char *words_exact_pattern(const char *text);

// The lines of its standard output. A failure is the user's, and tells what it printed.
GStrv words_run(const Command *command, GError **error);
// The same for a build tool, which has no time limit and may start daemons.
GStrv words_build(const Command *command, GError **error);
