// The programs and libraries that are installed with tare.
#pragma once

#include <glib.h>

// The absolute path of one of tare's own programs or libraries, given its place in the build
// directory, such as "runtime/counter/tare-counter". Found relative to the running program.
char *companion_path(const char *build_path, GError **error);
