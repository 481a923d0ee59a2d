#include "format/perf_data.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    profile_free(perf_data_read(data, size, NULL, NULL));
    return 0;
}
