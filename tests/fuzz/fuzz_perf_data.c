#include "format/perf_data.h"
#include "profile_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    profile_exercise_take(perf_data_read(data, size, NULL, NULL));
    return 0;
}
