// Reading the start of an ELF file or a script, by the kernel's rules. Nothing here calls the
// system, so it can be fuzzed apart from the engine.
#pragma once

#include <elf.h>
#include <stdbool.h>

enum {
    EXECUTABLE_PAGE_BYTES = 4096,
    EXECUTABLE_MAX_SEGMENTS = EXECUTABLE_PAGE_BYTES / sizeof(Elf64_Phdr),
    EXECUTABLE_LINE_BYTES = 256,
};

typedef struct {
    Elf64_Ehdr file;
    Elf64_Phdr segments[EXECUTABLE_MAX_SEGMENTS];
} ElfHeaders;

typedef struct {
    const char *interpreter;
    const char *argument; // or NULL
} ScriptLine;

// Whether it is a program for another processor or word size, which the kernel may well run.
bool executable_is_foreign(const Elf64_Ehdr *file, unsigned machine);

// These say what is wrong, as a clause, or return NULL. Segments that pass can be mapped, and
// read without a fault.
const char *executable_check_header(const Elf64_Ehdr *file, unsigned machine);
const char *executable_check_segments(const ElfHeaders *headers, uint64_t file_size);

// The first segment of that type, or NULL.
const Elf64_Phdr *executable_find_segment(const ElfHeaders *headers, uint32_t type);

// `line` starts with "#!" and is padded with zeros. It is cut into the words of `script`.
const char *executable_split_line(char line[EXECUTABLE_LINE_BYTES], ScriptLine *script);
