// Finds the blocks around an edit by their indentation. A runtime tells where a script's function
// starts but not where it ends, so this is how an edit is known to be inside one.
#pragma once

#include "model/edits.h"

// Sets Hunk.scopes, given the lines of the file in the head.
void scopes_find(FileEdits *file, char *const *lines);
