// Messages are decoded in place and one at a time: a generated decoder would hold all samples in
// memory at once, and would keep nothing of a file that is cut short.
#include "base/cursor.h"
#include "base/error.h"
#include "format/pprof.h"
#include "format/pprof_fields.h"
#include "format/pprof_pruning.h"
#include "model/profile_analysis.h"
#include "symbol/demangle.h"

// One byte of a sample can stand for a location with any number of inlined frames.
enum { FREE_FRAMES = 1 << 22, MOST_FRAMES_PER_BYTE = 32 };

typedef struct {
    uint64_t number;
    unsigned wire_type;
    uint64_t value; // of a varint
    Cursor bytes;   // its encoding, or the contents of a field of bytes
} Field;

// False at the end, or with `overrun` set at a field that is not whole.
static inline bool next_field(Cursor *message, Field *field)
{
    if (!message->left)
        return false;
    uint64_t tag = cursor_varint(message);
    *field = (Field){.number = tag >> WIRE_TYPE_BITS, .wire_type = tag % (1 << WIRE_TYPE_BITS)};
    if (field->wire_type == WIRE_VARINT) {
        field->bytes = *message;
        field->value = cursor_varint(message);
        field->bytes.left -= message->left;
    } else if (field->wire_type == WIRE_BYTES) {
        field->bytes = cursor_take(message, cursor_varint(message));
    } else {
        cursor_bytes(message, field->wire_type == WIRE_FIXED64   ? 8
                              : field->wire_type == WIRE_FIXED32 ? 4
                                                                 : UINT64_MAX);
    }
    return !message->overrun;
}

bool pprof_recognise(const void *data, size_t size)
{
    enum { FIELDS_EXAMINED = 16, BYTES_EXAMINED = 4096 };
    // Text can pass for fields, but has no control characters below the tab.
    bool binary = false;
    for (size_t i = 0; i < MIN(size, BYTES_EXAMINED); i++)
        binary |= ((const uint8_t *)data)[i] < '\t';

    Cursor file = cursor_over(data, size);
    size_t count = 0;
    for (Field field; binary && count < FIELDS_EXAMINED && next_field(&file, &field); count++) {
        bool is_message = field.number <= PPROF_STRING || field.number == PPROF_PERIOD_TYPE;
        if (!field.number || field.number > PPROF_LAST_FIELD ||
            (field.wire_type != (is_message ? WIRE_BYTES : WIRE_VARINT) &&
             field.number != PPROF_COMMENT))
            return false;
    }
    return count > 0;
}

// The numeric fields of a small message, by number.
typedef struct {
    uint64_t values[FUNCTION_LINE + 1];
} Numbers;

// The frames of a location, innermost first.
typedef struct {
    uint32_t first, count;
} FrameRange;

// Finds a record by the id that the file gives it. Ids nearly always count from 1.
typedef struct {
    size_t count;
    size_t in_order;  // the records before this one have their position plus one as id
    GHashTable *rest; // from the ids of the others to their positions
} IdMap;

typedef struct {
    Cursor file;
    Profile *profile;
    bool damaged;
    int64_t frames_left; // negative once the samples are past their limit
    GPtrArray *strings;
    GArray *sample_types, *mappings, *functions; // of Numbers
    GArray *locations;                           // of FrameRange
    GArray *frames;                              // of FrameId
    uint32_t *known_functions;                   // by position: its FunctionId plus one, or 0
    IdMap mapping_ids, function_ids, location_ids;
    Numbers period_type;
    uint64_t period, default_sample_type, drop_frames, keep_frames;
} Reader;

static void id_map_add(IdMap *map, uint64_t id)
{
    if (map->in_order == map->count && id == map->count + 1)
        map->in_order++;
    else
        g_hash_table_insert(map->rest, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(map->count));
    map->count++;
}

static inline bool id_map_find(const IdMap *map, uint64_t id, size_t *position)
{
    void *found = GSIZE_TO_POINTER(id - 1);
    bool known = (id > 0 && id <= map->in_order) ||
                 g_hash_table_lookup_extended(map->rest, GSIZE_TO_POINTER(id), NULL, &found);
    *position = GPOINTER_TO_SIZE(found);
    return known;
}

static Numbers read_numbers(Reader *reader, Cursor message)
{
    Numbers numbers = {0};
    for (Field field; next_field(&message, &field);)
        if (field.number < G_N_ELEMENTS(numbers.values))
            numbers.values[field.number] = field.value;
    reader->damaged |= message.overrun;
    return numbers;
}

// Interned in the profile; NULL for the empty string.
static const char *string_at(Reader *reader, uint64_t index)
{
    reader->damaged |= index > 0 && index >= reader->strings->len;
    return index < reader->strings->len ? reader->strings->pdata[index] : NULL;
}

static void add_string(Reader *reader, Cursor bytes)
{
    g_autofree char *text = g_strndup((const char *)bytes.at, bytes.left);
    g_ptr_array_add(reader->strings, (char *)profile_intern_string(reader->profile, text));
}

static void add_record(Reader *reader, GArray *records, IdMap *ids, Cursor message)
{
    Numbers numbers = read_numbers(reader, message);
    g_array_append_val(records, numbers);
    if (ids)
        id_map_add(ids, numbers.values[FUNCTION_ID]);
}

// Returns whether the file ends with a whole field.
static bool read_tables(Reader *reader)
{
    Cursor file = reader->file;
    for (Field field; next_field(&file, &field);) {
        if (field.number == PPROF_STRING)
            add_string(reader, field.bytes);
        else if (field.number == PPROF_SAMPLE_TYPE)
            add_record(reader, reader->sample_types, NULL, field.bytes);
        else if (field.number == PPROF_MAPPING)
            add_record(reader, reader->mappings, &reader->mapping_ids, field.bytes);
        else if (field.number == PPROF_FUNCTION)
            add_record(reader, reader->functions, &reader->function_ids, field.bytes);
        else if (field.number == PPROF_PERIOD_TYPE)
            reader->period_type = read_numbers(reader, field.bytes);
        else if (field.number == PPROF_DROP_FRAMES)
            reader->drop_frames = field.value;
        else if (field.number == PPROF_KEEP_FRAMES)
            reader->keep_frames = field.value;
        else if (field.number == PPROF_PERIOD)
            reader->period = field.value;
        else if (field.number == PPROF_DEFAULT_SAMPLE_TYPE)
            reader->default_sample_type = field.value;
    }
    return !file.overrun;
}

// As in pprof, the default is the last unless one is named.
static void add_columns(Reader *reader)
{
    const char *wanted = string_at(reader, reader->default_sample_type);
    size_t chosen = reader->sample_types->len - 1;
    for (size_t i = 0; i < reader->sample_types->len; i++) {
        const Numbers *type = &g_array_index(reader->sample_types, Numbers, i);
        const char *name = string_at(reader, type->values[VALUE_TYPE_NAME]);
        profile_add_column(reader->profile, name, string_at(reader, type->values[VALUE_TYPE_UNIT]));
        if (wanted && name == wanted)
            chosen = MIN(chosen, i);
    }
    profile_set_default_column(reader->profile, chosen);
}

static uint32_t line_number(uint64_t value)
{
    return value <= UINT32_MAX ? value : 0;
}

static FunctionId intern_function(Reader *reader, const Numbers *record, const char *module)
{
    const char *system_name = string_at(reader, record->values[FUNCTION_SYSTEM_NAME]);
    const char *name = string_at(reader, record->values[FUNCTION_NAME]) ?: system_name;
    g_autofree char *better_name = NULL;
    if (!name)
        better_name = unnamed_function_name(module);
    else if (name == system_name && (g_str_has_prefix(name, "_Z") || g_str_has_prefix(name, "_R")))
        better_name = demangle(name);
    Function function = {.name = better_name ?: name,
                         .module = module,
                         .file = string_at(reader, record->values[FUNCTION_FILE]),
                         .line = line_number(record->values[FUNCTION_LINE])};
    return profile_intern_function(reader->profile, function);
}

// Many locations share a function, and its name is demangled for the first only.
static FunctionId function_with_id(Reader *reader, uint64_t id, const char *module)
{
    size_t position = 0;
    if (!id_map_find(&reader->function_ids, id, &position)) {
        reader->damaged |= id != 0;
        return intern_function(reader, &(Numbers){0}, module);
    }
    uint32_t *known = &reader->known_functions[position];
    if (!*known || profile_function(reader->profile, *known - 1)->module != module)
        *known = 1 + intern_function(reader, &g_array_index(reader->functions, Numbers, position),
                                     module);
    return *known - 1;
}

static void add_frame(Reader *reader, Cursor line, const char *module, bool inlined)
{
    Numbers numbers = read_numbers(reader, line);
    Frame frame = {.function = function_with_id(reader, numbers.values[LINE_FUNCTION], module),
                   .line = line_number(numbers.values[LINE_NUMBER]),
                   .inlined = inlined};
    FrameId id = profile_intern_frame(reader->profile, frame);
    g_array_append_val(reader->frames, id);
}

// All lines of a location but the last are inlined.
static void add_location(Reader *reader, Cursor message)
{
    Numbers numbers = read_numbers(reader, message);
    const char *module = NULL;
    size_t position = 0;
    if (id_map_find(&reader->mapping_ids, numbers.values[LOCATION_MAPPING], &position))
        module = string_at(reader,
                           g_array_index(reader->mappings, Numbers, position).values[MAPPING_FILE]);

    FrameRange range = {.first = reader->frames->len};
    Cursor line = {0};
    for (Field field; next_field(&message, &field);) {
        if (field.number != LOCATION_LINE)
            continue;
        if (range.count++)
            add_frame(reader, line, module, true);
        line = field.bytes;
    }
    add_frame(reader, line, module, false);
    range.count = MAX(range.count, 1);
    g_array_append_val(reader->locations, range);
    id_map_add(&reader->location_ids, numbers.values[LOCATION_ID]);
}

static void read_locations_and_comments(Reader *reader)
{
    Cursor file = reader->file;
    for (Field field; !reader->damaged && next_field(&file, &field);) {
        if (field.number == PPROF_LOCATION)
            add_location(reader, field.bytes);
        while (field.number == PPROF_COMMENT && field.bytes.left)
            if (!g_strcmp0(string_at(reader, cursor_varint(&field.bytes)), PPROF_ESTIMATE_COMMENT))
                profile_mark_estimated(reader->profile);
    }
}

// Collects the numbers of a repeated field, packed or not. `numbers` has room for one a byte.
static size_t read_repeated(Reader *reader, Cursor message, unsigned number, uint64_t *numbers)
{
    size_t count = 0;
    for (Field field; next_field(&message, &field);) {
        Cursor packed = field.bytes;
        while (field.number == number && packed.left)
            numbers[count++] = cursor_varint(&packed);
        reader->damaged |= packed.overrun;
    }
    reader->damaged |= message.overrun;
    return count;
}

// As in pprof, a stack ends before the first dropped frame that has a kept one outside it.
static StackId intern_stack(Reader *reader, const uint64_t *locations, size_t count,
                            const bool *dropped)
{
    StackId stack = STACK_EMPTY;
    bool any_kept = false;
    for (size_t position = 0; count > 0; count--) {
        if (!id_map_find(&reader->location_ids, locations[count - 1], &position)) {
            reader->damaged = true;
            break;
        }
        FrameRange range = g_array_index(reader->locations, FrameRange, position);
        if ((reader->frames_left -= range.count) < 0)
            break;
        for (size_t i = range.first + range.count; i-- > range.first;) {
            FrameId frame = g_array_index(reader->frames, FrameId, i);
            bool kept = !dropped || !dropped[profile_frame(reader->profile, frame)->function];
            if (!kept && any_kept)
                return stack;
            any_kept |= kept;
            stack = profile_intern_stack(reader->profile, stack, frame);
        }
    }
    return stack;
}

static void add_sample(Reader *reader, Cursor message, uint64_t *numbers, const bool *dropped)
{
    size_t count = read_repeated(reader, message, SAMPLE_LOCATIONS, numbers);
    StackId stack = intern_stack(reader, numbers, count, dropped);
    count = read_repeated(reader, message, SAMPLE_VALUES, numbers);
    reader->damaged |= count != reader->sample_types->len;
    for (size_t column = 0; column < count && !reader->damaged; column++)
        profile_add_cost(reader->profile, stack, column, (int64_t)numbers[column]);
}

static void read_samples(Reader *reader)
{
    g_autofree bool *dropped =
        pprof_find_dropped(reader->profile, string_at(reader, reader->drop_frames),
                           string_at(reader, reader->keep_frames));
    g_autoptr(GArray) numbers = g_array_new(false, false, sizeof(uint64_t));
    Cursor file = reader->file;
    for (Field field; !reader->damaged && next_field(&file, &field);) {
        if (field.number != PPROF_SAMPLE)
            continue;
        if (field.bytes.left > numbers->len)
            g_array_set_size(numbers, field.bytes.left);
        add_sample(reader, field.bytes, (void *)numbers->data, dropped);
    }
}

// A column of samples says how many there were; failing that, time divided by the period does.
static void count_samples(Reader *reader)
{
    Profile *profile = reader->profile;
    const char *timed = string_at(reader, reader->period_type.values[VALUE_TYPE_NAME]);
    int64_t samples = 0;
    size_t column = 0;
    if (profile_find_column(profile, "samples", &column, NULL))
        samples = profile_total(profile, column);
    else if (timed && reader->period > 1 && reader->period <= INT64_MAX &&
             profile_find_column(profile, timed, &column, NULL) &&
             column_nanoseconds(profile_column(profile, column)) > 0)
        samples = profile_total(profile, column) / (int64_t)reader->period;
    for (column = 0; samples > 0 && column < profile_column_count(profile); column++)
        profile_count_samples(profile, column, samples);
}

static bool read_profile(Reader *reader, Diagnostics *diagnostics, GError **error)
{
    bool whole = read_tables(reader);
    if (reader->sample_types->len > PROFILE_MOST_COLUMNS)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "more than the limit of %d sample types; record fewer", PROFILE_MOST_COLUMNS);
    reader->damaged |= !reader->sample_types->len || !reader->strings->len;
    g_autofree uint32_t *known_functions = g_new0(uint32_t, reader->functions->len);
    reader->known_functions = known_functions;
    if (!reader->damaged) {
        add_columns(reader);
        read_locations_and_comments(reader);
        read_samples(reader);
        count_samples(reader);
    }
    if (reader->frames_left < 0)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "its samples have more than the limit of %d frames for each byte; it may be "
                    "damaged, so record it again",
                    MOST_FRAMES_PER_BYTE);
    if (reader->damaged)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "the pprof profile is %s: it lacks names or locations that its samples need",
                    whole ? "damaged or cut short" : "cut short");
    if (!whole)
        diagnostics_warn(diagnostics, "cut-short", NULL, NULL,
                         "the profile is cut short, so it may show only part of the cost");
    return true;
}

Profile *pprof_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error)
{
    g_autoptr(Profile) profile = profile_new();
    g_autoptr(GPtrArray) strings = g_ptr_array_new();
    g_autoptr(GArray) sample_types = g_array_new(false, false, sizeof(Numbers));
    g_autoptr(GArray) mappings = g_array_new(false, false, sizeof(Numbers));
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(Numbers));
    g_autoptr(GArray) locations = g_array_new(false, false, sizeof(FrameRange));
    g_autoptr(GArray) frames = g_array_new(false, false, sizeof(FrameId));
    g_autoptr(GHashTable) mapping_ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) function_ids = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) location_ids = g_hash_table_new(NULL, NULL);
    Reader reader = {
        .file = cursor_over(data, size),
        .profile = profile,
        .frames_left = FREE_FRAMES + MOST_FRAMES_PER_BYTE * (int64_t)size,
        .strings = strings,
        .sample_types = sample_types,
        .mappings = mappings,
        .functions = functions,
        .locations = locations,
        .frames = frames,
        .mapping_ids.rest = mapping_ids,
        .function_ids.rest = function_ids,
        .location_ids.rest = location_ids,
    };
    return read_profile(&reader, diagnostics, error) ? g_steal_pointer(&profile) : NULL;
}
