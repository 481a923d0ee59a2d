// What the names that runtimes give to generated code say about its function.
#pragma once

#include "symbol/scripts.h"

// Python's trampolines keep this before their names, to tell them from the interpreter's own.
#define PYTHON_FUNCTION_PREFIX "py::"

typedef struct {
    SourceFrame frame;
    const char *script; // the file whose lines the runtime states within it, or NULL
} JitName;

// V8's "JS:*parse /srv/a.js:3:14" is parse, at line 3 of that file, whichever tier compiled it.
// Python's "py::parse:/srv/a.py" is py::parse, in that file. Others are demangled. The strings are
// interned in `strings`.
JitName jit_name_describe(const char *name, Scripts *scripts, GStringChunk *strings);
bool jit_name_is_optimised_v8(const char *name);
