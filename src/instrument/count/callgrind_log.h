// What Valgrind says about a process, apart from its counts.
#pragma once

#include "instrument/count/source.h"

// Notes the objects that the process asked to have skipped. If Valgrind itself gave up, that
// becomes the failure of `counts`, whatever the command's exit status was.
void callgrind_log_read(const char *path, Counts *counts);
