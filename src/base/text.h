// Text that comes from users: decoding it, showing it safely, and guessing what was meant.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Bytes as valid UTF-8 with LF line ends and no byte-order mark. UTF-16 is recognised by its mark;
// NUL and invalid bytes become U+FFFD. `length` may be NULL.
char *text_decode(const void *bytes, size_t size, size_t *length);

// One line that is safe on a terminal and in a CI log: control characters are spelt out (\n, \x1b)
// and nothing in it reads as a workflow command.
char *text_printable(const char *text);
// The same for each line of `text`, with `indent` before it and a newline after.
void text_append_lines(GString *out, const char *indent, const char *text);

// Whether the character breaks the line or changes the direction of the text around it.
bool text_reorders(gunichar character);

// At most that many characters of it, and "..." if there were more.
char *text_shorten(const char *text, size_t characters);

// Appends copies of NULL-terminated `more` to the list.
void strv_extend(GStrv *list, const char *const *more);

// Terminal columns taken by valid UTF-8.
size_t text_width(const char *text);

// Insertions, deletions, replacements and swaps of neighbours needed to turn one into the other.
size_t text_distance(const char *from, const char *to);
// The entry of NULL-terminated `candidates` that `word` is most likely a slip for, or NULL.
const char *text_nearest(const char *word, const char *const *candidates);
// "did you mean 'x'?", or failing that "expected one of: a, b, c".
char *text_suggest(const char *word, const char *const *candidates);
// The index of `word` among `candidates`, or -1 and an error that calls it an unknown `kind`.
int text_choose(const char *word, const char *kind, const char *const *candidates, GError **error);

// Whether all of `text` matches: * is any run of characters, ? any one, and all else itself, since
// benchmarks' names often hold brackets.
bool text_matches(const char *glob, const char *text);
