// Stands in for C++'s operators new and delete, which an allocator such as jemalloc would serve
// without malloc. A program may replace just the four basic ones, so the others go through those.
#include "recorder.h"

#include <dlfcn.h>
#include <stdlib.h>

#define OPERATOR(symbol, declaration)                                                              \
    EXPORTED declaration __asm__(symbol);                                                          \
    declaration

// Through the exported functions, as free() is: the program may have its own of all three.
static void *allocate(size_t size, size_t alignment)
{
    return alignment ? aligned_alloc(alignment, size) : malloc(size);
}

static void *find_in_runtime(const char *symbol)
{
    // A library that was loaded by dlopen() is not among the next ones.
    static const char *const RUNTIMES[] = {"libstdc++.so.6", "libc++.so.1"};
    for (size_t i = 0; i < sizeof RUNTIMES / sizeof *RUNTIMES; i++) {
        void *runtime = dlopen(RUNTIMES[i], RTLD_LAZY | RTLD_NOLOAD);
        if (runtime)
            return dlsym(runtime, symbol);
    }
    return dlsym(RTLD_NEXT, symbol);
}

// What C cannot do is left to the C++ runtime's own operator: calling the new-handler, throwing,
// and catching what a replaced operator throws.
static void *delegate(const char *symbol, size_t size, uintptr_t second, const void *third)
{
    bool entered = recorder_enter();
    void *(*original)(size_t, uintptr_t, const void *) = find_in_runtime(symbol);
    if (entered)
        recorder_leave();
    if (!original)
        abort();
    return original(size, second, third);
}

static void *allocate_quietly(const char *symbol, size_t size, size_t alignment, const void *tag)
{
    void *block = recorder.replaces_new ? NULL : allocate(size, alignment);
    return block ?: delegate(symbol, size, alignment ?: (uintptr_t)tag, tag);
}

OPERATOR("_Znwm", void *new_object(size_t size))
{
    return allocate(size, 0) ?: delegate("_Znwm", size, 0, NULL);
}

OPERATOR("_ZnwmSt11align_val_t", void *new_aligned(size_t size, size_t alignment))
{
    return allocate(size, alignment) ?: delegate("_ZnwmSt11align_val_t", size, alignment, NULL);
}

OPERATOR("_ZdlPv", void delete_object(void *block))
{
    free(block);
}

OPERATOR("_ZdlPvSt11align_val_t", void delete_aligned(void *block, size_t alignment))
{
    (void)alignment;
    free(block);
}

OPERATOR("_Znam", void *new_array(size_t size))
{
    return new_object(size);
}

OPERATOR("_ZnamSt11align_val_t", void *new_aligned_array(size_t size, size_t alignment))
{
    return new_aligned(size, alignment);
}

OPERATOR("_ZdaPv", void delete_array(void *block))
{
    delete_object(block);
}

OPERATOR("_ZdaPvSt11align_val_t", void delete_aligned_array(void *block, size_t alignment))
{
    delete_aligned(block, alignment);
}

#define NOTHROW_NEW(kind)                                                                          \
    OPERATOR("_Zn" #kind "mRKSt9nothrow_t",                                                        \
             void *new_quietly_##kind(size_t size, const void *tag))                               \
    {                                                                                              \
        return allocate_quietly("_Zn" #kind "mRKSt9nothrow_t", size, 0, tag);                      \
    }                                                                                              \
    OPERATOR("_Zn" #kind "mSt11align_val_tRKSt9nothrow_t",                                         \
             void *new_aligned_quietly_##kind(size_t size, size_t alignment, const void *tag))     \
    {                                                                                              \
        return allocate_quietly("_Zn" #kind "mSt11align_val_tRKSt9nothrow_t", size, alignment,     \
                                tag);                                                              \
    }

NOTHROW_NEW(w)
NOTHROW_NEW(a)

// The forms that are told the size or that nothing may be thrown, neither of which matters here.
#define HINTED_DELETE(kind, plain, aligned)                                                        \
    OPERATOR("_Zd" #kind "Pvm", void plain##_sized(void *block))                                   \
    {                                                                                              \
        plain(block);                                                                              \
    }                                                                                              \
    OPERATOR("_Zd" #kind "PvRKSt9nothrow_t", void plain##_quietly(void *block))                    \
    {                                                                                              \
        plain(block);                                                                              \
    }                                                                                              \
    OPERATOR("_Zd" #kind "PvmSt11align_val_t",                                                     \
             void aligned##_sized(void *block, size_t size, size_t alignment))                     \
    {                                                                                              \
        (void)size;                                                                                \
        aligned(block, alignment);                                                                 \
    }                                                                                              \
    OPERATOR("_Zd" #kind "PvSt11align_val_tRKSt9nothrow_t",                                        \
             void aligned##_quietly(void *block, size_t alignment))                                \
    {                                                                                              \
        aligned(block, alignment);                                                                 \
    }

HINTED_DELETE(l, delete_object, delete_aligned)
HINTED_DELETE(a, delete_array, delete_aligned_array)
