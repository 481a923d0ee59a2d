// What the diff between two runs says about their functions.
#pragma once

#include "compare/functions_blame.h"
#include "compare/functions_paths.h"

typedef struct Edited Edited;

Edited *edited_new(const Graph *graph);
void edited_free(Edited *edited);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Edited, edited_free)

// An untouched function that costs more for each call was given more to do. If an edited function
// on its path can have done that, that one takes its blame. So does one that it no longer inlines.
void edited_move_blame(const Edited *edited, const Paths *paths, Blame *blames);

// Of ChangedLines: the edits in the functions of the path, from the innermost.
GArray *edited_lines_on(const Edited *edited, Path path);
// The same for the edited functions that ran, wherever they did.
GArray *edited_lines_anywhere(const Edited *edited);
