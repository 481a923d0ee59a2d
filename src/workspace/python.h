// Python environments into which the project is installed. Left alone, they give all sides the same
// code.
#pragma once

#include "workspace/stage.h"

// Sets the side's `python_path`, which leads installs of the project to the side's own sources. An
// installed copy with compiled parts has no such cure: its paths go to the tree's
// `installed_copies`, and a benchmark that uses them is refused.
void python_redirect(const Workspace *workspace, Side *side);
// Fails if the stage's watched run has read such a copy.
bool python_check_copies(const Stage *stage, GError **error);
