#include "format/pprof.h"
#include "format/pprof_fields.h"
#include "format/size_limits.h"
#include "format/varint.h"
#include "model/profile_analysis.h"
#include "model/profile_copier.h"

typedef struct {
    GString *out;
    GString *message, *part; // scratch space, two levels deep
    GString *strings;        // the string table, encoded
    GHashTable *string_indexes, *mapping_ids;
} Writer;

static void put_number(GString *out, unsigned field, uint64_t value)
{
    if (!value)
        return;
    varint_append(out, field << WIRE_TYPE_BITS | WIRE_VARINT);
    varint_append(out, value);
}

static void put_bytes(GString *out, unsigned field, const char *bytes, size_t size)
{
    varint_append(out, field << WIRE_TYPE_BITS | WIRE_BYTES);
    varint_append(out, size);
    g_string_append_len(out, bytes, (gssize)size);
}

// Empties `message`.
static void put_message(GString *out, unsigned field, GString *message)
{
    put_bytes(out, field, message->str, message->len);
    g_string_truncate(message, 0);
}

static void put_string(Writer *writer, GString *out, unsigned field, const char *text)
{
    if (!text)
        return;
    unsigned index = GPOINTER_TO_UINT(g_hash_table_lookup(writer->string_indexes, text));
    if (!index) {
        index = g_hash_table_size(writer->string_indexes) + 1;
        g_hash_table_insert(writer->string_indexes, (char *)text, GUINT_TO_POINTER(index));
        put_bytes(writer->strings, PPROF_STRING, text, strlen(text));
    }
    put_number(out, field, index);
}

static void write_value_type(Writer *writer, unsigned field, const Column *column)
{
    put_string(writer, writer->message, VALUE_TYPE_NAME, column->name);
    put_string(writer, writer->message, VALUE_TYPE_UNIT,
               g_str_equal(column->unit, "ns") ? "nanoseconds" : column->unit);
    put_message(writer->out, field, writer->message);
}

static void write_sample_types(Writer *writer, const Profile *profile)
{
    for (size_t i = 0; i < profile_column_count(profile); i++)
        write_value_type(writer, PPROF_SAMPLE_TYPE, profile_column(profile, i));
    const Column *chosen = profile_column(profile, profile_default_column(profile));
    put_string(writer, writer->out, PPROF_DEFAULT_SAMPLE_TYPE, chosen->name);
    if (profile_is_estimated(profile))
        put_string(writer, writer->out, PPROF_COMMENT, PPROF_ESTIMATE_COMMENT);

    if (chosen->samples <= 0 || column_nanoseconds(chosen) == 0)
        return;
    int64_t period = profile_total(profile, profile_default_column(profile)) / chosen->samples;
    write_value_type(writer, PPROF_PERIOD_TYPE, chosen);
    put_number(writer->out, PPROF_PERIOD, MAX(period, 1));
}

// Writes the mapping on first use. It claims to have all names, so that pprof seeks no binary.
static unsigned mapping_id(Writer *writer, const char *module)
{
    unsigned id = GPOINTER_TO_UINT(g_hash_table_lookup(writer->mapping_ids, module));
    if (id)
        return id;
    id = g_hash_table_size(writer->mapping_ids) + 1;
    g_hash_table_insert(writer->mapping_ids, (char *)module, GUINT_TO_POINTER(id));
    put_number(writer->part, MAPPING_ID, id);
    put_string(writer, writer->part, MAPPING_FILE, module);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        put_number(writer->part, field, true);
    put_message(writer->out, PPROF_MAPPING, writer->part);
    return id;
}

// A location is a real frame with those inlined into it: a stack of `chains`, with that id.
static void write_locations(Writer *writer, const Profile *chains, const bool *used)
{
    for (StackId chain = 1; chain < profile_stack_count(chains); chain++) {
        if (!used[chain])
            continue;
        const Function *innermost = profile_function(chains, profile_stack_function(chains, chain));
        put_number(writer->message, LOCATION_ID, chain);
        put_number(writer->message, LOCATION_MAPPING, mapping_id(writer, innermost->module));
        for (StackId stack = chain; stack; stack = profile_stack_caller(chains, stack)) {
            const Frame *frame = profile_frame(chains, profile_stack_frame(chains, stack));
            const Function *function = profile_function(chains, frame->function);
            put_number(writer->part, LINE_FUNCTION, frame->function + 1);
            // A line has no file of its own here, and would be read as one of the function's file.
            put_number(writer->part, LINE_NUMBER, frame->file == function->file ? frame->line : 0);
            put_message(writer->message, LOCATION_LINE, writer->part);
        }
        put_message(writer->out, PPROF_LOCATION, writer->message);
    }
    for (FunctionId id = 0; id < profile_function_count(chains); id++) {
        const Function *function = profile_function(chains, id);
        put_number(writer->message, FUNCTION_ID, id + 1);
        put_string(writer, writer->message, FUNCTION_NAME, function->name);
        put_string(writer, writer->message, FUNCTION_FILE, function->file);
        put_number(writer->message, FUNCTION_LINE, function->line);
        put_message(writer->out, PPROF_FUNCTION, writer->message);
    }
}

// By stack: where a sample with that stack is, and what called that location.
typedef struct {
    StackId chain;
    StackId caller;
    uint32_t depth;
} Placement;

static Placement *place_stacks(const Profile *profile, Profile *chains)
{
    g_autoptr(ProfileCopier) copier = profile_copier_without_columns(chains, profile);
    Placement *places = g_new0(Placement, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        StackId caller = profile_stack_caller(profile, stack);
        FrameId frame = profile_stack_frame(profile, stack);
        Placement place = places[caller];
        if (!profile_frame(profile, frame)->inlined)
            place = (Placement){.caller = caller, .depth = place.depth};
        place.chain =
            profile_intern_stack(chains, place.chain, profile_copier_frame(copier, frame));
        place.depth++;
        places[stack] = place;
    }
    return places;
}

static void write_samples(Writer *writer, const Profile *profile, const Placement *places,
                          bool *used)
{
    for (StackId sample = 0; sample < profile_stack_count(profile); sample++) {
        if (!profile_has_cost(profile, sample))
            continue;
        for (StackId stack = sample; stack; stack = places[stack].caller) {
            varint_append(writer->part, places[stack].chain);
            used[places[stack].chain] = true;
        }
        put_message(writer->message, SAMPLE_LOCATIONS, writer->part);
        for (size_t column = 0; column < profile_column_count(profile); column++)
            varint_append(writer->part, profile_cost(profile, sample, column));
        put_message(writer->message, SAMPLE_VALUES, writer->part);
        put_message(writer->out, PPROF_SAMPLE, writer->message);
    }
}

bool pprof_write(const Profile *profile, GString *out, GError **error)
{
    enum { BYTES_PER_FRAME = 3 };
    g_autoptr(Profile) chains = profile_new();
    g_autofree Placement *places = place_stacks(profile, chains);
    double frames = 0;
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++)
        frames += profile_has_cost(profile, stack) ? places[stack].depth : 0;
    if (!check_output_size(frames * BYTES_PER_FRAME, error))
        return false;

    g_autoptr(GString) message = g_string_new(NULL), part = g_string_new(NULL);
    g_autoptr(GString) strings = g_string_new(NULL);
    g_autoptr(GHashTable) string_indexes = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) mapping_ids = g_hash_table_new(NULL, NULL);
    g_autofree bool *used = g_new0(bool, profile_stack_count(chains));
    Writer writer = {out, message, part, strings, string_indexes, mapping_ids};
    put_bytes(strings, PPROF_STRING, "", 0);
    write_sample_types(&writer, profile);
    write_samples(&writer, profile, places, used);
    write_locations(&writer, chains, used);
    g_string_append_len(out, strings->str, (gssize)strings->len);
    return true;
}
