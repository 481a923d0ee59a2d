// A change of dependencies is measured only if each side's build installs its own. Otherwise all
// sides have the ones that the user installed, and the report must say so.
#pragma once

#include "workspace/workspace.h"

// Warns of each lock file that differs between the sides to no effect.
void lock_files_check(const Workspace *workspace, const Side *side, const Side *head);
