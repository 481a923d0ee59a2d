// What tare says on standard error: progress, warnings and errors.
#pragma once

#include "base/diagnostics.h"

#include <stdbool.h>

bool terminal_has_colour(int fd);
// Columns, or 0 if `fd` is no terminal.
size_t terminal_width(int fd);

// Replaces the progress line, which appears only on a terminal. NULL clears it.
void terminal_progress(const char *activity);
// "tare: " and a message, which may have further lines and hold users' text.
void terminal_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void terminal_warn(const Diagnostics *diagnostics);
