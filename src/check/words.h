// Gathers the words of a command line as LLVM's tools do.
#pragma once

#include <glib.h>

// The words of `environment` (which may be NULL) and then `arguments`, with each @FILE that exists
// replaced by the words in it.
GPtrArray *command_words(const char *environment, char **arguments, GError **error);
