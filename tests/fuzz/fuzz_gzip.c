#include "format/gzip.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { LIMIT = 1 << 20 };
    bool cut_short = false;
    if (gzip_recognise(data, size))
        g_bytes_unref(gzip_expand(data, size, LIMIT, &cut_short, NULL));
    return 0;
}
