#include "base/companion.h"

#include "base/error.h"

char *companion_path(const char *build_path, GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    if (!program)
        return NULL;
    g_autofree char *home = g_path_get_dirname(program);
    g_autofree char *name = g_path_get_basename(build_path);
    g_autofree char *installed = g_build_filename(TARE_COMPANION_DIR, name, NULL);
    g_autofree char *beside_unit_test = g_build_filename("../..", build_path, NULL);

    const char *places[] = {build_path, installed, beside_unit_test};
    for (size_t i = 0; i < (g_test_initialized() ? 3 : 2); i++) {
        g_autofree char *path = g_canonicalize_filename(places[i], home);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    fail(error, TARE_ERROR_UNSUPPORTED,
         "%s is not installed beside %s; build or install tare again", name, program);
    return NULL;
}
