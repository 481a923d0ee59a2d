// What the kernel does for exec: following #! lines, mapping the program and building its stack.
#pragma once

#include <elf.h>

#include "gate.h"

enum { LOADER_MAX_SEGMENTS = 64, LOADER_MAX_SCRIPTS = 4, LOADER_LINE_BYTES = 256 };

typedef struct {
    Elf64_Ehdr file;
    Elf64_Phdr segments[LOADER_MAX_SEGMENTS];
} ElfHeaders;

typedef struct {
    const char *path; // as it was asked for
    const char *executable;
    // For a script, the words that replace its first argument.
    const char *prefix[2 * LOADER_MAX_SCRIPTS + 1];
    size_t prefix_count;
    char lines[LOADER_MAX_SCRIPTS + 1][LOADER_LINE_BYTES];
} Program;

typedef struct {
    uint64_t address, size;
} Extent;

typedef struct {
    Text path; // real
    Extent arguments, auxiliary_vector;
} Image;

bool loader_read_headers(int descriptor, ElfHeaders *headers);

// Returns the negated errno with which exec would fail, or 0. Refuses what it cannot run.
long loader_resolve(Program *program, const char *path);

// Sets rip and rsp.
void loader_load(const Program *program, char **arguments, char **environment,
                 Registers *registers);

const Image *loader_image(void);
