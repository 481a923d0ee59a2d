// Copies of binaries without their debug information, for versions of Valgrind that give up on
// clang's DWARF 5. The code is at the same addresses, so the originals still name it.
#pragma once

#include "base/command.h"

#include <stdbool.h>

// Copies each of the absolute `paths` to the same path under `mirror`, beside links to its
// neighbours so that whatever it finds relative to itself is still there. Makes `command` prefer
// the copies of libraries.
bool stripped_copies_make(const char *mirror, const GPtrArray *paths, Command *command,
                          GError **error);

// The original of a file under `mirror`, or any other path as it is.
const char *stripped_copies_original(const char *mirror, const char *path);
