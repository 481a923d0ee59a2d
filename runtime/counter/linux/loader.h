// What the kernel does for exec: following #! lines, mapping the program and building its stack.
#pragma once

#include "arch/arch.h"
#include "linux/executable.h"

enum { LOADER_MAX_SCRIPTS = 5 };

typedef struct {
    const char *path; // as it was asked for
    const char *executable;
    Text loader; // empty for a static program
    // For a script, the words that replace its first argument.
    const char *prefix[2 * LOADER_MAX_SCRIPTS + 1];
    size_t prefix_count;
    char lines[LOADER_MAX_SCRIPTS + 1][EXECUTABLE_LINE_BYTES];
    // If it cannot be run: the file at fault, and a clause where errno does not say enough.
    const char *culprit, *fault;
} Program;

typedef struct {
    uint64_t address, size;
} Extent;

typedef struct {
    Text path; // real
    Extent arguments, environment, auxiliary_vector;
    Extent loader; // empty for a static program
} Image;

// Says what is wrong with them, or returns NULL.
const char *loader_read_headers(int descriptor, ElfHeaders *headers);

// Returns the negated errno with which exec would fail, or 0. Refuses what it cannot run.
long loader_resolve(Program *program, const char *path);

typedef struct {
    uint64_t pc, sp;
} Start;

Start loader_load(const Program *program, char **arguments, char **environment);

const Image *loader_image(void);
