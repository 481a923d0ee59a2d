#include "format/packed_profile.h"
#include "profile_exercise.h"

#include <zstd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The input is what is inside the compression, which mutations would otherwise never get past.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char magic[] = {'T', 'P', 'F', 1};
    size_t room = ZSTD_compressBound(size);
    g_autofree char *packed = g_malloc(sizeof magic + room);
    memcpy(packed, magic, sizeof magic);
    size_t packed_size = sizeof magic + ZSTD_compress(packed + sizeof magic, room, data, size, 1);
    profile_exercise_take(packed_profile_read(packed, packed_size, NULL));
    return 0;
}
