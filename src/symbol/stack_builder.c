#include "symbol/stack_builder.h"

#include "symbol/range_map.h"

enum { RECENT_COUNT = 4096, RECENT_FRAMES = 9, ADDRESSES_PER_SLOT = 16 };

// Strings are interned by their owners, so pointers tell functions apart.
typedef struct {
    const char *name, *file, *module;
    FunctionId id;
} KnownFunction;

// The answer for some addresses, kept in a table that forgets on collision.
typedef struct {
    const Module *module;
    AddressRange range;
    uint32_t count;
    FrameId frames[RECENT_FRAMES];
} RecentChain;

struct StackBuilder {
    Profile *profile;
    GHashTable *functions; // a set of KnownFunction
    GArray *frames;        // of FrameId: the last chain that was resolved
    RecentChain *recent;
};

static unsigned hash_function(const void *key)
{
    const KnownFunction *function = key;
    return g_direct_hash(function->name) * 31 + g_direct_hash(function->file);
}

static gboolean functions_equal(const void *left_key, const void *right_key)
{
    const KnownFunction *left = left_key, *right = right_key;
    return left->name == right->name && left->file == right->file && left->module == right->module;
}

StackBuilder *stack_builder_new(Profile *profile)
{
    StackBuilder *builder = g_new(StackBuilder, 1);
    *builder = (StackBuilder){
        .profile = profile,
        .functions = g_hash_table_new_full(hash_function, functions_equal, g_free, NULL),
        .frames = g_array_new(false, false, sizeof(FrameId)),
        .recent = g_new0(RecentChain, RECENT_COUNT),
    };
    return builder;
}

void stack_builder_free(StackBuilder *builder)
{
    if (!builder)
        return;
    g_hash_table_unref(builder->functions);
    g_array_unref(builder->frames);
    g_free(builder->recent);
    g_free(builder);
}

static FrameId intern_frame(StackBuilder *builder, const char *module, const SourceFrame *frame,
                            bool inlined)
{
    KnownFunction key = {frame->function, frame->function_file, module};
    KnownFunction *known = g_hash_table_lookup(builder->functions, &key);
    if (!known) {
        Function function = {frame->function, module, frame->function_file, frame->function_line};
        key.id = profile_intern_function(builder->profile, function);
        known = g_memdup2(&key, sizeof key);
        g_hash_table_add(builder->functions, known);
    }
    return profile_intern_frame(builder->profile,
                                (Frame){known->id, frame->line, frame->file, inlined});
}

const FrameId *stack_builder_frames(StackBuilder *builder, Module *module, uint64_t address,
                                    size_t *count)
{
    size_t slot =
        (address / ADDRESSES_PER_SLOT ^ (uintptr_t)module / sizeof(void *)) % RECENT_COUNT;
    RecentChain *recent = &builder->recent[slot];
    if (recent->module == module && address >= recent->range.start && address < recent->range.end) {
        *count = recent->count;
        return recent->frames;
    }

    SourceChain chain = module_resolve(module, address);
    FrameId *frames = (FrameId *)g_array_set_size(builder->frames, chain.count)->data;
    for (size_t i = 0; i < chain.count; i++)
        frames[i] = intern_frame(builder, module_path(module), &chain.frames[i], i > 0);
    if (chain.count <= RECENT_FRAMES) {
        *recent = (RecentChain){module, {chain.start, chain.end}, chain.count};
        memcpy(recent->frames, frames, chain.count * sizeof *frames);
    }
    *count = chain.count;
    return frames;
}

StackId stack_builder_push_address(StackBuilder *builder, StackId caller, Module *module,
                                   uint64_t elf_address)
{
    size_t count = 0;
    const FrameId *frames = stack_builder_frames(builder, module, elf_address, &count);
    for (size_t i = 0; i < count; i++)
        caller = profile_intern_stack(builder->profile, caller, frames[i]);
    return caller;
}

FunctionId stack_builder_function(StackBuilder *builder, Module *module, uint64_t elf_address)
{
    size_t count = 0;
    FrameId outermost = *stack_builder_frames(builder, module, elf_address, &count);
    return profile_frame(builder->profile, outermost)->function;
}

FrameId stack_builder_frame(StackBuilder *builder, Module *module, uint64_t elf_address)
{
    size_t count = 0;
    const FrameId *frames = stack_builder_frames(builder, module, elf_address, &count);
    return frames[count - 1];
}

FrameId stack_builder_generated_frame(StackBuilder *builder, const SourceFrame *frame)
{
    static const SourceFrame unnamed = {.function = GENERATED_CODE_NAME};
    return intern_frame(builder, GENERATED_CODE_MODULE, frame ? frame : &unnamed, false);
}

StackId stack_builder_push_generated(StackBuilder *builder, StackId caller,
                                     const SourceFrame *frame)
{
    return profile_intern_stack(builder->profile, caller,
                                stack_builder_generated_frame(builder, frame));
}
