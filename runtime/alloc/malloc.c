// Stands in for the malloc family. Each block is a little longer than asked for, and its last bytes
// say how it was booked, so that freeing it needs neither a table nor a lock.
#include "recorder.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct __attribute__((packed, may_alias)) {
    uint64_t size : 48;
    uint64_t window : 16;
    uint32_t node;
    uint32_t seal; // tells the recorder's blocks from those that it never saw
} Trailer;

static uint32_t seal_for(const void *block)
{
    return ((uintptr_t)block * 0x9e3779b97f4a7c15ULL) >> 32 | 1;
}

// A size that overflows stays one that the allocator refuses.
static size_t padded(size_t size)
{
    return size > SIZE_MAX - sizeof(Trailer) ? SIZE_MAX : size + sizeof(Trailer);
}

static Trailer *trailer_of(void *block)
{
    size_t usable = block ? recorder.next.usable_size(block) : 0;
    return usable >= sizeof(Trailer) ? (Trailer *)((char *)block + usable) - 1 : NULL;
}

static Trailer *sealed_trailer_of(void *block)
{
    Trailer *trailer = trailer_of(block);
    return trailer && trailer->seal == seal_for(block) ? trailer : NULL;
}

// Books a new block, if there is one, and leaves the recorder.
static void *finish(void *block, size_t size)
{
    Trailer *trailer = trailer_of(block);
    if (trailer) {
        Booking booking = recorder_book(size);
        *trailer = (Trailer){size, booking.window, booking.node, seal_for(block)};
    }
    recorder_leave();
    return block;
}

// Returns what the trailer held, or zeros.
static Trailer unseal(void *block)
{
    Trailer *trailer = sealed_trailer_of(block);
    if (!trailer)
        return (Trailer){0};
    Trailer sealed = *trailer;
    trailer->seal = 0;
    return sealed;
}

static void release(Trailer trailer)
{
    recorder_release((Booking){trailer.window, trailer.node}, trailer.size);
}

static void *allocate_unrecorded(size_t size, size_t alignment)
{
    if (alignment == 0)
        return recorder.next.malloc(size);
    void *block = NULL;
    int failure = recorder.next.posix_memalign(
        &block, alignment < sizeof(void *) ? sizeof(void *) : alignment, size);
    if (failure)
        errno = failure;
    return block;
}

// An `alignment` of 0 is malloc's own. Sets errno when it fails.
static void *allocate(size_t size, size_t alignment)
{
    if (!recorder_enter())
        return allocate_unrecorded(size, alignment);
    return finish(allocate_unrecorded(padded(size), alignment), size);
}

// The C library's headers give these parameters reserved names.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

EXPORTED void *malloc(size_t size)
{
    return allocate(size, 0);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    size_t total = 0;
    if (!recorder_enter())
        return recorder.next.calloc(count, size);
    if (__builtin_mul_overflow(count, size, &total))
        total = SIZE_MAX;
    return finish(recorder.next.calloc(1, padded(total)), total);
}

EXPORTED void *realloc(void *block, size_t size)
{
    if (!recorder_enter())
        return recorder.next.realloc(block, size);
    Trailer old = unseal(block);
    bool frees = block && size == 0;
    void *moved = recorder.next.realloc(block, frees ? 0 : padded(size));
    if (moved || frees)
        release(old);
    else if (old.seal)
        *trailer_of(block) = old;
    if (!frees)
        return finish(moved, size);
    recorder_leave();
    return moved;
}

EXPORTED void free(void *block)
{
    if (!block)
        return;
    recorder_start();
    if (recorder.table)
        release(unseal(block));
    recorder.next.free(block);
}

// Exactly what was asked for, so that a program that uses the slack allocates alike in every run.
EXPORTED size_t malloc_usable_size(void *block)
{
    recorder_start();
    const Trailer *trailer = recorder.table ? sealed_trailer_of(block) : NULL;
    return trailer ? (size_t)trailer->size : recorder.next.usable_size(block);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment < sizeof(void *) || alignment & (alignment - 1))
        return EINVAL;
    void *block = allocate(size, alignment);
    if (block)
        *result = block;
    return block ? 0 : ENOMEM;
}

// As in glibc, an alignment that is no power of two is rounded up to one.
EXPORTED void *memalign(size_t alignment, size_t size)
{
    size_t power = 1;
    while (power < alignment && power <= SIZE_MAX / 2)
        power *= 2;
    return allocate(size, power);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) __attribute__((alias("memalign")));

EXPORTED void *valloc(size_t size)
{
    return allocate(size, getpagesize());
}

EXPORTED void *pvalloc(size_t size)
{
    size_t page = getpagesize();
    return allocate(size > SIZE_MAX - page ? SIZE_MAX : (size + page - 1) & -page, page);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
