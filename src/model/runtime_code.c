#include "model/runtime_code.h"

#include "model/profile_analysis.h"

#include <string.h>

// How the file names of binaries start.
static const char *const BINARIES[] = {
    "libc.so",     "libc-2.",  "libm.so", "libm-2.", "libmvec",   "libpthread",  "libdl",
    "librt",       "ld-linux", "ld-2.",   "ld-musl", "libgcc_s",  "libstdc++",   "libc++",
    "libatomic",   "libstd-",  "libgomp", "libomp",  "libpython", "libjemalloc", "libtcmalloc",
    "libmimalloc", "libnode",  "libjvm",  "libjava", "libjli",    "libjimage",   "libruby",
    "libperl",     "python",   "[kernel", "[vdso",   "vmlinux",   "vgpreload",   "libtare",
    "[syscall",    NULL};
static const char *const INTERPRETERS[] = {"node", "nodejs", "java", "ruby", "perl", NULL};

// Found anywhere in the absolute path of a source file.
static const char *const LIBRARY_DIRECTORIES[] = {"/usr/include/",
                                                  "/include/c++/",
                                                  "/lib/gcc/",
                                                  "/lib/clang/",
                                                  "/rustc/",
                                                  "/usr/src/rustc-",
                                                  "/rustlib/src/",
                                                  "/rust/deps/",
                                                  "/usr/lib/go",
                                                  "/usr/share/go",
                                                  "/usr/local/go/",
                                                  "/go/src/runtime/",
                                                  "/golang.org/toolchain@",
                                                  "/hostedtoolcache/go/",
                                                  NULL};
// How the names of files start that are built into a runtime.
static const char *const BUILT_IN_FILES[] = {"node:",          "<frozen ",     "library/core/",
                                             "library/alloc/", "library/std/", "java/",
                                             "jdk/",           "sun/",         NULL};

// How names start, for functions whose source file is not known.
static const char *const NAMESPACES[] = {"std::",
                                         "__gnu_cxx::",
                                         "core::",
                                         "alloc::",
                                         "<core::",
                                         "<alloc::",
                                         "<std::",
                                         "hashbrown::",
                                         "operator new",
                                         "operator delete",
                                         "__rust_",
                                         "__rdl_",
                                         "__rustc::",
                                         "runtime.",
                                         "java.",
                                         "java/",
                                         "jdk.",
                                         "jdk/",
                                         "Builtin:",
                                         "Builtins_",
                                         "BytecodeHandler:",
                                         "v8::",
                                         "__libc_",
                                         "_int_malloc",
                                         "_int_free",
                                         "__memcpy_",
                                         "__memmove_",
                                         "__memset_",
                                         NULL};
static const char *const NAMES[] = {"_start", "malloc", "calloc",  "realloc",          "free",
                                    "memcpy", "memset", "memmove", "[generated code]", NULL};

static const char *const JVM_PACKAGES[] = {" java.",   " javax.", " jdk.", " sun.",
                                           " kotlin.", " scala.", NULL};
static const char *const STUBS[] = {"Interpreter", "StubRoutines", "vtable ", "itable ",
                                    "Stub:",       "Handler:",     "RegExp",  NULL};
static const char *const STUB_ENDINGS[] = {" stub", " adapters", "Blob", "_blob", "_Java", NULL};

static bool is_stub(const char *name)
{
    for (const char *const *ending = STUB_ENDINGS; *ending; ending++) {
        if (g_str_has_suffix(name, *ending))
            return true;
    }
    return false;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++) {
        if (text[0] == (*prefixes)[0] && strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    }
    return false;
}

static bool is_runtime_binary(const char *path)
{
    const char *name = path_file_name(path);
    return strchr("/[", path[0]) &&
           (starts_with_any(name, BINARIES) || g_strv_contains(INTERPRETERS, name) ||
            strstr(path, "/lib-dynload/"));
}

static bool is_library_source(const char *path)
{
    if (path[0] != '/')
        return starts_with_any(path, BUILT_IN_FILES);
    for (const char *const *directory = LIBRARY_DIRECTORIES; *directory; directory++) {
        if (strstr(path, *directory))
            return true;
    }
    // A distribution builds Rust where it unpacked its source.
    return g_pattern_match_simple("*/rustc-*-src/*", path) ||
           (strstr(path, "/lib/python") && !strstr(path, "-packages/"));
}

bool function_is_runtime(const Function *function)
{
    const char *name = function->name ?: "";
    if ((function->module && is_runtime_binary(function->module)) ||
        g_str_has_suffix(name, "@plt") || g_str_equal(name, OMITTED_CALLS_NAME))
        return true;
    if (function->file)
        return is_library_source(function->file);
    // The JVM writes a method's result first, and has stubs of its own.
    if (g_strcmp0(function->module, GENERATED_CODE_MODULE) == 0 &&
        (starts_with_any(name + strcspn(name, " "), JVM_PACKAGES) || starts_with_any(name, STUBS) ||
         is_stub(name)))
        return true;
    // Without even a binary, a bare "free" may be anybody's.
    return starts_with_any(name, NAMESPACES) || (function->module && g_strv_contains(NAMES, name));
}
