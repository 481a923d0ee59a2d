#include "format/cpuprofile.h"
#include "profile_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cpuprofile_recognise(data, size);
    profile_exercise_take(cpuprofile_read(data, size, NULL, NULL));
    return 0;
}
