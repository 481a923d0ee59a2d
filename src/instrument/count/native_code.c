#include "instrument/count/native_code.h"

#include "instrument/count/counted_module.h"
#include "symbol/hot_code.h"
#include "symbol/keyed_array.h"

typedef struct {
    Module *module;
    uint64_t bias; // a runtime address less this is an offset in its file
    bool is_skipped;
} Mapping;

// Runtime addresses that share their frames.
typedef struct {
    const Mapping *mapping;
    uint64_t start, end;
    CodePiece piece;
} Stretch;

typedef struct NativeNames {
    const CountSource *source;
    Profile *profile;
    StackBuilder *builder;
    HotCode *hot;
    GArray *mappings; // of Mapping, by the module's number less one
    pid_t pid;
    Stretch latest;
} NativeNames;

typedef struct {
    uint64_t address;
    size_t index;
} BlockPlace;

NativeCode *native_code_new(const CountSource *source, Profile *profile)
{
    NativeCode *code = g_new(NativeCode, 1);
    *code = (NativeCode){g_array_new(false, false, sizeof(CodeBlock)),
                         g_array_new(false, false, sizeof(CodePiece)),
                         g_array_new(false, false, sizeof(FrameId)), g_new(NativeNames, 1)};
    *code->names = (NativeNames){source, profile, stack_builder_new(profile), hot_code_new(),
                                 g_array_new(false, false, sizeof(Mapping))};
    return code;
}

void native_code_free(NativeCode *code)
{
    if (!code)
        return;
    stack_builder_free(code->names->builder);
    hot_code_free(code->names->hot);
    g_array_unref(code->names->mappings);
    g_free(code->names);
    g_array_unref(code->blocks);
    g_array_unref(code->pieces);
    g_array_unref(code->frames);
    g_free(code);
}

static void add_module(NativeNames *names, Cursor body)
{
    RecordModule module;
    const char *path = record_read(&body, &module, sizeof module) ? cursor_string(&body) : NULL;
    if (!path || module.number - 1 > names->mappings->len)
        return;
    g_array_set_size(names->mappings, MAX(names->mappings->len, module.number));
    g_array_index(names->mappings, Mapping, module.number - 1) =
        (Mapping){counted_module_open(names->source->modules, path),
                  module.start - module.file_offset, module.skipped};
}

// They may lie in any earlier part of the record.
void native_code_read_modules(NativeCode *code, RecordFile *record, const Part *part)
{
    NativeNames *names = code->names;
    const GArray *offsets = g_hash_table_lookup(names->source->module_offsets, part->path);
    names->pid = part->pid;
    g_array_set_size(names->mappings, 0);
    for (size_t i = 0; i < offsets->len && g_array_index(offsets, size_t, i) < part->end; i++) {
        record_file_seek(record, g_array_index(offsets, size_t, i));
        RecordChunkType type;
        Cursor body;
        if (record_file_next(record, &type, &body))
            add_module(names, body);
    }
}

void native_code_add_blocks(NativeCode *code, Cursor body)
{
    for (RecordBlock read; record_read(&body, &read, sizeof read) && read.instructions;) {
        uint64_t size = (uint64_t)read.instructions * (read.has_ticks ? 2 : 1);
        CodeBlock block = {read.start,          cursor_bytes(&body, (size + 7) & ~7ULL),
                           read.instructions,   read.event,
                           read.has_ticks != 0, read.system_call};
        if (!block.lengths || block.event >= RECORD_EVENTS)
            return;
        g_array_append_val(code->blocks, block);
    }
}

static const Mapping *mapping_of(const NativeNames *names, const CodeBlock *block)
{
    uint32_t index = block->start.module - 1;
    return index < names->mappings->len ? &g_array_index(names->mappings, Mapping, index) : NULL;
}

// By each address, as the first page of a mapping may belong to another segment too.
static uint64_t elf_address_of(const Mapping *mapping, uint64_t address)
{
    return module_address_of_offset(mapping->module, address - mapping->bias);
}

static Stretch stretch_at(NativeCode *code, const Mapping *mapping, uint64_t address)
{
    Stretch *latest = &code->names->latest;
    if (latest->mapping == mapping && address >= latest->start && address < latest->end)
        return *latest;
    uint64_t elf_address = elf_address_of(mapping, address);
    uint64_t length = module_resolve(mapping->module, elf_address).end - elf_address;
    size_t count = 0;
    const FrameId *frames =
        stack_builder_frames(code->names->builder, mapping->module, elf_address, &count);
    *latest = (Stretch){
        mapping, address, address + MIN(length, UINT64_MAX - address), {code->frames->len, count}};
    g_array_append_vals(code->frames, frames, count);
    return *latest;
}

static uint32_t ticks_of(const CodeBlock *block, uint32_t first, uint32_t count)
{
    uint32_t ticks = 0;
    for (uint32_t i = first; block->has_ticks && i < first + count; i++)
        ticks += block->lengths[block->instructions + i];
    return ticks;
}

static void resolve_in_module(NativeCode *code, const Mapping *mapping, CodeBlock *block)
{
    uint64_t address = block->start.address;
    block->is_skipped = mapping->is_skipped;
    for (uint32_t done = 0; done < block->instructions;) {
        Stretch stretch = stretch_at(code, mapping, address);
        do {
            address += block->lengths[done++];
            stretch.piece.instructions++;
        } while (done < block->instructions && address < stretch.end);
        stretch.piece.ticks =
            ticks_of(block, done - stretch.piece.instructions, stretch.piece.instructions);
        g_array_append_val(code->pieces, stretch.piece);
    }
}

// A block of generated code lies within one function, but may have several of its lines.
static void resolve_generated(NativeCode *code, CodeBlock *block)
{
    const NativeNames *names = code->names;
    JitCode *generated =
        jit_files_code(names->source->jit_files, names->pid, names->source->diagnostics);
    uint64_t address = block->start.address;
    const SourceFrame *latest = NULL;
    for (uint32_t i = 0; i < block->instructions; address += block->lengths[i++]) {
        const SourceFrame *frame =
            jit_code_find(generated, address, block->start.time_ns ?: JIT_LATEST);
        if (i == 0 || frame != latest) {
            FrameId id = stack_builder_generated_frame(names->builder, frame);
            g_array_append_vals(code->pieces, &(CodePiece){code->frames->len, 1}, 1);
            g_array_append_val(code->frames, id);
        }
        CodePiece *piece = &g_array_index(code->pieces, CodePiece, code->pieces->len - 1);
        piece->instructions++;
        piece->ticks += ticks_of(block, i, 1);
        latest = frame;
    }
    block->is_unnamed = !latest;
    code->has_unnamed |= block->is_unnamed;
}

void native_code_resolve(NativeCode *code)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(BlockPlace));
    for (size_t i = 0; i < code->blocks->len; i++) {
        BlockPlace place = {g_array_index(code->blocks, CodeBlock, i).start.address, i};
        g_array_append_val(places, place);
    }
    keyed_array_sort(places);
    for (size_t i = 0; i < places->len; i++) {
        size_t index = g_array_index(places, BlockPlace, i).index;
        CodeBlock *block = &g_array_index(code->blocks, CodeBlock, index);
        const Mapping *mapping = mapping_of(code->names, block);
        block->first_piece = code->pieces->len;
        if (mapping)
            resolve_in_module(code, mapping, block);
        else
            resolve_generated(code, block);
        block->piece_count = code->pieces->len - block->first_piece;
    }
}

// The instructions of a PLT stub have no length, and are not where the block is.
static uint32_t count_own_instructions(const CodeBlock *block)
{
    uint32_t count = 0;
    for (size_t i = 0; i < block->instructions; i++)
        count += block->lengths[i] > 0;
    return MAX(count, 1);
}

void native_code_end_tree(NativeCode *code)
{
    for (size_t i = 0; i < code->blocks->len; i++) {
        const CodeBlock *block = &g_array_index(code->blocks, CodeBlock, i);
        const Mapping *mapping = mapping_of(code->names, block);
        if (mapping && block->count && !block->is_skipped)
            hot_code_add(code->names->hot, mapping->module,
                         elf_address_of(mapping, block->start.address),
                         count_own_instructions(block), block->count);
    }
    g_array_set_size(code->blocks, 0);
    g_array_set_size(code->pieces, 0);
    g_array_set_size(code->frames, 0);
    code->names->latest = (Stretch){0};
}

void native_code_finish(NativeCode *code)
{
    hot_code_finish(code->names->hot, code->names->builder, code->names->profile);
}
