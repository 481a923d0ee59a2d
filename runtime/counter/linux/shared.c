#include "linux/shared.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/directory.h"

Shared *shared;

bool shared_has_bit(const uint8_t *set, size_t size, uint64_t key)
{
    return __atomic_load_n(&set[key / 8 % size], __ATOMIC_RELAXED) >> key % 8 & 1;
}

// A write to a file's page costs far more than a read.
bool shared_set_bit(uint8_t *set, size_t size, uint64_t key)
{
    bool was_set = shared_has_bit(set, size, key);
    if (!was_set)
        __atomic_or_fetch(&set[key / 8 % size], 1 << key % 8, __ATOMIC_RELAXED);
    return was_set;
}

long shared_map(bool creates)
{
    long descriptor = directory_open(SHARED_NAME, O_RDWR | O_APPEND | (creates ? O_CREAT : 0));
    if (descriptor < 0)
        return descriptor;
    // Appending harms nobody who is there already, and fails now if the disk is full.
    long result = creates ? KERNEL(write, descriptor, &(Shared){0}, sizeof(Shared)) : 0;
    if (result >= 0)
        result = KERNEL(mmap, 0, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (creates)
        KERNEL(fchmod, descriptor, 0600); // whatever the umask
    KERNEL(close, descriptor);
    shared = (Shared *)result;
    return MINIMUM(result, 0);
}
