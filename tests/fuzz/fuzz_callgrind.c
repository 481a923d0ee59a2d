#include "format/callgrind.h"
#include "profile_exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    callgrind_recognise(data, size);
    profile_exercise_take(callgrind_read(data, size, NULL, NULL));
    return 0;
}
