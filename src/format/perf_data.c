#include "format/perf_data.h"

#include "base/error.h"
#include "format/perf_recording.h"

#include <inttypes.h>
#include <zstd.h>

#define MAGIC "PERFILE2"
#define BIG_ENDIAN_MAGIC "2ELIFREP"
#define FIRST_VERSION_MAGIC "PERFFILE"

enum { MAGIC_SIZE = 8, PIPE_HEADER_SIZE = 16, SECTION_SIZE = 16, FEATURE_WORDS = 4 };
enum { MAX_EVENTS = 1024, FREE_EXPANSION = 16 << 20, MAX_EXPANSION_RATIO = 1000 };
enum { EXPANSION_STEP = 1 << 17 };

// The records that perf adds to the kernel's.
enum {
    RECORD_ATTRIBUTES = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE = 71,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_ALIGNED = 83,
    MAX_RECORD_TYPE = 255,
};
enum { FEATURE_BUILD_IDS = 2, FEATURE_EVENT_NAMES = 12, EVENT_UPDATE_NAME = 2 };
enum { MISC_BUILD_ID_HAS_SIZE = 1 << 15 };

static const char CUT_SHORT[] = "is cut short";

typedef struct {
    Cursor file;
    PerfEvents *events;
    PerfRecording *recording;
    ZSTD_DStream *decompressor; // one stream runs through all compressed records
    GByteArray *expanded;       // its output that is not yet a whole record
    uint64_t expansion_left;
    const char *damage; // the first that was met, to follow "the recording "
    bool has_too_many_events, expands_too_much;
} Reader;

static bool has_magic(const void *data, size_t size, const char *magic)
{
    return size >= MAGIC_SIZE && memcmp(data, magic, MAGIC_SIZE) == 0;
}

bool perf_data_recognise(const void *data, size_t size)
{
    return has_magic(data, size, MAGIC) || has_magic(data, size, BIG_ENDIAN_MAGIC) ||
           has_magic(data, size, FIRST_VERSION_MAGIC);
}

static bool note_damage(Reader *reader, const char *damage)
{
    if (!reader->damage)
        reader->damage = damage;
    return false;
}

static bool note_cut(Reader *reader)
{
    return note_damage(reader, CUT_SHORT);
}

// As much of the section that `header` points to as the file holds.
static Cursor take_section(Reader *reader, Cursor *header)
{
    Cursor rest = reader->file;
    cursor_bytes(&rest, cursor_u64(header));
    uint64_t size = cursor_u64(header);
    if (header->overrun || (size > 0 && size > rest.left))
        note_cut(reader);
    return cursor_take(&rest, MIN(size, rest.left));
}

static bool add_event(Reader *reader, Cursor attributes, Cursor ids)
{
    reader->has_too_many_events = reader->events->all->len == MAX_EVENTS;
    if (attributes.overrun || attributes.left < PERF_ATTR_SIZE_VER0 || reader->has_too_many_events)
        return note_damage(reader, "describes an event wrongly");
    perf_events_add(reader->events, attributes, ids);
    return true;
}

static void read_build_id(Reader *reader, const PerfRecord *record)
{
    Cursor body = record->body;
    cursor_u32(&body); // the machine
    const uint8_t *bytes = cursor_bytes(&body, BUILD_ID_MAX_SIZE);
    uint8_t stated_size = cursor_u32(&body);
    size_t size = record->misc & MISC_BUILD_ID_HAS_SIZE ? stated_size : BUILD_ID_MAX_SIZE;
    const char *path = cursor_string(&body);
    if (!body.overrun)
        perf_recording_set_build_id(reader->recording, path, build_id_from(bytes, size));
}

static void name_event(PerfEvent *event, Cursor text)
{
    const char *name = cursor_string(&text);
    if (event && name) {
        g_free(event->name);
        event->name = g_strdup(name);
    }
}

static void read_event_names(Reader *reader, Cursor section)
{
    uint32_t count = cursor_u32(&section), attributes_size = cursor_u32(&section);
    for (uint32_t i = 0; i < count && i < reader->events->all->len; i++) {
        cursor_bytes(&section, attributes_size);
        uint64_t id_count = cursor_u32(&section);
        Cursor name = cursor_take(&section, cursor_u32(&section));
        Cursor ids = cursor_take(&section, id_count * sizeof(uint64_t));
        name_event(perf_events_find(reader->events, cursor_u64(&ids))
                       ?: reader->events->all->pdata[i],
                   name);
    }
}

static void read_feature(Reader *reader, uint64_t feature, Cursor section)
{
    PerfRecord record;
    if (feature == FEATURE_EVENT_NAMES)
        read_event_names(reader, section);
    while (feature == FEATURE_BUILD_IDS && perf_record_next(&section, &record))
        read_build_id(reader, &record);
}

static bool read_attributes_record(Reader *reader, Cursor body)
{
    Cursor start = body;
    cursor_u32(&start); // the event's type, before the size of its attributes
    Cursor attributes = cursor_take(&body, cursor_u32(&start) ?: PERF_ATTR_SIZE_VER0);
    return add_event(reader, attributes, body);
}

// Any record but a compressed one.
static bool read_record(Reader *reader, const PerfRecord *record)
{
    Cursor body = record->body;
    if (record->type == 0 || record->type > MAX_RECORD_TYPE)
        return note_damage(reader, "holds a record of no known type");
    if (record->type == RECORD_ATTRIBUTES)
        return read_attributes_record(reader, body);

    if (record->type < RECORD_ATTRIBUTES) {
        perf_recording_add(reader->recording, record);
    } else if (record->type == RECORD_FINISHED_ROUND) {
        perf_recording_end_round(reader->recording);
    } else if (record->type == RECORD_BUILD_ID) {
        read_build_id(reader, record);
    } else if (record->type == RECORD_FEATURE) {
        uint64_t feature = cursor_u64(&body);
        read_feature(reader, feature, body);
    } else if (record->type == RECORD_EVENT_UPDATE && cursor_u64(&body) == EVENT_UPDATE_NAME) {
        PerfEvent *event = perf_events_find(reader->events, cursor_u64(&body));
        name_event(event, body);
    }
    return true;
}

// Whether what is left could not be the start of a record.
static bool has_bad_size(Cursor rest)
{
    cursor_bytes(&rest, offsetof(struct perf_event_header, size));
    return cursor_u16(&rest) < PERF_HEADER_SIZE && !rest.overrun;
}

static bool read_expanded(Reader *reader)
{
    Cursor rest = cursor_over(reader->expanded->data, reader->expanded->len);
    for (PerfRecord record; perf_record_next(&rest, &record);) {
        if (!read_record(reader, &record))
            return false;
    }
    if (has_bad_size(rest))
        return note_damage(reader, "holds a record of an impossible size");
    g_byte_array_remove_range(reader->expanded, 0, reader->expanded->len - rest.left);
    return true;
}

static bool read_compressed(Reader *reader, const PerfRecord *record)
{
    Cursor body = record->body;
    if (record->type == RECORD_COMPRESSED_ALIGNED)
        body = cursor_take(&body, cursor_u64(&body));
    if (!reader->decompressor)
        reader->decompressor = ZSTD_createDStream();

    reader->expansion_left += MAX_EXPANSION_RATIO * body.left;
    ZSTD_inBuffer input = {body.at, body.left, 0};
    for (bool is_full = false; is_full || input.pos < input.size;) {
        size_t kept = reader->expanded->len;
        g_byte_array_set_size(reader->expanded, kept + EXPANSION_STEP);
        ZSTD_outBuffer output = {reader->expanded->data + kept, EXPANSION_STEP, 0};
        bool failed = ZSTD_isError(ZSTD_decompressStream(reader->decompressor, &output, &input));
        g_byte_array_set_size(reader->expanded, kept + output.pos);
        reader->expands_too_much = output.pos > reader->expansion_left;
        if (failed || reader->expands_too_much)
            return note_damage(reader, "holds damaged compressed data");
        reader->expansion_left -= output.pos;
        if (!read_expanded(reader))
            return false;
        is_full = output.pos == output.size;
    }
    return !body.overrun || note_damage(reader, "holds damaged compressed data");
}

// Two kinds of record are followed by data that their size leaves out.
static uint64_t trailing_size(PerfRecord record)
{
    if (record.type == RECORD_TRACING_DATA)
        return cursor_u32(&record.body);
    return record.type == RECORD_AUXTRACE ? cursor_u64(&record.body) : 0;
}

static void read_records(Reader *reader, Cursor data)
{
    for (PerfRecord record; perf_record_next(&data, &record);) {
        bool is_compressed =
            record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED_ALIGNED;
        if (!(is_compressed ? read_compressed(reader, &record) : read_record(reader, &record)))
            return;
        cursor_bytes(&data, trailing_size(record));
    }
    if (has_bad_size(data))
        note_damage(reader, "holds a record of an impossible size");
    if (data.left > 0 || data.overrun || reader->expanded->len > 0)
        note_cut(reader);
}

// A table of sections follows the data, with an entry for each bit that is set.
static void read_features(Reader *reader, Cursor bits, Cursor table)
{
    for (uint64_t word = 0; word < FEATURE_WORDS; word++) {
        for (uint64_t left = cursor_u64(&bits); left; left &= left - 1)
            read_feature(reader, 64 * word + __builtin_ctzll(left), take_section(reader, &table));
    }
}

static void read_sections(Reader *reader, Cursor header)
{
    uint64_t entry_size = cursor_u64(&header);
    Cursor entries = take_section(reader, &header);
    for (size_t ids_left = reader->file.left; entries.left > 0;) {
        Cursor attributes = cursor_take(&entries, entry_size - SECTION_SIZE);
        Cursor ids = take_section(reader, &entries);
        ids.left = MIN(ids.left, ids_left);
        ids_left -= ids.left;
        if (entries.overrun || !add_event(reader, attributes, ids))
            return;
    }

    Cursor data = take_section(reader, &header);
    if (data.overrun || header.overrun)
        return;
    Cursor after = reader->file;
    cursor_bytes(&after, data.at + data.left - reader->file.at);
    cursor_bytes(&header, SECTION_SIZE); // event types, which perf no longer writes
    if (data.left > 0) {
        read_features(reader, header, after);
    } else {
        // perf fills in the size, and adds the features, when it ends.
        note_damage(reader, "was not finished, as when perf is killed");
        data = after;
    }
    read_records(reader, data);
}

static void read_file(Reader *reader)
{
    Cursor rest = reader->file;
    cursor_bytes(&rest, MAGIC_SIZE);
    uint64_t header_size = cursor_u64(&rest);
    if (header_size == PIPE_HEADER_SIZE)
        read_records(reader, rest);
    else
        read_sections(reader, cursor_take(&rest, header_size - PIPE_HEADER_SIZE));
}

typedef struct {
    size_t period, samples;
    bool is_shown;
} EventColumns;

typedef struct {
    Profile *profile;
    EventColumns *columns; // by event
} Costs;

static bool is_dummy(const PerfEvent *event)
{
    return event->attributes.type == PERF_TYPE_SOFTWARE &&
           event->attributes.config == PERF_COUNT_SW_DUMMY;
}

static size_t add_unique_column(Profile *profile, GHashTable *taken, const char *name,
                                const char *unit)
{
    if (g_hash_table_add(taken, g_strdup(name)))
        return profile_add_column(profile, name, unit);
    g_autofree char *numbered = g_strdup_printf("%s #%zu", name, profile_column_count(profile));
    return profile_add_column(profile, numbered, unit);
}

// The dummy event only carries mappings.
static EventColumns *add_columns(Profile *profile, const GPtrArray *events)
{
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EventColumns *columns = g_new0(EventColumns, events->len);
    for (size_t i = 0; i < events->len; i++) {
        const PerfEvent *event = events->pdata[i];
        bool is_first = profile_column_count(profile) == 0;
        if (is_dummy(event) && !(is_first && i + 1 == events->len))
            continue;
        g_autofree char *name = perf_event_name(event);
        g_autofree char *samples =
            is_first ? g_strdup("samples") : g_strconcat(name, " samples", NULL);
        columns[i].period =
            add_unique_column(profile, taken, name, perf_event_is_clock(event) ? "ns" : "count");
        columns[i].samples = add_unique_column(profile, taken, samples, "count");
        columns[i].is_shown = true;
    }
    return columns;
}

static void add_costs(const NamedSample *sample, void *context)
{
    const Costs *costs = context;
    EventColumns columns = costs->columns[sample->event];
    if (!columns.is_shown)
        return;
    profile_add_cost(costs->profile, sample->stack, columns.period,
                     (int64_t)MIN(sample->period, INT64_MAX));
    profile_add_cost(costs->profile, sample->stack, columns.samples, 1);
    profile_count_samples(costs->profile, columns.period, 1);
    profile_count_samples(costs->profile, columns.samples, 1);
}

static bool finish(Reader *reader, Profile *profile, Diagnostics *diagnostics, GError **error)
{
    if (reader->has_too_many_events)
        return fail(error, TARE_ERROR_BAD_DATA, "more than the limit of %d events; record fewer",
                    MAX_EVENTS);
    if (reader->expands_too_much)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "its compressed records expand more than the limit of %d times; record without "
                    "-z, or open the output of `perf script`",
                    MAX_EXPANSION_RATIO);
    if (reader->events->all->len == 0)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "the perf.data file is cut short or damaged before its first event");

    g_autofree EventColumns *columns = add_columns(profile, reader->events->all);
    PerfTally tally =
        perf_recording_finish(reader->recording, add_costs, &(Costs){profile, columns});
    if (tally.malformed)
        note_damage(reader, "holds records that do not fit their event");
    if (reader->damage)
        diagnostics_warn(diagnostics, reader->damage == CUT_SHORT ? "cut-short" : "damaged-profile",
                         NULL, "record it again for a full profile",
                         "the recording %s; its %" PRIu64 " whole samples were kept",
                         reader->damage, tally.samples);
    if (tally.lost)
        diagnostics_warn(diagnostics, "lost-samples", NULL,
                         "record with a lower frequency (-F) or a larger buffer (-m)",
                         "the kernel dropped %" PRIu64 " records while recording", tally.lost);
    return true;
}

Profile *perf_data_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error)
{
    if (!has_magic(data, size, MAGIC)) {
        fail(error, TARE_ERROR_BAD_DATA, "%s; the output of `perf script` can be read instead",
             has_magic(data, size, BIG_ENDIAN_MAGIC) ? "a perf.data file from a big-endian machine"
                                                     : "not a perf.data file of version 2");
        return NULL;
    }

    g_autoptr(Profile) profile = profile_new();
    g_autoptr(PerfEvents) events = perf_events_new();
    g_autoptr(ModuleSet) modules = module_set_new(NULL, diagnostics);
    g_autoptr(JitFiles) jit_files = jit_files_existing();
    g_autoptr(PerfRecording) recording =
        perf_recording_new((PerfSetting){events, modules, jit_files, profile, diagnostics});
    g_autoptr(GByteArray) expanded = g_byte_array_new();
    Reader reader = {
        .file = cursor_over(data, size),
        .events = events,
        .recording = recording,
        .expanded = expanded,
        .expansion_left = FREE_EXPANSION,
    };
    read_file(&reader);
    ZSTD_freeDStream(reader.decompressor);
    return finish(&reader, profile, diagnostics, error) ? g_steal_pointer(&profile) : NULL;
}
