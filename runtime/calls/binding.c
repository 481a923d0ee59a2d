#include "binding.h"

#include "buffer.h"
#include "objects.h"
#include "recorder.h"
#include "shim.h"
#include "site.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum { MAX_BINDINGS = 1 << 16, MAX_LIBRARIES = 64, PAGE = 4096 };

typedef struct {
    void *_Atomic usual; // for callers that hold a pointer to it instead of importing it
    void *_Atomic for_recorder;
    void *_Atomic beside, *_Atomic neighbour; // it, in the library that has that other function
    _Atomic bool is_reached_from_inside;      // its library still comes through the wrapper
} Targets;

const Binding *_Atomic bindings[CALLS_MAX_FUNCTIONS];
static Targets targets[CALLS_MAX_FUNCTIONS];
static _Atomic uintptr_t bypassed_libraries[MAX_LIBRARIES];

typedef void *Lookup(void *handle, const char *symbol);

static Lookup *real_dlsym(void)
{
    static Lookup *_Atomic real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return real;
}

static Object c_library;
static ptrdiff_t message_offset; // of the thread's dlerror() message from its descriptor, or 0

void bindings_prepare(void)
{
    object_find((uintptr_t)real_dlsym(), &c_library);
    char *message = dlvsym(RTLD_DEFAULT, "__libc_dlerror_result", "GLIBC_PRIVATE");
    message_offset = message ? message - (char *)pthread_self() : 0;
}

// Any use of the dynamic linker frees the thread's last dlerror() message, which the program may be
// passing to the very function that is being bound. libc has no public way to set it aside.
static void *exchange_message(void *message)
{
    if (!message_offset)
        return NULL;
    void **place = (void **)((char *)pthread_self() + message_offset), *previous = *place;
    *place = message;
    return previous;
}

// The second call frees the message that the first returns.
static void *look_up(void *handle, const char *symbol, const char *version)
{
    void *address = version ? dlvsym(handle, symbol, version) : real_dlsym()(handle, symbol);
    if (!address && dlerror())
        dlerror();
    return address;
}

static int compare_symbol(const void *symbol, const void *function)
{
    return strcmp(symbol, ((const TareFunction *)function)->tare_symbol);
}

static const TareFunction *find_wrapped(const char *symbol)
{
    const TareFunction *function =
        bsearch(symbol, tare_functions, tare_function_count, sizeof *function, compare_symbol);
    return function && function->tare_wrapper ? function : NULL;
}

// A library without versions, such as another preloaded one, answers to any version.
static void *look_up_as_linked(void *handle, const char *symbol, const char *version)
{
    void *newest = look_up(handle, symbol, NULL);
    Object library;
    if (!version ||
        (object_find((uintptr_t)newest, &library) && !object_defines_versions(&library)))
        return newest;
    return look_up(handle, symbol, version) ?: newest;
}

// Searches an object and its dependencies, which RTLD_LOCAL keeps out of the global scope.
static void *look_up_locally(const Object *object, const TareFunction *function,
                             const char *version)
{
    void *handle = *object->path ? dlopen(object->path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!handle)
        return NULL;
    void *address = look_up_as_linked(handle, function->tare_symbol, version);
    dlclose(handle);
    return address == function->tare_wrapper ? NULL : address;
}

typedef struct {
    const char *symbol;
    unsigned symbol_index;
} Import;

static bool match_import(const Reference *reference, void *data)
{
    Import *import = data;
    import->symbol_index = reference->symbol_index;
    return strcmp(reference->symbol, import->symbol) == 0;
}

static void *imported_target(const Object *caller, const TareFunction *function)
{
    Import import = {function->tare_symbol};
    if (!object_visit_references(caller, match_import, &import))
        return NULL;
    const char *version = object_needed_version(caller, import.symbol_index);
    return look_up_as_linked(RTLD_NEXT, import.symbol, version)
               ?: look_up_locally(caller, function, version);
}

static void *any_target(const TareFunction *function)
{
    void *target = look_up(RTLD_NEXT, function->tare_symbol, NULL);
    Object object;
    for (unsigned i = 0; !target && object_at(i, &object); i++)
        target = look_up_locally(&object, function, NULL);
    if (!target) {
        dprintf(STDERR_FILENO, "%s: symbol lookup error: undefined symbol: %s\n",
                program_invocation_name, function->tare_symbol);
        _exit(127);
    }
    return target;
}

static bool bypass_reference(const Reference *reference, void *library)
{
    const TareFunction *function = find_wrapped(reference->symbol);
    if (!function)
        return false;
    void *own = reference->own_definition;
    bool is_bypassed = own && reference->is_call &&
                       look_up(RTLD_DEFAULT, reference->symbol, NULL) == function->tare_wrapper &&
                       (look_up(RTLD_NEXT, reference->symbol, NULL) ?: own) == own &&
                       object_redirect(library, reference->place, own);
    if (!is_bypassed)
        targets[function - tare_functions].is_reached_from_inside = true;
    return false;
}

// Points a library's calls to itself past the wrappers. They then cost nothing, and cannot be
// confused with a callback that ends by jumping to the library, which leaves the same return
// address. Returns false if that had been done already.
static bool bypass_wrappers(Object *library)
{
    for (size_t i = 0; i < MAX_LIBRARIES; i++)
        if (bypassed_libraries[i] == library->start)
            return false;
    object_visit_references(library, bypass_reference, library);
    for (size_t i = 0; i < MAX_LIBRARIES; i++)
        if (!bypassed_libraries[i]) {
            bypassed_libraries[i] = library->start;
            break;
        }
    return true;
}

static void keep(unsigned function, Binding binding)
{
    static Binding pool[MAX_BINDINGS];
    static _Atomic size_t used;
    size_t index = used++;
    if (index >= MAX_BINDINGS)
        return;
    // If two threads race, one binding is dropped and made again later.
    binding.next = bindings[function];
    pool[index] = binding;
    bindings[function] = &pool[index];
}

Binding binding_make(unsigned function, const void *caller, bool wants_internal_calls)
{
    int saved = errno;
    void *message = exchange_message(NULL);
    const TareFunction *wrapped = &tare_functions[function];
    Targets *known = &targets[function];
    Binding binding = {(uintptr_t)caller & -(uintptr_t)PAGE, PAGE};
    Object object = {0}, library;
    if (object_find((uintptr_t)caller, &object))
        binding = (Binding){object.start, object.end - object.start};
    bool is_from_wrapper = object_holds(&object, wrapped->tare_wrapper);
    if (object.end && !is_from_wrapper)
        binding.target = imported_target(&object, wrapped);
    if (object.end && !is_from_wrapper && buffers_control)
        binding.site_offset = site_offset_of(&object, buffers_control);
    if (!known->usual)
        known->usual = binding.target ?: any_target(wrapped);
    if (!binding.target)
        binding.target = known->usual;

    bool came_before_bypass = false;
    if (!wants_internal_calls && object_find((uintptr_t)binding.target, &library)) {
        bool is_from_library = object_holds(&library, caller);
        came_before_bypass = bypass_wrappers(&library) && is_from_library;
        binding.is_internal = (is_from_library || is_from_wrapper) && known->is_reached_from_inside;
    }
    keep(function, binding);
    binding.is_internal |= came_before_bypass;
    exchange_message(message);
    errno = saved;
    return binding;
}

void *binding_for_recorder(unsigned function, const void *caller)
{
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    extern const char __etext[] __attribute__((visibility("hidden")));
    Targets *known = &targets[function];
    bool is_own =
        (__ehdr_start <= (const char *)caller && (const char *)caller < __etext) || !c_library.end;
    if (!is_own && known->usual && !object_holds(&c_library, known->usual))
        return NULL;
    if (!known->for_recorder)
        known->for_recorder = look_up(RTLD_NEXT, tare_functions[function].tare_symbol, NULL);
    return is_own || object_holds(&c_library, known->for_recorder) ? known->for_recorder : NULL;
}

bool binding_call_beside(const TareCall *call, unsigned function, uint64_t *result)
{
    int saved = errno;
    Targets *known = &targets[function];
    Object library;
    if (!known->neighbour && object_find((uintptr_t)call->tare_target, &library)) {
        void *message = exchange_message(NULL);
        known->beside = look_up_locally(&library, &tare_functions[function], NULL);
        known->neighbour = call->tare_target;
        exchange_message(message);
    }
    uint64_t (*target)(TareValue, TareValue) =
        known->neighbour == call->tare_target ? known->beside : NULL;
    if (target)
        *result = target(call->tare_values[0], call->tare_values[1]);
    errno = saved;
    return target;
}

// What dlsym() should return for a wrapped function, given what it found.
static void *substitute(const TareFunction *function, void *found, bool sees_own_scope,
                        const void *caller)
{
    Object object = {0}, program;
    void *local =
        object_find((uintptr_t)caller, &object) ? look_up_locally(&object, function, NULL) : NULL;
    void *global = look_up(RTLD_NEXT, function->tare_symbol, NULL);
    Targets *known = &targets[function - tare_functions];

    // A program that tests whether a function exists must not be misled by its wrapper.
    if (found == function->tare_wrapper) {
        found = global ?: sees_own_scope ? local : NULL;
        if (!found)
            return real_dlsym()(RTLD_NEXT, function->tare_symbol);
    } else if (object_at(0, &program) && object_holds(&program, found)) {
        return found;
    }
    // A library that forwards its calls to drivers, as OpenCL's does, is finding the next layer.
    if (object_holds(&object, local))
        return found;

    if (!known->usual)
        known->usual = global ?: found;
    if (known->usual == found)
        return function->tare_wrapper;
    if (buffers_control)
        buffers_control->saw_second_definition = true;
    return found;
}

static __attribute__((noinline)) void *intercept(void *handle, const char *symbol,
                                                 const void *caller)
{
    void *found = real_dlsym()(handle, symbol);
    if (!found)
        return NULL;
    int saved = errno;
    recorder_begin_work();
    found = substitute(find_wrapped(symbol), found, handle == RTLD_DEFAULT, caller);
    recorder_end_work();
    errno = saved;
    return found;
}

static __attribute__((noinline)) bool is_wrapped(const char *symbol)
{
    recorder_begin_work();
    bool found = find_wrapped(symbol);
    recorder_end_work();
    return found;
}

// The real one answers by its return address, so it must be reached by a jump: this function has
// nothing that would keep the compiler from making its last call one.
EXPORTED void *dlsym(void *restrict handle, const char *restrict name)
{
    if (handle != RTLD_NEXT && is_wrapped(name))
        return intercept(handle, name, __builtin_return_address(0));
    return real_dlsym()(handle, name);
}

static void forget_unloaded(void)
{
    Object object;
    for (unsigned i = 0; i < tare_function_count; i++) {
        bindings[i] = NULL;
        targets[i].neighbour = NULL;
        if (!object_find((uintptr_t)targets[i].usual, &object))
            targets[i].usual = NULL;
    }
    for (size_t i = 0; i < MAX_LIBRARIES; i++)
        if (!object_find(bypassed_libraries[i], &object))
            bypassed_libraries[i] = 0;
}

EXPORTED int dlclose(void *handle)
{
    int (*real)(void *) = real_dlsym()(RTLD_NEXT, "dlclose");
    uint64_t unloaded = objects_unloaded();
    int result = real(handle);
    if (objects_unloaded() != unloaded)
        forget_unloaded();
    return result;
}
