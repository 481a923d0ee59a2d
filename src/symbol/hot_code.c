#include "symbol/hot_code.h"

#include "model/runtime_code.h"
#include "symbol/disassembly.h"
#include "symbol/keyed_array.h"

// A block is hot from this share of all cost, or in a runtime from that. Each brings its neighbours
// in its function.
enum { HOT_SHARE = 50000, RUNTIME_SHARE = 100, MOST_INSTRUCTIONS = 3000, MOST_ON_EACH_SIDE = 250 };

typedef struct {
    uint64_t elf_address;
    Module *module;
    int64_t count;
    uint32_t instructions;
    bool is_kept;
} Block;

struct HotCode {
    GArray *blocks;
    double total;
};

HotCode *hot_code_new(void)
{
    HotCode *code = g_new0(HotCode, 1);
    code->blocks = g_array_new(false, false, sizeof(Block));
    return code;
}

void hot_code_free(HotCode *code)
{
    if (!code)
        return;
    g_array_unref(code->blocks);
    g_free(code);
}

static double cost_of(const Block *block)
{
    return (double)block->count * block->instructions;
}

void hot_code_add(HotCode *code, Module *module, uint64_t elf_address, uint32_t instructions,
                  int64_t count)
{
    Block block = {elf_address, module, count, instructions};
    g_array_append_val(code->blocks, block);
    code->total += cost_of(&block);
}

static int costlier_first(const void *left, const void *right)
{
    double first = cost_of(*(Block *const *)left), second = cost_of(*(Block *const *)right);
    return (first < second) - (first > second);
}

// Returns how many instructions that adds.
static size_t keep_neighbours(GArray *blocks, Block *hot, StackBuilder *builder)
{
    FunctionId function = stack_builder_function(builder, hot->module, hot->elf_address);
    size_t added = 0;
    for (int step = -1; step <= 1; step += 2) {
        size_t passed = 0;
        for (size_t i = hot - (Block *)blocks->data; i < blocks->len && passed < MOST_ON_EACH_SIDE;
             i += step) {
            Block *block = &g_array_index(blocks, Block, i);
            if (block->module != hot->module)
                continue;
            if (stack_builder_function(builder, block->module, block->elf_address) != function)
                break;
            passed += block->instructions;
            added += block->is_kept ? 0 : block->instructions;
            block->is_kept = true;
        }
    }
    return added;
}

static void add_instructions(const Block *block, StackBuilder *builder, Profile *profile)
{
    uint64_t address = block->elf_address;
    for (size_t i = 0, length = 0; i < block->instructions; i++, address += length) {
        g_autofree char *text = disassemble(block->module, address, &length);
        if (!text)
            return;
        Instruction instruction = {stack_builder_function(builder, block->module, address),
                                   stack_builder_frame(builder, block->module, address), address,
                                   text, block->count};
        profile_add_instruction(profile, instruction);
    }
}

void hot_code_finish(HotCode *code, StackBuilder *builder, Profile *profile)
{
    GArray *blocks = code->blocks;
    keyed_array_sort(blocks);
    g_autoptr(GPtrArray) hot = g_ptr_array_new();
    for (size_t i = 0; i < blocks->len; i++) {
        if (cost_of(&g_array_index(blocks, Block, i)) > code->total / HOT_SHARE)
            g_ptr_array_add(hot, &g_array_index(blocks, Block, i));
    }
    g_ptr_array_sort(hot, costlier_first);
    for (size_t i = 0, kept = 0; i < hot->len && kept < MOST_INSTRUCTIONS; i++) {
        Block *block = hot->pdata[i];
        if (block->is_kept)
            continue;
        FunctionId function = stack_builder_function(builder, block->module, block->elf_address);
        if (cost_of(block) > code->total / RUNTIME_SHARE ||
            !function_is_runtime(profile_function(profile, function)))
            kept += keep_neighbours(blocks, block, builder);
    }
    for (size_t i = 0; i < blocks->len; i++) {
        if (g_array_index(blocks, Block, i).is_kept)
            add_instructions(&g_array_index(blocks, Block, i), builder, profile);
    }
}
