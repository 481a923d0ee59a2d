// The command line that `tare check` and tare-filecheck share.
#pragma once

#include "check/options.h"

// `arguments` come after the program's name. Returns the exit status.
int check_frontend_run(const char *program, TypoPolicy default_typos, char **arguments);
