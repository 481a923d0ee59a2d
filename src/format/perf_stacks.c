#include "format/perf_stacks.h"

#include "model/id_index.h"
#include "symbol/jit_names.h"

#include <string.h>

typedef struct {
    Module *module;
    uint64_t address;
    SiteId caller;
    bool has_generated_code; // here or in a caller, so that its name depends on the sample
    // The last naming, which holds again if the caller's stack and the generated code are the same.
    StackId stack, caller_stack;
    const SourceFrame *generated;
} Site;

struct PerfStacks {
    Profile *profile;
    StackBuilder *builder;
    GArray *sites;
    IdIndex index;
    GArray *path; // of SiteId: what is left to name of one stack, innermost first
};

PerfStacks *perf_stacks_new(Profile *profile)
{
    PerfStacks *stacks = g_new0(PerfStacks, 1);
    stacks->profile = profile;
    stacks->builder = stack_builder_new(profile);
    stacks->sites = g_array_set_size(g_array_new(false, true, sizeof(Site)), SITE_NONE + 1);
    stacks->path = g_array_new(false, false, sizeof(SiteId));
    return stacks;
}

void perf_stacks_free(PerfStacks *stacks)
{
    if (!stacks)
        return;
    stack_builder_free(stacks->builder);
    g_array_unref(stacks->sites);
    id_index_clear(&stacks->index);
    g_array_unref(stacks->path);
    g_free(stacks);
}

static Site *site_at(const PerfStacks *stacks, SiteId id)
{
    return &g_array_index(stacks->sites, Site, id);
}

static bool site_matches(const void *sites, uint32_t id, const void *key)
{
    const Site *site = (const Site *)sites + id, *wanted = key;
    return site->address == wanted->address && site->caller == wanted->caller &&
           site->module == wanted->module;
}

SiteId perf_stacks_push(PerfStacks *stacks, SiteId caller, Module *module, uint64_t address)
{
    Site site = {module, address, caller};
    uint64_t hash = hash_combine(hash_combine(caller, address), (uintptr_t)module);
    SiteId id = id_index_intern(&stacks->index, hash, stacks->sites->len, site_matches,
                                stacks->sites->data, &site);
    if (id == stacks->sites->len) {
        site.has_generated_code = !module || site_at(stacks, caller)->has_generated_code;
        g_array_append_val(stacks->sites, site);
    }
    return id;
}

// Time in CPython's interpreter loop belongs to the Python function that it is running.
static bool interprets_its_caller(PerfStacks *stacks, const Site *site)
{
    const SourceFrame *caller = site_at(stacks, site->caller)->generated;
    if (!caller || !g_str_has_prefix(caller->function, PYTHON_FUNCTION_PREFIX))
        return false;
    FunctionId function = stack_builder_function(stacks->builder, site->module, site->address);
    return g_strcmp0(profile_function(stacks->profile, function)->name, PYTHON_INTERPRETER) == 0;
}

static StackId name_site(PerfStacks *stacks, const Site *site)
{
    if (!site->module)
        return stack_builder_push_generated(stacks->builder, site->caller_stack, site->generated);
    if (interprets_its_caller(stacks, site))
        return site->caller_stack;
    return stack_builder_push_address(stacks->builder, site->caller_stack, site->module,
                                      site->address);
}

StackId perf_stacks_name(PerfStacks *stacks, SiteId id, GeneratedCodeFinder *find, void *context)
{
    g_array_set_size(stacks->path, 0);
    for (const Site *site = site_at(stacks, id);
         id != SITE_NONE && (site->stack == STACK_EMPTY || site->has_generated_code);
         site = site_at(stacks, id = site->caller))
        g_array_append_val(stacks->path, id);

    StackId stack = site_at(stacks, id)->stack;
    for (size_t i = stacks->path->len; i-- > 0;) {
        Site *site = site_at(stacks, g_array_index(stacks->path, SiteId, i));
        const SourceFrame *generated = site->module ? NULL : find(site->address, context);
        if (site->stack == STACK_EMPTY || site->caller_stack != stack ||
            site->generated != generated) {
            site->caller_stack = stack;
            site->generated = generated;
            site->stack = name_site(stacks, site);
        }
        stack = site->stack;
    }
    return stack;
}
