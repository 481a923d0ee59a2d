// The variables that builds and measured programs get.
#pragma once

#include <glib.h>
#include <stdbool.h>

// For what is measured: only the variables by which programs and libraries are found, and fixed
// values for those that would move a count.
GStrv environment_fixed(void);
// For builds and set-up steps: tare's own.
GStrv environment_inherited(void);
// Whether the variable lists where code is found, or says where a tool is installed.
bool environment_is_search_path(const char *name);
bool environment_is_location(const char *name);
// Sets each NAME=VALUE of `variables`.
GStrv environment_add(GStrv environment, char *const *variables);
