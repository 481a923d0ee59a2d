#include "recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <unistd.h>

Recorder recorder;

// What this process holds of one window's allocations: the window's number above the bytes, so
// that one atomic operation changes both.
static _Alignas(64) _Atomic uint64_t held;
enum { BYTE_BITS = 48 };
static const uint64_t BYTE_MASK = (1ULL << BYTE_BITS) - 1;

static const struct link_map *object_of(void *code)
{
    struct dl_find_object found;
    return _dl_find_object(code, &found) == 0 ? found.dlfo_link_map : NULL;
}

bool recorder_is_in_allocator(void *code)
{
    return object_of(code) == object_of(recorder.next.malloc);
}

// Whether some other object's definition of one of the recorder's functions takes precedence.
static bool is_overridden(const char *symbol)
{
    void *definition = dlsym(RTLD_DEFAULT, symbol);
    if (object_of(definition) == object_of(recorder_start))
        return false;
    // An executable that only takes the function's address has an undefined symbol with a value.
    Dl_info info;
    const ElfW(Sym) *entry = NULL;
    return dladdr1(definition, &info, (void **)&entry, RTLD_DL_SYMENT) && entry &&
           entry->st_shndx != SHN_UNDEF;
}

AllocProgram *recorder_find_program(const char *path)
{
    AllocTable *table = recorder.table;
    if (!table || !path)
        return NULL;
    const char *name = basename(path);
    for (uint32_t i = 0; i < table->program_count && i < ALLOC_MAX_PROGRAMS; i++) {
        AllocProgram *program = &table->programs[i];
        if (program->ready && strncmp(program->name, name, sizeof program->name - 1) == 0)
            return program;
    }
    uint32_t index = table->program_count++;
    if (index >= ALLOC_MAX_PROGRAMS)
        return NULL;
    AllocProgram *program = &table->programs[index];
    memcpy(program->name, name, strnlen(name, sizeof program->name - 1));
    program->ready = true;
    return program;
}

static AllocTable *map_table(void)
{
    const char *path = getenv(ALLOC_TABLE_VARIABLE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    struct stat status;
    void *table = MAP_FAILED;
    if (fstat(fd, &status) == 0 && status.st_size == sizeof(AllocTable))
        table = mmap(NULL, sizeof(AllocTable), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (table == MAP_FAILED)
        return NULL;
    madvise(table, sizeof(AllocTable), MADV_RANDOM);
    return table;
}

static void attach(void)
{
    recorder.table = map_table();
    recorder.program = recorder_find_program((const char *)getauxval(AT_EXECFN));
    // Without the allocator's own word on a block's size, there is nowhere to note what it holds.
    bool opaque = !recorder_is_in_allocator(recorder.next.usable_size) || is_overridden("malloc");
    recorder.replaces_new = is_overridden("_Znwm");
    if (recorder.program) {
        recorder.program->attached++;
        recorder.program->own_malloc |= opaque;
        recorder.program->own_new |= recorder.replaces_new;
    }
    if (opaque)
        recorder.table = NULL;
}

__attribute__((constructor)) void recorder_start(void)
{
    if (recorder.started)
        return;
    recorder.started = true;
    int saved_errno = errno;
    // dlsym() allocates only when it fails, and the C library has all of these.
    recorder.next = (Allocator){
        .malloc = dlsym(RTLD_NEXT, "malloc"),
        .calloc = dlsym(RTLD_NEXT, "calloc"),
        .realloc = dlsym(RTLD_NEXT, "realloc"),
        .posix_memalign = dlsym(RTLD_NEXT, "posix_memalign"),
        .free = dlsym(RTLD_NEXT, "free"),
        .usable_size = dlsym(RTLD_NEXT, "malloc_usable_size"),
    };
    if (pthread_key_create(&recorder.inside, NULL) == 0) {
        pthread_atfork(NULL, NULL, stacks_start_over);
        attach();
    }
    errno = saved_errno;
}

// Returns how much is held now.
static uint64_t hold(uint64_t window, size_t size)
{
    uint64_t before = held;
    uint64_t after = 0;
    do {
        if (before >> BYTE_BITS > window)
            return 0;
        after = (before >> BYTE_BITS == window ? before : window << BYTE_BITS) + size;
    } while (!atomic_compare_exchange_weak(&held, &before, after));
    return after & BYTE_MASK;
}

// Returns the number of the open window, or 0.
static uint32_t add_to_window(size_t size)
{
    uint32_t state = recorder.table->state;
    if (state % 2 == 0)
        return 0;
    recorder.table->windows[state / 2].allocations++;
    recorder.table->windows[state / 2].bytes += size;
    return state / 2;
}

void recorder_book_object(size_t size, Unwind *walk)
{
    uint32_t window = add_to_window(size);
    if (!recorder.table->windows[window].has_objects)
        recorder.table->windows[window].has_objects = true;
    if (window && recorder.table->records_stacks)
        stacks_count(window, size, walk);
}

Booking recorder_book(size_t size)
{
    AllocTable *table = recorder.table;
    bool is_ignored = recorder.ignores && recorder.ignores(size);
    Booking booking = {.window = is_ignored ? 0 : add_to_window(size)};
    if (!booking.window)
        return booking;
    AllocWindow *window = &table->windows[booking.window];
    if (!__libc_single_threaded && !window->threaded)
        window->threaded = true;

    uint64_t now = hold(booking.window, size);
    uint64_t peak = window->peak;
    while (now > peak && !atomic_compare_exchange_weak(&window->peak, &peak, now))
        continue;
    if (table->records_stacks)
        booking.node = stacks_book(booking.window, size, now);
    return booking;
}

void recorder_release(Booking booking, size_t size)
{
    uint64_t before = held;
    do {
        if (booking.window == 0 || before >> BYTE_BITS != booking.window)
            return;
    } while (!atomic_compare_exchange_weak(&held, &before, before - size));
    if (booking.node)
        stacks_release(booking.node, size);
}

EXPORTED AllocControl tare_alloc_control;

uint32_t tare_alloc_control(AllocRequest request)
{
    recorder_start();
    return recorder.table ? alloc_table_control(recorder.table, request) : 0;
}
