// Finds where the functions that a runtime names are in the files that their author edits.
//
// A runtime knows only the text that it was given. That may be a compiler's output, with a source
// map, or what a loader made of a file in memory, whose lines are then not the file's. So a line is
// checked against the file, and is left out where it cannot be found.
#pragma once

#include "symbol/module.h"

typedef struct Scripts Scripts;

// `directory` is where the program started, or NULL. Strings go into `strings`.
Scripts *scripts_new(const char *directory, GStringChunk *strings);
void scripts_free(Scripts *scripts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scripts, scripts_free)

// Corrects the place of a JavaScript function, given the column that V8 states for it. Returns
// whether V8's lines within it can be trusted.
bool scripts_place_javascript(Scripts *scripts, SourceFrame *frame, uint32_t column);
// Sets the file and line of such a position within a function.
void scripts_place_line(Scripts *scripts, SourceFrame *frame, const char *path, uint32_t line,
                        uint32_t column);
// Adds the first line of a Python function.
void scripts_place_python(Scripts *scripts, SourceFrame *frame);
// Adds the file and first line of a method of the JVM, such as "long a.Parser.parse(int)".
void scripts_place_java(Scripts *scripts, SourceFrame *frame);
