// How the bytes of a program, a library or an archive of objects divide among its symbols.
#pragma once

#include "model/profile.h"

// A profile with the columns "file_bytes", whose total is `file_bytes`, and "code_bytes", whose
// total is the size of the executable sections. What no symbol covers is named by its section. NULL
// if the file holds no ELF code or data.
Profile *sizes_read(const char *path, int64_t file_bytes);
