// Reasons why a result is weaker than it could be, each said once with a count.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char *code;    // stable, such as "no-debug-info"
    char *subject; // what it concerns, or ""; code and subject together name one cause
    char *message;
    char *hint; // what to do about it, or ""
    int64_t count;
} Diagnostic;

typedef struct Diagnostics Diagnostics;

Diagnostics *diagnostics_new(void);
void diagnostics_free(Diagnostics *diagnostics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnostics, diagnostics_free)

// Counts one occurrence and keeps the first message of each cause. `subject` and `hint` may be
// NULL, and so may `diagnostics`, to discard the warning.
void diagnostics_warn(Diagnostics *diagnostics, const char *code, const char *subject,
                      const char *hint, const char *format, ...) G_GNUC_PRINTF(5, 6);
// Whether there is one with that code, whatever its subject.
bool diagnostics_has(const Diagnostics *diagnostics, const char *code);
void diagnostics_add(Diagnostics *diagnostics, const Diagnostic *diagnostic);
void diagnostics_merge(Diagnostics *into, const Diagnostics *from);

size_t diagnostics_count(const Diagnostics *diagnostics);
const Diagnostic *diagnostics_get(const Diagnostics *diagnostics, size_t index);

// "subject: message; hint", without the count.
char *diagnostic_describe(const Diagnostic *diagnostic);
// The same with "(40 times)", where it happened more than once.
char *diagnostic_describe_counted(const Diagnostic *diagnostic);
