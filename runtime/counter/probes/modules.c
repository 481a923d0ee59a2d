#include "probes/modules.h"

#include <fnmatch.h>
#include <sys/mman.h>

#include "base/output.h"
#include "core/cache.h"
#include "core/memory.h"

enum { MAX_MODULES = 1 << 16, MAX_SKIPS = 256, NAME_BYTES = 8 << 20 };

// Version 1, with a table of 32-bit offsets from the header: what every linker writes.
static const uint8_t FRAME_HEADER_FORM[] = {1, 0x1b, 0x03, 0x3b};

typedef struct {
    uint8_t form[4];
    int32_t frames;
    uint32_t count;
    struct {
        int32_t function, description;
    } table[];
} FrameHeader;

typedef struct {
    RecordModule record;
    const char *path;
    uint64_t frame_header; // its address, not yet checked
    bool mapped;
} Module;

static Module modules[MAX_MODULES]; // by number
static size_t module_count = 1, written_count, committed_count;
static const char *skipped_globs[MAX_SKIPS], *skipped_paths[MAX_SKIPS];
static size_t glob_count, path_count;
static uint32_t latest;
static CodeRange latest_function;

static const char *keep(const char *text)
{
    static char names[NAME_BYTES];
    static size_t used;
    size_t size = strlen(text) + 1;
    if (size > sizeof names - used)
        refuse("it loads too many libraries");
    used += size;
    return memcpy(names + used - size, text, size);
}

static bool is_skipped(const char *path)
{
    for (size_t i = 0; i < path_count; i++)
        if (strcmp(skipped_paths[i], path) == 0)
            return true;
    return false;
}

static void match_globs(void *argument)
{
    Module *module = argument;
    const char *name = text_file_name(module->path);
    for (size_t i = 0; i < glob_count; i++)
        if (fnmatch(skipped_globs[i], module->path, 0) == 0 ||
            fnmatch(skipped_globs[i], name, 0) == 0)
            module->record.skipped = true;
}

void modules_map(uint64_t start, uint64_t end, int descriptor, uint64_t file_offset,
                 uint64_t frame_header)
{
    Text path;
    if (!text_set_descriptor_path(&path, descriptor))
        return;
    for (Module *old = modules + 1; old < modules + module_count; old++) {
        if (!old->mapped && old->record.start == start && old->record.end == end &&
            old->record.file_offset == file_offset && old->frame_header == frame_header &&
            strcmp(old->path, path.bytes) == 0) {
            old->mapped = true;
            return;
        }
    }
    if (module_count == MAX_MODULES)
        refuse("it loads too many libraries");
    Module *module = &modules[module_count];
    *module = (Module){{start, end, file_offset, module_count, is_skipped(path.bytes)},
                       keep(path.bytes),
                       frame_header,
                       true};
    module_count++;
    if (glob_count)
        host_call_library(match_globs, module);
}

void modules_unmap(uint64_t start, uint64_t end)
{
    for (Module *module = modules + 1; module < modules + module_count; module++)
        if (module->record.start >= start && module->record.end <= end)
            module->mapped = false;
    latest = 0;
    latest_function = (CodeRange){0};
}

static bool holds(const Module *module, uint64_t address)
{
    return module->mapped && address >= module->record.start && address < module->record.end;
}

uint32_t modules_number_at(uint64_t address)
{
    const Region *region = memory_find(address);
    if (!region || !(region->traits & REGION_FILE))
        return 0;
    if (!holds(&modules[latest], address))
        for (latest = module_count - 1; latest && !holds(&modules[latest], address);)
            latest--;
    return latest;
}

// V8 maps part of its executable a second time, without the table.
static const FrameHeader *frame_header_for(uint64_t address)
{
    uint64_t location = modules[modules_number_at(address)].frame_header;
    const Region *region = location ? memory_find(location) : NULL;
    const FrameHeader *header = (const FrameHeader *)location;
    if (!region || !(region->traits & REGION_FILE) || !(region->protection & PROT_READ) ||
        location + sizeof *header > region->end ||
        load_int32(header->form) != load_int32(FRAME_HEADER_FORM) ||
        (uint64_t)&header->table[header->count] > region->end)
        return NULL;
    return header;
}

CodeRange modules_function_around(uint64_t address)
{
    if (address >= latest_function.start && address < latest_function.end)
        return latest_function;
    const FrameHeader *header = frame_header_for(address);
    if (!header)
        return (CodeRange){0};
    uint64_t base = (uint64_t)header;
    size_t low = 0, high = header->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (base + header->table[middle].function <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return (CodeRange){0};
    return latest_function = (CodeRange){base + header->table[low - 1].function,
                                         low < header->count ? base + header->table[low].function
                                                             : modules[latest].record.end};
}

// Code that the table leaves out, such as V8's builtins, still has int3s between its functions.
static bool follows_padding(uint64_t address)
{
    uint8_t before[PADDING_BYTES];
    return address % sizeof address == 0 && modules_number_at(address) &&
           memory_read(before, address - sizeof before, sizeof before) &&
           pattern_is_padding(address, before);
}

bool modules_starts_function(uint64_t address)
{
    if (follows_padding(address))
        return true;
    CodeRange range = modules_function_around(address);
    if (range.end)
        return range.start == address;
    const Block *block = cache_find(address);
    return block && block->entries[ENTRY_CALL];
}

bool modules_same_function(uint64_t address, uint64_t other)
{
    CodeRange range = modules_function_around(address);
    return other == range.start ||
           (other > range.start && other < range.end && !follows_padding(other));
}

void modules_skip_glob(const char *pattern)
{
    if (glob_count == MAX_SKIPS)
        refuse("too many objects are to be skipped");
    skipped_globs[glob_count++] = pattern;
}

void modules_skip_path(const char *path)
{
    if (is_skipped(path))
        return;
    if (path_count == MAX_SKIPS)
        refuse("too many objects are to be skipped");
    skipped_paths[path_count++] = keep(path);
    for (size_t number = 1; number < module_count; number++) {
        if (strcmp(modules[number].path, path) != 0)
            continue;
        modules[number].record.skipped = true;
        written_count = MINIMUM(written_count, number);
        committed_count = MINIMUM(committed_count, number);
    }
}

void modules_write(void)
{
    for (; written_count < module_count; written_count++) {
        const Module *module = &modules[written_count];
        output_write_with_text(RECORD_MODULE, &module->record, sizeof module->record, module->path);
    }
}

void modules_commit(void)
{
    committed_count = written_count;
}

void modules_discard(void)
{
    written_count = committed_count;
}

void modules_begin_record(void)
{
    written_count = committed_count = 1;
}
