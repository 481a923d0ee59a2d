// The recorder as an agent of the JVM, which tells it of each object and of the methods that made
// it. The JVM's tool interface (JVMTI) is a table of functions whose positions never change, so
// building needs no JDK.
#include "recorder.h"
#include "unwind.h"

#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

typedef void *const *Interface;
#define CALL(interface, position, ...)                                                             \
    ((int (*)(Interface *, TYPES_##position))(*(interface))[(position)-1])(interface, __VA_ARGS__)

typedef struct {
    void *method;
    int64_t location; // in its bytecode, or -1 in a native method
} JavaFrame;

typedef struct {
    int64_t location;
    int32_t line;
} JavaLine;

enum {
    GET_ENV = 7, // of JNI's invocation interface
    SET_EVENT_NOTIFICATION_MODE = 2,
    DEALLOCATE = 47,
    GET_CLASS_SIGNATURE = 48,
    GET_METHOD_NAME = 64,
    GET_METHOD_DECLARING_CLASS = 65,
    GET_LINE_NUMBER_TABLE = 70,
    GET_STACK_TRACE = 104,
    SET_EVENT_CALLBACKS = 122,
    ADD_CAPABILITIES = 142,
    SET_HEAP_SAMPLING_INTERVAL = 156,
};
#define TYPES_GET_ENV Interface **, int32_t
#define TYPES_SET_EVENT_NOTIFICATION_MODE int, int, void *, ...
#define TYPES_DEALLOCATE void *
#define TYPES_GET_CLASS_SIGNATURE void *, char **, char **
#define TYPES_GET_METHOD_NAME void *, char **, char **, char **
#define TYPES_GET_METHOD_DECLARING_CLASS void *, void **
#define TYPES_GET_LINE_NUMBER_TABLE void *, int32_t *, JavaLine **
#define TYPES_GET_STACK_TRACE void *, int32_t, int32_t, JavaFrame *, int32_t *
#define TYPES_SET_EVENT_CALLBACKS const void *, int32_t
#define TYPES_ADD_CAPABILITIES const uint64_t *
#define TYPES_SET_HEAP_SAMPLING_INTERVAL int32_t

enum { VERSION_11 = 0x300b0000, FIRST_EVENT = 50, OBJECT_EVENT = 86, ENABLE = 1 };
enum { CAN_GET_LINES = 12, CAN_SAMPLE_OBJECTS = 43 };
enum { SLOTS = 1 << 16, NO_LOCATION = -2, LONGEST_NAME = 2048, LARGEST_OWN_BYTES = 64 };

static Interface *tools;
static uint64_t jvm_module;

// `check` is the frame mixed with its place, so that a slot torn by two threads matches no frame.
static struct {
    _Atomic uint64_t check, place;
} slots[SLOTS];

// Its offset among the table's names, or 0 if there is no room.
static uint32_t add_name(void *method)
{
    void *class = NULL;
    char *parts[3] = {NULL};
    if (CALL(tools, GET_METHOD_DECLARING_CLASS, method, &class) == 0)
        CALL(tools, GET_CLASS_SIGNATURE, class, &parts[0], NULL);
    CALL(tools, GET_METHOD_NAME, method, &parts[1], &parts[2], NULL);
    char name[LONGEST_NAME];
    snprintf(name, sizeof name, "%s%s%s", parts[0] ?: "", parts[1] ?: "", parts[2] ?: "");
    for (size_t i = 0; i < 3; i++)
        CALL(tools, DEALLOCATE, parts[i]);

    AllocTable *table = recorder.table;
    size_t size = strlen(name) + 1;
    uint64_t offset = 1 + atomic_fetch_add(&table->method_bytes, size);
    if (offset + size > sizeof table->methods)
        return 0;
    memcpy(table->methods + offset, name, size);
    return offset;
}

// Or 0. The table need not be in order.
static uint32_t find_line(JavaFrame frame)
{
    JavaLine *lines = NULL, found = {-1};
    int32_t count = 0;
    CALL(tools, GET_LINE_NUMBER_TABLE, frame.method, &count, &lines);
    for (int32_t i = 0; lines && i < count; i++) {
        if (lines[i].location <= frame.location && lines[i].location > found.location)
            found = lines[i];
    }
    CALL(tools, DEALLOCATE, lines);
    return (uint16_t)found.line;
}

// NOLINTNEXTLINE(misc-no-recursion)
static uint64_t place_of(JavaFrame frame)
{
    uint64_t key = (uintptr_t)frame.method ^ (uint64_t)frame.location << ALLOC_ADDRESS_BITS;
    __auto_type slot = &slots[(key * 0x9e3779b97f4a7c15ULL >> 40 ^ frame.location) % SLOTS];
    uint64_t place = slot->place;
    if (slot->check == (key ^ place))
        return place;
    place = frame.location == NO_LOCATION
                ? (uint64_t)ALLOC_METHOD_MODULE << ALLOC_ADDRESS_BITS | add_name(frame.method)
                : place_of((JavaFrame){frame.method, NO_LOCATION}) | (uint64_t)find_line(frame)
                                                                         << ALLOC_METHOD_BITS;
    slot->place = place;
    slot->check = key ^ place;
    return place;
}

static size_t unwind_methods(uint64_t *places, size_t limit)
{
    JavaFrame frames[MOST_FRAMES];
    int32_t count = 0;
    CALL(tools, GET_STACK_TRACE, NULL, 0, (int32_t)limit, frames, &count);
    for (int32_t i = 0; i < count; i++)
        places[i] = place_of(frames[i]);
    return count;
}

static void on_object(void *tools_again, void *jni, void *thread, void *object, void *class,
                      int64_t size)
{
    (void)tools_again, (void)jni, (void)thread, (void)object, (void)class;
    if (!recorder_enter())
        return;
    recorder_book_object(size, unwind_methods);
    recorder_leave();
}

static bool is_compiler_or_collector(void)
{
    static const char *const STARTS[] = {"C1 Compiler", "C2 Compiler", "JVMCI",     "GC Thread",
                                         "G1 ",         "VM ",         "Service T", "Sweeper"};
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    for (size_t i = 0; i < sizeof STARTS / sizeof *STARTS; i++) {
        if (strncmp(name, STARTS[i], strlen(STARTS[i])) == 0)
            return true;
    }
    return false;
}

static uint64_t calling_module(void)
{
    uint64_t place = 0;
    unwind(&place, 1);
    return place >> ALLOC_ADDRESS_BITS;
}

// It takes small blocks to tell of each object, and what its helpers take depends on the moment at
// which they run. The rest is on the program's behalf, as a direct buffer is.
static bool is_jvms_own(size_t size)
{
    return calling_module() == jvm_module &&
           (size <= LARGEST_OWN_BYTES || is_compiler_or_collector());
}

// A JVM older than 11 cannot tell of objects, and runs on all the same.
// NOLINTNEXTLINE(readability-identifier-naming)
EXPORTED int Agent_OnLoad(Interface *jvm);

int Agent_OnLoad(Interface *jvm)
{
    const uint64_t capabilities[2] = {1ULL << CAN_GET_LINES | 1ULL << CAN_SAMPLE_OBJECTS};
    void *callbacks[] = {[OBJECT_EVENT - FIRST_EVENT] = on_object};
    if (recorder.program && recorder.table && CALL(jvm, GET_ENV, &tools, VERSION_11) == 0 &&
        CALL(tools, ADD_CAPABILITIES, capabilities) == 0 &&
        CALL(tools, SET_EVENT_CALLBACKS, callbacks, sizeof callbacks) == 0 &&
        CALL(tools, SET_HEAP_SAMPLING_INTERVAL, 0) == 0 &&
        CALL(tools, SET_EVENT_NOTIFICATION_MODE, ENABLE, OBJECT_EVENT, NULL) == 0) {
        recorder.program->tells_of_objects = true;
        jvm_module = calling_module();
        recorder.ignores = is_jvms_own;
    }
    return 0;
}
