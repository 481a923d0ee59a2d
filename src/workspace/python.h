// Python environments outside the work tree into which the project is installed. Left alone, they
// give both sides the same code.
#pragma once

#include "workspace/state.h"

// The PYTHONPATH that leads editable installs to the tree at `root`, or NULL if there are none.
// Warns of installed copies, for which there is no such cure.
char *python_search_path(const Workspace *workspace, const char *root);
