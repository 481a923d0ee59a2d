#include "trace/callers.h"

#include "symbol/module.h"

#include <string.h>

typedef struct {
    uint64_t site; // first, as the key
    Caller caller;
} Known;

struct Callers {
    const Control *control;
    char *root; // with a slash at its end
    ModuleSet *modules;
    GHashTable *known; // of Known
};

Callers *callers_new(const CallRecording *recording)
{
    const char *root = recording->tracer->root;
    Callers *callers = g_new(Callers, 1);
    *callers = (Callers){recording->control, g_build_filename(root ?: ".", "/", NULL),
                         module_set_new(root, NULL),
                         g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return callers;
}

void callers_free(Callers *callers)
{
    if (!callers)
        return;
    g_free(callers->root);
    module_set_free(callers->modules);
    g_hash_table_unref(callers->known);
    g_free(callers);
}

// A wrapper that was inlined from a system header, as fortified calls are, is not who called.
static Caller resolve(Callers *callers, const char *path, uint64_t return_address)
{
    Module *module = module_set_open(callers->modules, path, NULL);
    module_skip_details(module);
    SourceChain chain = module_resolve(module, return_address - 1);
    const SourceFrame *frame = &chain.frames[chain.count - 1];
    while (frame > chain.frames && frame->file && g_str_has_prefix(frame->file, "/usr/include/"))
        frame--;
    bool is_inside = frame->file && g_str_has_prefix(frame->file, callers->root);
    return (Caller){frame->function, is_inside ? frame->file + strlen(callers->root) : frame->file,
                    frame->line};
}

const Caller *callers_find(Callers *callers, uint64_t site)
{
    Known *known = g_hash_table_lookup(callers->known, &site);
    if (known)
        return &known->caller;
    size_t offset = site >> CALLS_SITE_ADDRESS_BITS;
    g_autofree char *path = g_strndup(callers->control->paths + offset, CALLS_PATH_BYTES - offset);
    if (*path != '/')
        return NULL;
    uint64_t address = site & ((UINT64_C(1) << CALLS_SITE_ADDRESS_BITS) - 1);
    known = g_memdup2(&(Known){site, resolve(callers, path, address)}, sizeof *known);
    g_hash_table_add(callers->known, known);
    return &known->caller;
}
