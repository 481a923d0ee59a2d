// The names with which a check file's pattern may start.
#pragma once

#include <glib.h>
#include <stdbool.h>

// One glob for each way through the alternatives of its {{regexes}}, with "(" at its end if a
// bracket follows the name. None if it starts with something else, as "size=4" and "mem#1" do.
GStrv mentions_read(const char *pattern, bool is_literal);
