// What the engines leave behind, which a measured program is free to damage.
#include "instrument/count/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void exercise(Engine engine, const char *name, const uint8_t *data, size_t size)
{
    g_autoptr(Spec) spec = spec_new();
    g_autoptr(Command) command = command_new((const char *[]){"true", NULL});
    g_autoptr(Trial) trial = trial_new(spec, command);
    trial->has_windows = size % 2;
    trial->is_service = size % 5 == 0;
    g_autoptr(Counts) counts = counts_new(trial, MODE_INSTRUCTIONS, engine, NULL);
    counts->source->jit_files = jit_files_existing();
    g_autofree char *path = g_build_filename(counts->source->directory, name, NULL);
    g_file_set_contents_full(path, (const char *)data, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    if (!(engine == ENGINE_NATIVE ? native_collect : callgrind_collect)(counts, NULL))
        return;
    for (size_t i = 0; i < counts->regions->len; i++)
        profile_free(counts_profile(counts, counts->regions->pdata[i], NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise(ENGINE_NATIVE, "1-1.record", data, size);
    exercise(ENGINE_CALLGRIND, "1-1", data, size);
    exercise(ENGINE_CALLGRIND, "1-1.log", data, size);
    return 0;
}
