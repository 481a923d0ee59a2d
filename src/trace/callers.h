// The functions and source lines from which calls were made.
#pragma once

#include "trace/recording.h"

typedef struct {
    const char *function; // or a library's name and an offset, if it has no symbols
    const char *file;     // relative to the tracer's root if it lies there; or NULL
    uint32_t line;
} Caller;

typedef struct Callers Callers;

Callers *callers_new(const CallRecording *recording);
void callers_free(Callers *callers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Callers, callers_free)

// For a call's site. NULL if it lies in no file, as in generated code. Lasts as long as `callers`.
const Caller *callers_find(Callers *callers, uint64_t site);
