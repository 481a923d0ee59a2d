#include "linux/entropy.h"

#include <sys/random.h>

#include "base/output.h"
#include "base/world.h"
#include "core/memory.h"
#include "linux/chacha.h"

// The kernel's limit on one read.
#define MOST_BYTES (2 * GIBIBYTE - PAGE_BYTES)

static uint32_t key[CHACHA_KEY_WORDS], block[CHACHA_BLOCK_WORDS];
static uint64_t stream, position, children;

_Static_assert(sizeof key == RECORD_SECRET_BYTES, "the secret is the key");

bool entropy_read_secret(int descriptor)
{
    return KERNEL(pread64, descriptor, key, sizeof key, 0) == sizeof key;
}

long entropy_pass_secret(void)
{
    long descriptor = KERNEL(memfd_create, "secret", 0);
    if (descriptor >= 0)
        KERNEL(write, descriptor, key, sizeof key);
    return descriptor;
}

void entropy_start_stream(uint64_t number)
{
    stream = number;
    position = children = 0;
}

uint64_t entropy_new_stream(void)
{
    return world_mix(stream, children++);
}

void entropy_take(void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t offset = position % sizeof block, part = MINIMUM(size - done, sizeof block - offset);
        if (offset == 0)
            chacha_block(key, stream, position / sizeof block, block);
        memcpy((char *)to + done, (char *)block + offset, part);
        position += part;
        done += part;
    }
}

uint64_t entropy_next(void)
{
    uint64_t value;
    output_note_use(RECORD_USES_RANDOM);
    entropy_take(&value, sizeof value);
    return value;
}

static long give(uint64_t address, size_t size)
{
    char bytes[PAGE_BYTES];
    size = MINIMUM(size, MOST_BYTES);
    for (size_t done = 0, part; done < size; done += part) {
        part = MINIMUM(size - done, PAGE_BYTES - (address + done) % PAGE_BYTES);
        entropy_take(bytes, part);
        if (!memory_write(address + done, bytes, part))
            return done ? (long)done : -EFAULT;
    }
    return size;
}

long entropy_fill(uint64_t address, size_t size)
{
    if (size)
        output_note_use(RECORD_USES_RANDOM);
    return give(address, size);
}

// As it starts, glibc's malloc draws a word into a static variable, to mark freed memory with. That
// is in every program, and decides nothing.
static bool is_for_malloc(uint64_t address, size_t size, unsigned flags)
{
    static bool has_drawn;
    bool is =
        !has_drawn && size == sizeof(uint64_t) && flags == GRND_NONBLOCK && address < LAYOUT_ENGINE;
    has_drawn |= is;
    return is;
}

long entropy_get_random(Thread *thread UNUSED, Syscall *call)
{
    uint64_t address = call->argument[0], size = call->argument[1];
    unsigned flags = call->argument[2];
    if (flags & ~(GRND_NONBLOCK | GRND_RANDOM | GRND_INSECURE) ||
        (flags & GRND_RANDOM && flags & GRND_INSECURE))
        return -EINVAL;
    return is_for_malloc(address, size, flags) ? give(address, size) : entropy_fill(address, size);
}
