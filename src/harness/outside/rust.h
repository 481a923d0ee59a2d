// What Criterion and libtest share: Cargo, which builds programs of both kinds, and Rust's clock.
#pragma once

#include "harness/outside/driver.h"

extern const Dialect DIALECT_CRITERION, DIALECT_LIBTEST;

// Whether it is `cargo bench`.
bool rust_is_cargo_bench(const Command *command);
bool rust_has_criterion(const Command *command);
bool rust_has_libtest(const Command *command);
// The executables that `cargo bench` would run, or else the command itself, each in its dialect.
bool rust_find_programs(const Command *command, Listing *listing, GError **error);

// Notes where the program reads the clock. `role_of` is given demangled names, and is asked only
// about functions that have one of `hints` in their linker's name.
bool rust_find_timers(Program *program, const char *const *hints,
                      CodeRole (*role_of)(const char *function, const Program *program),
                      GError **error);
// The benchmarks that the user's words choose.
GStrv rust_list(Program *program, GError **error);
// Also replaces those words by --bench.
bool rust_attach_stopwatch(Batch *batch, StopwatchRule rule, GError **error);
