// What the machine code of a Go test program tells of its benchmarks. Nothing can be preloaded into
// such a program, so the engine is given the addresses at which the timer starts and stops.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GStrv requests; // for Trial.requests_at; NULL unless all of the timer's calls were found
    bool has_loop;  // it uses B.Loop(), which runs no iteration beforehand
    // The top-level benchmarks that call B.Run(), and B.StopTimer(). NULL if any of them might.
    GHashTable *parents, *pausers;
} GoCode;

// Never NULL: of a program without symbols, nothing is known.
GoCode *go_code_read(const char *path);
void go_code_free(GoCode *code);

// Whether the top-level benchmark of `name` may be in one of those sets.
bool go_code_may_be_in(GHashTable *set, const char *name);
