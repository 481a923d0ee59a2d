// The layout, version 1: the four bytes of MAGIC, then one Zstandard frame of unsigned LEB128
// numbers. Signed ones are zigzag-encoded, and a string is its index in the table or 0 for none.
//
//   flags        1: estimated; 2: has calls; 4: has instructions
//   strings      count, then each with a NUL after it; indexes start at 1
//   columns      count, the default, then name, unit, samples
//   functions    count, then name, module, file, line
//   frames       count, then function, file, line, inlined
//   stacks       count without the empty one, then distance back to the caller, frame
//   edges        count, then site, callee, reentrant, calls
//   costs        for each column, that of each stack (the empty one too), then that of each edge
//   calls        if flagged, those of each stack but the empty one
//   instructions if flagged, count, then function, frame, address, text, count
#include "format/packed_profile.h"

#include "base/cursor.h"
#include "base/error.h"
#include "format/varint.h"

#include <zstd.h>

static const char MAGIC[4] = {'T', 'P', 'F', 1};
enum { VERSION_OFFSET = 3, SIZE_LIMIT = 1 << 30 };
enum { FLAG_ESTIMATED = 1, FLAG_CALLS = 2, FLAG_INSTRUCTIONS = 4 };

typedef struct {
    GString *strings, *body;
    GHashTable *indexes;
} Packer;

static void put(Packer *packer, uint64_t number)
{
    varint_append(packer->body, number);
}

static void put_signed(Packer *packer, int64_t number)
{
    put(packer, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

static void put_string(Packer *packer, const char *text)
{
    if (text && !g_hash_table_contains(packer->indexes, text)) {
        g_string_append_len(packer->strings, text, (gssize)strlen(text) + 1);
        g_hash_table_insert(packer->indexes, (char *)text,
                            GUINT_TO_POINTER(g_hash_table_size(packer->indexes) + 1));
    }
    put(packer, text ? GPOINTER_TO_UINT(g_hash_table_lookup(packer->indexes, text)) : 0);
}

static void put_names(Packer *packer, const Profile *profile)
{
    put(packer, profile_column_count(profile));
    put(packer, profile_default_column(profile));
    for (size_t i = 0; i < profile_column_count(profile); i++) {
        put_string(packer, profile_column(profile, i)->name);
        put_string(packer, profile_column(profile, i)->unit);
        put_signed(packer, profile_column(profile, i)->samples);
    }
    put(packer, profile_function_count(profile));
    for (FunctionId id = 0; id < profile_function_count(profile); id++) {
        const Function *function = profile_function(profile, id);
        put_string(packer, function->name);
        put_string(packer, function->module);
        put_string(packer, function->file);
        put(packer, function->line);
    }
    put(packer, profile_frame_count(profile));
    for (FrameId id = 0; id < profile_frame_count(profile); id++) {
        const Frame *frame = profile_frame(profile, id);
        put(packer, frame->function);
        put_string(packer, frame->file);
        put(packer, frame->line);
        put(packer, frame->inlined);
    }
}

static void put_costs(Packer *packer, const Profile *profile)
{
    put(packer, profile_stack_count(profile) - 1);
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        put(packer, stack - profile_stack_caller(profile, stack));
        put(packer, profile_stack_frame(profile, stack));
    }
    put(packer, profile_edge_count(profile));
    for (EdgeId id = 0; id < profile_edge_count(profile); id++) {
        const Edge *edge = profile_edge(profile, id);
        put(packer, edge->site);
        put(packer, edge->callee);
        put(packer, edge->reentrant);
        put_signed(packer, edge->calls);
    }
    for (size_t column = 0; column < profile_column_count(profile); column++) {
        for (StackId stack = 0; stack < profile_stack_count(profile); stack++)
            put_signed(packer, profile_cost(profile, stack, column));
        for (EdgeId edge = 0; edge < profile_edge_count(profile); edge++)
            put_signed(packer, profile_edge_cost(profile, edge, column));
    }
}

static void put_calls(Packer *packer, const Profile *profile)
{
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
        put_signed(packer, profile_calls(profile, stack));
}

static void put_instructions(Packer *packer, const Profile *profile)
{
    put(packer, profile_instruction_count(profile));
    for (size_t i = 0; i < profile_instruction_count(profile); i++) {
        const Instruction *instruction = profile_instruction(profile, i);
        put(packer, instruction->function);
        put(packer, instruction->frame);
        put(packer, instruction->elf_address);
        put_string(packer, instruction->text);
        put_signed(packer, instruction->count);
    }
}

GBytes *packed_profile_write(const Profile *profile)
{
    g_autoptr(GString) strings = g_string_new(NULL), body = g_string_new(NULL);
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    Packer packer = {strings, body, indexes};
    put_names(&packer, profile);
    put_costs(&packer, profile);
    unsigned flags = profile_is_estimated(profile) ? FLAG_ESTIMATED : 0;
    if (profile_counts_calls(profile) && !profile_edge_count(profile)) {
        flags |= FLAG_CALLS;
        put_calls(&packer, profile);
    }
    if (profile_instruction_count(profile)) {
        flags |= FLAG_INSTRUCTIONS;
        put_instructions(&packer, profile);
    }

    g_autoptr(GString) plain = g_string_new(NULL);
    varint_append(plain, flags);
    varint_append(plain, g_hash_table_size(indexes));
    g_string_append_len(plain, strings->str, (gssize)strings->len);
    g_string_append_len(plain, body->str, (gssize)body->len);

    size_t room = ZSTD_compressBound(plain->len);
    char *packed = g_malloc(sizeof MAGIC + room);
    memcpy(packed, MAGIC, sizeof MAGIC);
    size_t size =
        ZSTD_compress(packed + sizeof MAGIC, room, plain->str, plain->len, ZSTD_CLEVEL_DEFAULT);
    g_assert(!ZSTD_isError(size));
    return g_bytes_new_take(g_realloc(packed, sizeof MAGIC + size), sizeof MAGIC + size);
}

typedef struct {
    Cursor cursor;
    GPtrArray *strings;
    Profile *profile;
} Unpacker;

// Marks the data as damaged unless `condition` holds, and says whether it is still sound.
static bool require(Unpacker *unpacker, bool condition)
{
    unpacker->cursor.overrun |= !condition;
    return !unpacker->cursor.overrun;
}

static uint64_t get_below(Unpacker *unpacker, uint64_t bound)
{
    uint64_t number = cursor_varint(&unpacker->cursor);
    return require(unpacker, number < bound) ? number : 0;
}

static size_t get_count(Unpacker *unpacker)
{
    return get_below(unpacker, unpacker->cursor.left);
}

static uint32_t get_line(Unpacker *unpacker)
{
    return get_below(unpacker, (uint64_t)UINT32_MAX + 1);
}

static int64_t get_signed(Unpacker *unpacker)
{
    uint64_t number = cursor_varint(&unpacker->cursor);
    return (int64_t)(number >> 1 ^ -(number & 1));
}

static const char *get_string(Unpacker *unpacker)
{
    return unpacker->strings->pdata[get_below(unpacker, unpacker->strings->len)];
}

static void get_columns(Unpacker *unpacker)
{
    size_t count = get_below(unpacker, PROFILE_MOST_COLUMNS + 1);
    size_t default_column = get_below(unpacker, MAX(count, 1));
    for (size_t i = 0; i < count; i++) {
        const char *name = get_string(unpacker);
        profile_add_column(unpacker->profile, name, get_string(unpacker));
        profile_count_samples(unpacker->profile, i, get_signed(unpacker));
    }
    if (count)
        profile_set_default_column(unpacker->profile, default_column);
}

// Each record must be new, or the ids after it would be wrong.
static void get_functions_and_frames(Unpacker *unpacker)
{
    Profile *profile = unpacker->profile;
    for (size_t id = 0, count = get_count(unpacker); id < count; id++) {
        Function function = {.name = get_string(unpacker)};
        function.module = get_string(unpacker);
        function.file = get_string(unpacker);
        function.line = get_line(unpacker);
        if (!require(unpacker, profile_intern_function(profile, function) == id))
            return;
    }
    for (size_t id = 0, count = get_count(unpacker); id < count; id++) {
        Frame frame = {.function = get_below(unpacker, profile_function_count(profile))};
        frame.file = get_string(unpacker);
        frame.line = get_line(unpacker);
        frame.inlined = get_below(unpacker, 2);
        if (unpacker->cursor.overrun ||
            !require(unpacker, profile_intern_frame(profile, frame) == id))
            return;
    }
}

static void get_stacks_and_edges(Unpacker *unpacker)
{
    Profile *profile = unpacker->profile;
    for (size_t id = 1, count = get_count(unpacker); id <= count; id++) {
        size_t distance = get_below(unpacker, id + 1);
        FrameId frame = get_below(unpacker, profile_frame_count(profile));
        if (!require(unpacker, distance > 0) ||
            !require(unpacker, profile_intern_stack(profile, id - distance, frame) == id))
            return;
    }
    for (size_t id = 0, count = get_count(unpacker); id < count; id++) {
        Edge edge = {.site = get_below(unpacker, profile_stack_count(profile))};
        edge.callee = get_below(unpacker, profile_function_count(profile));
        edge.reentrant = get_below(unpacker, 2);
        edge.calls = get_signed(unpacker);
        if (!require(unpacker, edge.site != STACK_EMPTY) ||
            !require(unpacker, profile_add_edge(profile, edge) == id))
            return;
    }
}

static void get_instructions(Unpacker *unpacker)
{
    Profile *profile = unpacker->profile;
    for (size_t count = get_count(unpacker); count; count--) {
        Instruction item = {.function = get_below(unpacker, profile_function_count(profile))};
        item.frame = get_below(unpacker, profile_frame_count(profile));
        item.elf_address = cursor_varint(&unpacker->cursor);
        item.text = get_string(unpacker);
        item.count = get_signed(unpacker);
        if (unpacker->cursor.overrun)
            return;
        profile_add_instruction(profile, item);
    }
}

static Profile *unpack(const void *data, size_t size)
{
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    Unpacker unpacker = {cursor_over(data, size), strings, profile};
    uint64_t flags = cursor_varint(&unpacker.cursor);
    if (flags & FLAG_ESTIMATED)
        profile_mark_estimated(profile);
    g_ptr_array_add(strings, NULL);
    for (size_t count = get_count(&unpacker); count && !unpacker.cursor.overrun; count--)
        g_ptr_array_add(strings, (char *)cursor_string(&unpacker.cursor));
    get_columns(&unpacker);
    get_functions_and_frames(&unpacker);
    get_stacks_and_edges(&unpacker);
    for (size_t i = 0; i < profile_column_count(profile) && !unpacker.cursor.overrun; i++) {
        for (StackId stack = 0; stack < profile_stack_count(profile); stack++)
            profile_add_cost(profile, stack, i, get_signed(&unpacker));
        for (EdgeId edge = 0; edge < profile_edge_count(profile); edge++)
            profile_add_edge_cost(profile, edge, i, get_signed(&unpacker));
    }
    for (StackId stack = 1; flags & FLAG_CALLS && stack < profile_stack_count(profile); stack++)
        profile_add_calls(profile, stack, get_signed(&unpacker));
    if (flags & FLAG_INSTRUCTIONS)
        get_instructions(&unpacker);
    return unpacker.cursor.overrun ? NULL : g_steal_pointer(&profile);
}

static Profile *refuse_damage(GError **error)
{
    fail(error, TARE_ERROR_BAD_DATA, "the saved profile is damaged");
    return NULL;
}

static Profile *decompress_and_unpack(const char *frame, size_t size, GError **error)
{
    unsigned long long plain_size = ZSTD_getFrameContentSize(frame, size);
    if (plain_size == 0 || plain_size >= ZSTD_CONTENTSIZE_ERROR)
        return refuse_damage(error);
    g_autofree char *plain = plain_size <= SIZE_LIMIT ? g_try_malloc(plain_size) : NULL;
    if (!plain) {
        fail(error, TARE_ERROR_BAD_DATA, "the saved profile expands to more than %s; measure again",
             plain_size > SIZE_LIMIT ? "the limit of 1 GiB" : "there is memory for");
        return NULL;
    }
    bool is_whole = ZSTD_decompress(plain, plain_size, frame, size) == plain_size;
    return (is_whole ? unpack(plain, plain_size) : NULL) ?: refuse_damage(error);
}

Profile *packed_profile_read(const void *data, size_t size, GError **error)
{
    const char *bytes = data;
    if (size <= sizeof MAGIC || memcmp(bytes, MAGIC, VERSION_OFFSET) != 0)
        return refuse_damage(error);
    if (bytes[VERSION_OFFSET] != MAGIC[VERSION_OFFSET]) {
        fail(error, TARE_ERROR_BAD_DATA,
             "the profile was saved by a newer tare; upgrade to read it");
        return NULL;
    }
    return decompress_and_unpack(bytes + sizeof MAGIC, size - sizeof MAGIC, error);
}
