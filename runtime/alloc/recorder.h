// The recorder's state in one process, and the books that it keeps.
#pragma once

#include "stacks.h"
#include "table.h"

#include <pthread.h>
#include <stddef.h>

#define EXPORTED __attribute__((visibility("default")))

// The allocator that the program would have used.
typedef struct {
    void *(*malloc)(size_t size);
    void *(*calloc)(size_t count, size_t size);
    void *(*realloc)(void *block, size_t size);
    int (*posix_memalign)(void **block, size_t alignment, size_t size);
    void (*free)(void *block);
    size_t (*usable_size)(void *block);
} Allocator;

typedef struct {
    bool started;
    bool replaces_new; // the program has an operator new of its own
    Allocator next;
    AllocTable *table;     // NULL if this process is not recorded
    AllocProgram *program; // NULL if the table has no room
    // Holds each thread's "inside the recorder" flag. A thread-local variable would make the C
    // library allocate more for every thread, where the first few keys cost nothing.
    pthread_key_t inside;
    bool (*ignores)(size_t size); // or NULL
} Recorder;

extern Recorder recorder;

// Other libraries' constructors allocate before the recorder's own has run.
void recorder_start(void);

// False if the calling thread must pass its request on unrecorded. Otherwise leave afterwards.
static inline bool recorder_enter(void)
{
    if (__builtin_expect(!recorder.started, 0))
        recorder_start();
    if (!recorder.table || pthread_getspecific(recorder.inside))
        return false;
    pthread_setspecific(recorder.inside, &recorder);
    return true;
}

static inline void recorder_leave(void)
{
    pthread_setspecific(recorder.inside, NULL);
}

// Where an allocation was booked.
typedef struct {
    uint32_t window; // 0 if none was open
    uint32_t node;   // 0 without stacks
} Booking;

Booking recorder_book(size_t size);
// One that a collector will free, unseen.
void recorder_book_object(size_t size, Unwind *walk);
void recorder_release(Booking booking, size_t size);

// The entry for the program in that file, or NULL.
AllocProgram *recorder_find_program(const char *path);
// Whether `code` is part of the allocator that the recorder passes requests to.
bool recorder_is_in_allocator(void *code);
