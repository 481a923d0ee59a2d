// Paths in tare.yml that lead both sides to the user's own files.
#pragma once

#include "config/config.h"

// Adds a diagnostic to `config`. Such a path may be meant, as for one input to both sides, so it is
// neither refused nor redirected.
void absolute_paths_check(const Config *config, const char *work_tree);
