// The C compiler, set up to read some headers.
#pragma once

#include "trace/tokens.h"

typedef struct Compiler Compiler;

// `words` are headers, by path or as in #include, and flags such as -Iinclude or -DX=1. Relative
// paths start at `directory`. What it makes is kept in `cache_directory`.
Compiler *compiler_new(const char *const *words, const char *directory, const char *cache_directory,
                       GError **error);
void compiler_free(Compiler *compiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Compiler, compiler_free)

// As they appear in the tokens' files, or how their paths end.
const char *const *compiler_headers(const Compiler *compiler);

// Runs the compiler only if a file has changed since the last time.
Tokens *compiler_read_headers(Compiler *compiler, GError **error);

// Where in the cache to keep what is made from the headers, as last read, and from `inputs`.
char *compiler_cache_path(const Compiler *compiler, const char *inputs, const char *extension);

// Runs it with the headers included and `arguments`. If it rejects the code, the error is a
// TARE_ERROR_BAD_DATA that quotes the start of `messages`, which receives all that it said.
bool compiler_run(const Compiler *compiler, const char *const *arguments, GString *messages,
                  GError **error);
