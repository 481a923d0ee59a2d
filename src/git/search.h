// The commits between a good one and a bad one, narrowed down as each is tried. Unlike `git bisect`
// it leaves no trace in the repository.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Search Search;

// Both are full hashes, and `good` must be an ancestor of `bad`.
Search *search_new(const char *root, const char *good, const char *bad, GError **error);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

// The commit that tells most, or NULL when none is left to try.
const char *search_next(const Search *search);
// Each takes what search_next() gave.
void search_mark(Search *search, const char *commit, bool bad);
void search_skip(Search *search, const char *commit);

// The earliest known to be bad, followed by the skipped ones that may be the first instead.
GStrv search_suspects(const Search *search);
