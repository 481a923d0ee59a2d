#include "format/perf_script.h"
#include "profile_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    perf_script_recognise(data, size);
    profile_exercise_take(perf_script_read(data, size, NULL, NULL));
    return 0;
}
