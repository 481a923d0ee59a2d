// The names of a header's functions or constants, in order, as a mapping file picks among them.
#pragma once

#include <glib.h>
#include <stdbool.h>

// How many names all globs and ranges together may be held against.
enum { NAMES_MAX_EXAMINED = 30000000 };

typedef struct Names Names;

// Takes an array of borrowed strings.
Names *names_new_take(GPtrArray *list);
void names_free(Names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Names, names_free)

// NULL-terminated.
const char *const *names_all(const Names *names);
bool names_contain(const Names *names, const char *name);

// Whether `name` has one of `words` in any case, with no small letter after it: gzclose and
// XML_ParserFree end in a word, but freeze and closest do not.
bool name_has_word(const char *name, const char *const *words);

// The pieces between any of the separators, none of them empty.
GStrv split_words(const char *text, const char *separators);

// As C writes an integer, without a suffix.
bool is_number(const char *text);
bool is_glob(const char *pattern);
// The positions, as guint, of the names that a name or a glob matches. With `last`, of those from
// the first match to that name, or none if it does not follow. Fails past the limit.
GArray *names_select(Names *names, const char *pattern, const char *last, GError **error);
