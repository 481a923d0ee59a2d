#include "traced.h"

int traced_put(void *queue, enum traced_flags flags, long size, const char *label)
{
    return queue && flags && size && label;
}

int traced_add(void *queue, enum traced_flags flags, long size)
{
    return queue && flags && size;
}
