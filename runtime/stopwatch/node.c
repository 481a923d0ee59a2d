// The window's functions as a Node addon: expect(), open(), resume(), pause() and
// close(iterations).
//
// Node-API's binary interface is stable, so the few functions that are needed are declared here and
// looked up in the program, which spares the build Node's headers.
#include "stopwatch.h"

#include <dlfcn.h>
#include <string.h>

typedef struct Environment Environment;
typedef struct Value Value;
typedef struct Call Call;
typedef Value *Callback(Environment *environment, Call *call);

static struct {
    int (*create_function)(Environment *, const char *name, size_t length, Callback *, void *data,
                           Value **result);
    int (*set_named_property)(Environment *, Value *object, const char *name, Value *value);
    int (*get_cb_info)(Environment *, Call *, size_t *count, Value **arguments, Value **self,
                       void **data);
    int (*get_value_int64)(Environment *, Value *value, int64_t *result);
    int (*create_int32)(Environment *, int32_t number, Value **result);
} napi;

static Value *expect_window(Environment *environment, Call *call)
{
    (void)environment, (void)call;
    tare_window_expect();
    return NULL;
}

static Value *open_window(Environment *environment, Call *call)
{
    (void)environment, (void)call;
    tare_window_open();
    return NULL;
}

static Value *resume_window(Environment *environment, Call *call)
{
    (void)environment, (void)call;
    tare_window_resume();
    return NULL;
}

static Value *pause_window(Environment *environment, Call *call)
{
    (void)environment, (void)call;
    tare_window_pause();
    return NULL;
}

static Value *close_window(Environment *environment, Call *call)
{
    size_t count = 1;
    Value *argument = NULL, *index = NULL;
    int64_t iterations = 0;
    napi.get_cb_info(environment, call, &count, &argument, NULL, NULL);
    napi.get_value_int64(environment, argument, &iterations);
    napi.create_int32(environment, tare_window_close(iterations, true), &index);
    return index;
}

static void add(Environment *environment, Value *exports, const char *name, Callback *callback)
{
    Value *function = NULL;
    napi.create_function(environment, name, strlen(name), callback, NULL, &function);
    napi.set_named_property(environment, exports, name, function);
}

EXPORTED Value *napi_register_module_v1(Environment *environment, Value *exports);

Value *napi_register_module_v1(Environment *environment, Value *exports)
{
    napi.create_function = dlsym(RTLD_DEFAULT, "napi_create_function");
    napi.set_named_property = dlsym(RTLD_DEFAULT, "napi_set_named_property");
    napi.get_cb_info = dlsym(RTLD_DEFAULT, "napi_get_cb_info");
    napi.get_value_int64 = dlsym(RTLD_DEFAULT, "napi_get_value_int64");
    napi.create_int32 = dlsym(RTLD_DEFAULT, "napi_create_int32");
    add(environment, exports, "expect", expect_window);
    add(environment, exports, "open", open_window);
    add(environment, exports, "resume", resume_window);
    add(environment, exports, "pause", pause_window);
    add(environment, exports, "close", close_window);
    return exports;
}
