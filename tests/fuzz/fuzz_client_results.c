#include "measure/suite/client_results.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GArray) timings = client_timings_new();
    client_results_parse((const char *)data, size, timings, NULL);
    return 0;
}
