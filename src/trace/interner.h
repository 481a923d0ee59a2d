// One copy of each text, so that equal texts are the same pointer.
//
// Reading a large header is mostly this. GStringChunk would take a copy that ends in a NUL, hash
// each new word twice, and hash them all again whenever its table grew.
#pragma once

#include <stddef.h>

typedef struct Interner Interner;

Interner *interner_new(void);
void interner_free(Interner *interner);

// The results end in a NUL, and last as long as the interner.
const char *interner_add(Interner *interner, const char *text);
const char *interner_add_part(Interner *interner, const char *start, size_t length);
// For a text that is never compared.
const char *interner_copy(Interner *interner, const char *start, size_t length);
