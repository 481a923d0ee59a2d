// Durations, percentages and quantities, to and from text. tare never calls setlocale(), so the
// printf family always writes a decimal point.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// "500ms", "2.5s", "3m" or "1h". It must be above zero.
bool parse_duration(const char *text, int64_t *milliseconds, GError **error);
// "0.5%" gives 0.005.
bool parse_percentage(const char *text, double *fraction, GError **error);
// A quantity in `unit`, as format_quantity() writes it or shorter: "2M" and "1,500" for a count,
// "64MB" and "2 GiB" for "bytes", "1.5ms" for "ns".
bool parse_quantity(const char *text, const char *unit, double *value, GError **error);

char *format_count(int64_t count); // 1,234,567
// By unit: "ns" as 1.23 ms, "bytes" as 4.56 MB, "count" in full, others with the unit's name.
char *format_quantity(double value, const char *unit);
char *format_change(double ratio);           // 1.0203 as +2.03%, 1 as 0%, 25 as 25×
char *format_duration(int64_t milliseconds); // as parse_duration reads it
