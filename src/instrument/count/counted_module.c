#include "instrument/count/counted_module.h"

#include <string.h>

Module *counted_module_open(ModuleSet *set, const char *path)
{
    static const char *const C_LIBRARY[] = {"libc.so.", "libm.so.", "ld-linux"};
    Module *module = module_set_open(set, path, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(C_LIBRARY); i++) {
        if (g_str_has_prefix(basename(path), C_LIBRARY[i]))
            module_skip_details(module);
    }
    return module;
}
