// Reads what `git diff -U0` prints.
#pragma once

#include "model/edits.h"

Edits *patch_read(const char *text, size_t size);
