// The size of a file that the build made, and of its code. Nothing is run.
#include "instrument/instrument.h"
#include "symbol/sizes.h"

#include <sys/stat.h>

static char *path_of(const Trial *trial)
{
    return g_canonicalize_filename(trial->spec->size_path, trial->command->directory);
}

static bool run(G_GNUC_UNUSED Instrument *instrument, Trial *const *trials, size_t count,
                G_GNUC_UNUSED GError **error)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = path_of(trials[i]);
        if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
            trial_fail(trials[i], "%s is not a file; `size` takes one that `build` makes",
                       trials[i]->spec->size_path);
    }
    return true;
}

static bool observe(G_GNUC_UNUSED Instrument *instrument, Trial *trial,
                    G_GNUC_UNUSED const Window *window, Observation *observation,
                    G_GNUC_UNUSED GError **error)
{
    g_autofree char *path = path_of(trial);
    struct stat status = {0};
    stat(path, &status);
    g_autoptr(Profile) profile = sizes_read(path, status.st_size);
    size_t code = 0;
    observation->trust = TRUST_USUALLY;
    observation_add(observation, "file_bytes", (double)status.st_size, NULL);
    if (profile && profile_find_column(profile, "code_bytes", &code, NULL))
        observation_add(observation, "code_bytes", (double)profile_total(profile, code), NULL);
    if (trial->detail != DETAIL_TOTALS)
        observation->profile = g_steal_pointer(&profile);
    return true;
}

Instrument *size_new(G_GNUC_UNUSED const InstrumentOptions *options, G_GNUC_UNUSED GError **error)
{
    return g_memdup2(&(Instrument){MODE_SIZE, MARK_NOTHING, .run = run, .observe = observe},
                     sizeof(Instrument));
}
