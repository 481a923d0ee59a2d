#include "linux/shared.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "linux/options.h"

Shared *shared;

long shared_map(bool creates)
{
    Text path;
    text_set(&path, options.output);
    text_append(&path, "/" SHARED_NAME);
    long descriptor = KERNEL(open, path.bytes, O_RDWR | O_APPEND | (creates ? O_CREAT : 0), 0600);
    if (descriptor < 0)
        return descriptor;
    // Appending harms nobody who is there already, and fails now if the disk is full.
    long result = creates ? KERNEL(write, descriptor, &(Shared){0}, sizeof(Shared)) : 0;
    if (result >= 0)
        result = KERNEL(mmap, 0, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    KERNEL(close, descriptor);
    shared = (Shared *)result;
    return MINIMUM(result, 0);
}
