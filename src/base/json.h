// Jansson, with what tare needs around it.
#pragma once

#include "base/diagnostics.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// The error gives line and column.
json_t *json_parse(const char *text, size_t length, GError **error);
// Indented, with a final newline.
void json_append(GString *out, const json_t *value);
// On one line, with every digit that it takes to read the numbers back unchanged.
void json_append_exact(GString *out, const json_t *value);

json_t *json_texts(char *const *texts, size_t count);
json_t *json_text_map(GTree *texts); // an object of a tree's keys and values
json_t *json_text(const char *text); // mends invalid UTF-8; null for NULL
json_t *json_amount(double value);   // an integer when whole; null when not finite

// Members of an object; NULL and `fallback` when missing or of another type.
const char *json_text_member(const json_t *object, const char *key);
double json_amount_member(const json_t *object, const char *key, double fallback);

// The object that every JSON output starts from: {"schema": 1, "diagnostics": [...]}.
json_t *json_document(const Diagnostics *diagnostics);
