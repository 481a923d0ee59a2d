#include "symbol/module.h"

#include "base/files.h"
#include "model/profile_analysis.h"
#include "symbol/demangle.h"
#include "symbol/dwarf_index.h"
#include "symbol/kernel_symbols.h"
#include "symbol/unwind_table.h"

#include <inttypes.h>
#include <string.h>

struct ModuleSet {
    bool has_recent_python;
    char *root;
    Diagnostics *diagnostics;
    GHashTable *modules; // by build id and path
    GStringChunk *strings;
    GArray *frames; // of the last chain
};

struct Module {
    ModuleSet *set;
    const char *path;
    BuildId build_id; // the one that was asked for
    bool is_opened;
    bool skips_details;
    bool knows_if_python, is_python;
    Elf *binary, *debug; // or NULL
    GElf_Phdr last_segment;
    SymbolTable *symbols;
    DwarfIndex *dwarf;
    UnwindTable *unwind;
    KernelSymbols *kernel;
    bool wants_kernel; // and has not tried to read it yet
};

// Binaries in these places were installed, and rebuilding them is not the user's business.
static const char *const SYSTEM_PREFIXES[] = {"/usr/",  "/lib/", "/lib32/", "/lib64/", "/bin/",
                                              "/sbin/", "/opt/", "/nix/",   "/snap/",  "["};
static const char *const PACKAGE_DIRECTORIES[] = {
    "/node_modules/", "-packages/", "/lib/python", "/.pyenv/", "/.nvm/", "/.rustup/",
    "/.cargo/",       "/.sdkman/",  "/.local/",    "conda/",   "conda3/"};

static void module_free(void *data)
{
    Module *module = data;
    kernel_symbols_free(module->kernel);
    unwind_table_free(module->unwind);
    dwarf_index_free(module->dwarf);
    symbol_table_free(module->symbols);
    elf_end(module->debug);
    elf_end(module->binary);
    g_free(module);
}

ModuleSet *module_set_new(const char *root, Diagnostics *diagnostics)
{
    ModuleSet *set = g_new(ModuleSet, 1);
    *set = (ModuleSet){
        .root = g_strdup(root),
        .diagnostics = diagnostics,
        .modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, module_free),
        .strings = g_string_chunk_new(1 << 16),
        .frames = g_array_new(false, true, sizeof(SourceFrame)),
    };
    return set;
}

void module_set_free(ModuleSet *set)
{
    if (!set)
        return;
    g_hash_table_unref(set->modules);
    g_string_chunk_free(set->strings);
    g_array_unref(set->frames);
    g_free(set->root);
    g_free(set);
}

static Module *intern_module(ModuleSet *set, const char *version, const char *path)
{
    g_autofree char *key = g_strconcat(version, " ", path, NULL);
    Module *module = g_hash_table_lookup(set->modules, key);
    if (!module) {
        module = g_new(Module, 1);
        *module = (Module){.set = set, .path = g_string_chunk_insert_const(set->strings, path)};
        g_hash_table_insert(set->modules, g_steal_pointer(&key), module);
    }
    return module;
}

Module *module_set_open(ModuleSet *set, const char *path, const BuildId *build_id)
{
    BuildId id = build_id ? *build_id : (BuildId){0};
    g_autofree char *version = build_id_text(&id);
    Module *module = intern_module(set, version, path);
    module->build_id = id;
    if (!module->is_opened && g_str_equal(path, KERNEL_MODULE))
        module->is_opened = module->wants_kernel = true;
    return module;
}

Module *module_set_open_unnamed(ModuleSet *set, const char *path)
{
    Module *module = intern_module(set, "unnamed", path);
    module->is_opened = true;
    return module;
}

const char *module_path(const Module *module)
{
    return module->path;
}

// NULL if it is elsewhere.
static const char *path_under_root(const Module *module)
{
    return module->set->root ? path_below(module->set->root, module->path) : NULL;
}

// The same on both sides of a comparison, so that they share a diagnostic.
static const char *shown_path(const Module *module)
{
    return path_under_root(module) ?: module->path;
}

static bool is_users_own(const Module *module)
{
    for (size_t i = 0; !path_under_root(module) && i < G_N_ELEMENTS(SYSTEM_PREFIXES); i++) {
        if (g_str_has_prefix(module->path, SYSTEM_PREFIXES[i]))
            return false;
    }
    g_autofree char *path = g_strconcat("/", shown_path(module), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PACKAGE_DIRECTORIES); i++) {
        if (strstr(path, PACKAGE_DIRECTORIES[i]))
            return false;
    }
    return true;
}

void module_skip_details(Module *module)
{
    module->skips_details = !is_users_own(module);
    module->wants_kernel = false;
}

static Elf *open_same_build(const Module *module)
{
    bool is_vdso = g_str_equal(module->path, "[vdso]");
    g_autoptr(Elf) elf = is_vdso ? elf_file_open_vdso() : elf_file_open(module->path);
    BuildId found = elf ? elf_file_build_id(elf) : (BuildId){0};
    if (!module->build_id.size || build_id_equal(&found, &module->build_id))
        return g_steal_pointer(&elf);

    Elf *copy = elf_file_open_cached(&module->build_id);
    if (!copy && module->path[0] == '/')
        diagnostics_warn(module->set->diagnostics, elf ? "build-id-mismatch" : "missing-binary",
                         NULL, "put the build that ran back in its place",
                         elf ? "a binary, such as %s, is not the build that ran, so its functions "
                               "have no names"
                             : "a binary, such as %s, cannot be read, so its functions have no "
                               "names",
                         shown_path(module));
    return copy;
}

static bool open_files(Module *module)
{
    if (!module->is_opened) {
        module->is_opened = true;
        module->binary = open_same_build(module);
        if (module->binary && !elf_file_has_dwarf(module->binary))
            module->debug = elf_file_open_debug(module->binary, module->path);
    }
    return module->binary != NULL;
}

// The function that opens a perf map came with the trampolines that it names.
static void check_python(Module *module)
{
    if (!module_is_python(module))
        return;
    if (elf_file_exports(module->binary, "PyUnstable_PerfMapState_Init"))
        module->set->has_recent_python = true;
    else
        diagnostics_warn(module->set->diagnostics, "old-python", NULL, "use Python 3.12 or later",
                         "Python before 3.12 cannot tell which of your functions is running, so "
                         "the profile names only the interpreter's own");
}

static bool load_names(Module *module)
{
    if (module->symbols || !open_files(module))
        return module->symbols != NULL;
    ModuleSet *set = module->set;
    module->symbols = symbol_table_new(module->binary, module->debug, set->strings);
    check_python(module);
    if (!module->skips_details)
        module->dwarf = dwarf_index_new(module->debug ? module->debug : module->binary,
                                        module->symbols, set->strings);
    // A library outside the project may have been installed anywhere.
    bool is_outside_library =
        set->root && !path_under_root(module) && strstr(basename(module->path), ".so");
    if (module->dwarf || is_outside_library || !is_users_own(module))
        return true;
    if (symbol_table_is_complete(module->symbols))
        diagnostics_warn(set->diagnostics, "no-debug-info", shown_path(module),
                         "rebuild it with -g", "source lines and inlined functions are missing");
    else
        diagnostics_warn(set->diagnostics, "no-debug-info", shown_path(module),
                         "rebuild it with -g and do not strip it",
                         "function names and source lines are missing");
    return true;
}

uint64_t module_address_of_offset(Module *module, uint64_t file_offset)
{
    GElf_Phdr *segment = &module->last_segment;
    for (int i = 0;
         segment->p_type != PT_LOAD || file_offset - segment->p_offset >= segment->p_filesz; i++) {
        if (!open_files(module) || !gelf_getphdr(module->binary, i, segment))
            return file_offset;
    }
    return file_offset - segment->p_offset + segment->p_vaddr;
}

uint64_t module_end_address(Module *module)
{
    uint64_t end = 0;
    GElf_Phdr segment;
    for (int i = 0; open_files(module) && gelf_getphdr(module->binary, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            end = MAX(end, segment.p_vaddr + segment.p_memsz);
    }
    return end ? end : UINT64_MAX;
}

const void *module_code(Module *module, uint64_t elf_address, size_t *size)
{
    size_t file_size = 0;
    const char *file = open_files(module) ? elf_rawfile(module->binary, &file_size) : NULL;
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(module->binary, i, &segment); i++) {
        uint64_t into = elf_address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && into < segment.p_filesz && segment.p_offset <= file_size &&
            segment.p_filesz <= file_size - segment.p_offset) {
            *size = segment.p_filesz - into;
            return file + segment.p_offset + into;
        }
    }
    return NULL;
}

static const char *name_in_kernel(Module *module, uint64_t address, AddressRange *same)
{
    if (module->wants_kernel)
        module->kernel = kernel_symbols_read(&module->build_id);
    module->wants_kernel = false;
    if (!module->kernel)
        return NULL;
    address_range_narrow(same, address, address + 1);
    g_autofree char *name = demangle(kernel_symbols_find(module->kernel, address) ?: KERNEL_MODULE);
    return g_string_chunk_insert_const(module->set->strings, name);
}

static const char *name_without_dwarf(Module *module, uint64_t address, AddressRange *same)
{
    uint64_t start = 0;
    if (module->symbols) {
        const char *symbol = symbol_table_name(module->symbols, address, same);
        if (symbol)
            return symbol;
        start = symbol_table_function_start(module->symbols, address, same);
    }
    g_autofree char *name =
        start ? g_strdup_printf("%s+0x%" PRIx64, path_file_name(module->path), start)
              : unnamed_function_name(module->path);
    return g_string_chunk_insert_const(module->set->strings, name);
}

SourceChain module_resolve(Module *module, uint64_t elf_address)
{
    GArray *frames = g_array_set_size(module->set->frames, 0);
    AddressRange same = {0, UINT64_MAX};
    if (load_names(module) && module->dwarf)
        dwarf_index_resolve(module->dwarf, elf_address, frames, &same);
    else
        g_array_set_size(frames, 1);

    SourceFrame *outermost = (SourceFrame *)frames->data;
    if (!outermost->function)
        outermost->function = name_in_kernel(module, elf_address, &same)
                                  ?: name_without_dwarf(module, elf_address, &same);
    return (SourceChain){outermost, frames->len, same.start, same.end};
}

bool module_is_python(Module *module)
{
    if (!module->knows_if_python)
        module->is_python =
            open_files(module) && elf_file_exports(module->binary, PYTHON_INTERPRETER);
    module->knows_if_python = true;
    return module->is_python;
}

bool module_set_has_recent_python(const ModuleSet *set)
{
    return set->has_recent_python;
}

UnwindTable *module_unwind_table(Module *module)
{
    if (!module->unwind && open_files(module))
        module->unwind = unwind_table_new(module->binary, module->debug);
    return module->unwind;
}
