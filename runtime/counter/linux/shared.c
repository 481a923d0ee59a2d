#include "linux/shared.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "base/directory.h"

Shared *shared;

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
