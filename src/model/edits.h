// How the source files of two runs differ, as git's diff has it. It holds line numbers and no text.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { SIDE_BASE, SIDE_HEAD, SIDES };
enum { MOST_SCOPES = 4 };

// Lines that an edit replaced. With a count of 0, the start is the line that would follow.
typedef struct {
    uint32_t start[SIDES], count[SIDES];
    uint32_t replaced_word; // if all it does is replace one word by another: word_hash() of that
    // In a script: the head's first lines of the blocks around it, from the outermost, then zeros.
    uint32_t scopes[MOST_SCOPES];
} Hunk;

typedef struct {
    char *path[SIDES]; // NULL on a side that lacks the file
    GArray *hunks;     // of Hunk, in order; empty if the text is the same
} FileEdits;

typedef struct Edits {
    char *base_commit;
    GPtrArray *files; // of FileEdits
    GHashTable *by_path[SIDES];
} Edits;

Edits *edits_new(const char *base_commit);
void edits_free(Edits *edits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edits, edits_free)

// Returns the file, still without hunks. One of the paths may be NULL.
FileEdits *edits_add_file(Edits *edits, const char *base_path, const char *head_path);
// Adds the files that `into` lacks.
void edits_merge(Edits *into, const Edits *from);

// NULL if nothing is known of it, as of a generated file. `edits` and `path` may be NULL.
const FileEdits *edits_file(const Edits *edits, int side, const char *path);

// Of the identifier that starts the text, and never 0. Sets its length, which may be 0.
uint32_t word_hash(const char *text, size_t *length);

// The hunk that replaces that line of that side, or NULL.
const Hunk *file_edits_hunk(const FileEdits *file, int side, uint32_t line);
// The same line on the other side. For one that was replaced, where its replacement starts.
uint32_t file_edits_counterpart(const FileEdits *file, int side, uint32_t line);
// Whether the hunk replaces any of those lines, or puts new ones between two of them.
bool hunk_touches(const Hunk *hunk, int side, uint32_t first, uint32_t last);
