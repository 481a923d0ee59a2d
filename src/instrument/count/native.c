// Starts commands on tare's own engine, and sums their records into regions.
#include "base/companion.h"
#include "base/error.h"
#include "base/process.h"
#include "instrument/count/record_file.h"
#include "instrument/count/source.h"

#include <sys/resource.h>

static const char ENGINE_PATH[] = "runtime/counter/tare-counter";

// A part of a record, and the region that it belongs to or ends.
typedef struct {
    Part part;
    RecordId record;
    RecordPart counted;
    RecordEvents modelled;
    char *name;
    bool in_child;  // of a process that was started inside a region, and asked for none itself
    RecordId owner; // in that case the record of the region,
    uint64_t epoch; // and which of its regions
} Piece;

typedef struct {
    GArray *pieces; // of Piece
    uint32_t disturbances;
    GPtrArray *unfinished; // for each such record, the key of the region that it was started in
} Records;

static void piece_clear(Piece *piece)
{
    g_free(piece->part.path);
    g_free(piece->name);
}

bool native_is_installed(void)
{
    g_autofree char *engine = companion_path(ENGINE_PATH, NULL);
    return engine != NULL;
}

// The engine could not even be loaded under a low limit, and so could not say why.
bool native_has_room(const Trial *trial)
{
    struct rlimit all, data;
    return getrlimit(RLIMIT_AS, &all) == 0 && getrlimit(RLIMIT_DATA, &data) == 0 &&
           MIN(all.rlim_cur, data.rlim_cur) >= record_address_space(trial->detail != DETAIL_TOTALS);
}

// These would act on the engine's own loader.
static void hide_loader_variables(Command *command)
{
    for (char **variable = command->environment; *variable; variable++) {
        if (!g_str_has_prefix(*variable, "LD_"))
            continue;
        g_autofree char *plain = *variable;
        *variable = g_strconcat(RECORD_VARIABLE_PREFIX, plain, NULL);
    }
}

// Whether a Go program makes one more collection can hang on a few bytes, which no layout moves.
// Its pace is spelt with three digits, so that the environment keeps its size.
static void vary_collector(Trial *trial)
{
    static const char *const PACES[] = {"100", "090", "110", "083", "120", "095",
                                        "105", "087", "115", "080", "098", "125"};
    if (trial->world.layout > 0 && !g_environ_getenv(trial->command->environment, "GOGC"))
        command_setenv(trial->command, "GOGC", PACES[trial->world.layout % G_N_ELEMENTS(PACES)]);
}

static void add_number(GStrvBuilder *words, const char *option, int64_t number)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, number);
    g_strv_builder_add_many(words, option, text, NULL);
}

bool native_prepare(Counts *counts, Trial *trial, const InstrumentSettings *settings,
                    GError **error)
{
    g_autofree char *engine = companion_path(ENGINE_PATH, error);
    if (!engine)
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, engine, "--output", counts->source->directory, NULL);
    if (settings->secret_path)
        g_strv_builder_add_many(words, "--secret", settings->secret_path, NULL);
    g_autofree char *date =
        g_strdup_printf("%" G_GINT64_FORMAT ".%06d", trial->date_us / G_USEC_PER_SEC,
                        (int)(trial->date_us % G_USEC_PER_SEC));
    g_strv_builder_add_many(words, "--date", date, NULL);
    add_number(words, "--random-world", trial->world.random);
    add_number(words, "--layout-world", trial->world.layout);
    add_number(words, "--clock-world", trial->world.clock);
    if (settings->cpu_profile)
        g_strv_builder_add_many(words, "--cpu", settings->cpu_profile, NULL);
    if (counts->source->mode == MODE_CYCLES)
        g_strv_builder_add(words, "--cycles");
    if (counts->source->extent == EXTENT_REGIONS && !trial->counts_from_start)
        g_strv_builder_add(words, "--regions");
    if (trial->asks_for_details)
        g_strv_builder_add(words, "--late");
    for (char **request = trial->requests_at; request && *request; request++)
        g_strv_builder_add_many(words, "--request-at", *request, NULL);
    if (trial->detail == DETAIL_NAMED_PROFILE)
        g_strv_builder_add(words, "--more-stacks");
    if (trial->detail != DETAIL_TOTALS) {
        g_strv_builder_add(words, "--profile");
        for (char **glob = trial->skip_objects; *glob; glob++)
            g_strv_builder_add_many(words, "--skip-object", *glob, NULL);
    }
    g_strv_builder_add(words, "--");
    g_auto(GStrv) prefix = g_strv_builder_end(words);
    if (trial->wrapper_variable) {
        g_autofree char *lines = g_strjoinv("\n", prefix);
        command_setenv(trial->command, trial->wrapper_variable, lines);
        return true;
    }
    command_insert(trial->command, 0, (const char *const *)prefix);
    hide_loader_variables(trial->command);
    vary_collector(trial);
    return true;
}

bool native_mark(const Counts *counts, GError **error)
{
    g_autofree char *engine = companion_path(ENGINE_PATH, error);
    if (!engine)
        return false;
    g_autoptr(Command) command = command_new(
        (const char *[]){engine, "--output", counts->source->directory, "--mark", NULL});
    return command_run(command, NULL, error);
}

static const char *describe_disturbances(uint32_t disturbances)
{
    if (disturbances & RECORD_MOVED_BY_PROCESSES)
        return "child processes";
    if (disturbances & RECORD_MOVED_BY_SIGNAL)
        return "signals";
    if (disturbances & RECORD_MOVED_BY_BLOCKING)
        return "threads that wait in the kernel";
    if (disturbances == RECORD_MOVED_BY_DATE)
        return "the time of day, which it reads after writing files";
    return disturbances ? "input from other processes" : NULL;
}

// A process that was killed has no last part, but its header has the count up to its last system
// call.
static void add_unfinished_piece(const RecordHeader *header, const Part *empty, GArray *pieces,
                                 size_t first)
{
    uint64_t rest = header->instructions;
    for (size_t i = first; i < pieces->len; i++)
        rest -= MIN(rest, g_array_index(pieces, Piece, i).counted.instructions);
    Piece piece = {*empty,
                   header->id,
                   {rest, .kind = RECORD_PART_LAST, .marks = header->marks},
                   .in_child = header->region_owner.pid && pieces->len == first,
                   .owner = header->region_owner,
                   .epoch = header->region_epoch};
    g_array_append_val(pieces, piece);
}

static void read_pieces(RecordFile *record, const char *path, GArray *pieces,
                        GArray *module_offsets)
{
    const RecordHeader *header = &record->header;
    size_t first = pieces->len;
    size_t start = record_file_offset(record);
    RecordChunkType type;
    Cursor body;
    RecordEvents modelled = {0};
    for (size_t offset = start; record_file_next(record, &type, &body);
         offset = record_file_offset(record)) {
        if (type == RECORD_MODULE)
            g_array_append_val(module_offsets, offset);
        if (type == RECORD_TOTALS)
            record_read(&body, &modelled, sizeof modelled);
        Piece piece = {.record = header->id, .modelled = modelled};
        if (type != RECORD_PART || !record_read(&body, &piece.counted, sizeof piece.counted))
            continue;
        piece.name = g_strdup(cursor_string(&body) ?: "");
        piece.part = (Part){g_strdup(path), header->id.pid, start, record_file_offset(record)};
        start = piece.part.end;
        piece.in_child = header->region_owner.pid && piece.counted.kind == RECORD_PART_LAST &&
                         pieces->len == first;
        piece.owner = header->region_owner;
        piece.epoch = header->region_epoch;
        g_array_append_val(pieces, piece);
    }
    if (header->state == RECORD_UNFINISHED && header->instructions)
        add_unfinished_piece(header, &(Part){g_strdup(path), header->id.pid, start, start}, pieces,
                             first);
}

static char *region_key(RecordId record, uint64_t epoch)
{
    return g_strdup_printf("%d-%u-%" G_GUINT64_FORMAT, record.pid, record.serial, epoch);
}

static char *describe_conditions(const RecordHeader *header, Mode mode)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "rules %u, %s", header->rules_version, header->cpu);
    if (header->added_extensions[0])
        g_string_append_printf(text, " with %s", header->added_extensions);
    if (mode == MODE_CYCLES)
        g_string_append_printf(text, ", model %d", RECORD_MODEL_VERSION);
    return g_string_free(text, false);
}

static bool read_record(Counts *counts, const char *path, Records *records, GError **error)
{
    g_auto(RecordFile) record = {0};
    if (!record_file_open(&record, path, error))
        return false;
    const RecordHeader *header = &record.header;
    if (header->state == RECORD_REFUSED && !counts->source->refusal)
        counts->source->refusal = g_utf8_make_valid(header->cause, -1);
    if (!counts->conditions && header->rules_version)
        counts->conditions = describe_conditions(header, counts->source->mode);
    if (!counts->hidden_extensions && header->uses & RECORD_USES_EXTENSIONS &&
        header->hidden_extensions[0])
        counts->hidden_extensions = g_utf8_make_valid(header->hidden_extensions, -1);
    if (counts->source->jit_files && header->id.pid)
        jit_files_note_process(counts->source->jit_files, header->id.pid);
    records->disturbances |= header->disturbances;
    counts->may_fill_time |= record_may_fill_time(header);
    counts->clock_reads += header->clock_reads;
    if (header->state == RECORD_UNFINISHED)
        g_ptr_array_add(records->unfinished,
                        region_key(header->region_owner, header->region_epoch));
    GArray *module_offsets = g_array_new(false, false, sizeof(size_t));
    g_hash_table_insert(counts->source->module_offsets, g_strdup(path), module_offsets);
    read_pieces(&record, path, records->pieces, module_offsets);
    return true;
}

static void add_piece(Region *region, const Piece *piece)
{
    int64_t events[EVENT_COUNT] = {[EVENT_INSTRUCTIONS] = piece->counted.instructions};
    memcpy(events + EVENT_MODELLED, piece->modelled.totals, sizeof piece->modelled.totals);
    region_add_part(region, &piece->part, events);
    region->drew_random_bytes |= (piece->counted.uses & RECORD_USES_RANDOM) != 0;
    region->unsteady = region->unsteady ?: describe_disturbances(piece->counted.disturbances);
}

static void gather_whole(Counts *counts, const Records *records)
{
    if (records->pieces->len == 0)
        return;
    Region *region = region_new("");
    region->unsteady = describe_disturbances(records->disturbances);
    for (size_t i = 0; i < records->pieces->len; i++)
        add_piece(region, &g_array_index(records->pieces, Piece, i));
    if (records->unfinished->len > 0 && !counts->failure && !counts->source->refusal)
        region_lose_process(region, counts->source);
    g_ptr_array_add(counts->regions, region);
}

static void gather_marked(Counts *counts, const Records *records)
{
    Region *region = region_new("");
    for (size_t i = 0; i < records->pieces->len; i++) {
        const Piece *piece = &g_array_index(records->pieces, Piece, i);
        if (piece->counted.marks == 1)
            add_piece(region, piece);
    }
    g_ptr_array_add(counts->regions, region);
}

static void gather_regions(Counts *counts, const Records *records)
{
    const GArray *pieces = records->pieces;
    g_autoptr(GHashTable) regions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        if (piece->counted.kind == RECORD_PART_LAST) {
            counts->undumped_instructions = cost_add(
                counts->undumped_instructions, piece->in_child ? 0 : piece->counted.instructions);
            continue;
        }
        Region *region = region_new(piece->name);
        add_piece(region, piece);
        g_ptr_array_add(counts->regions, region);
        g_hash_table_insert(regions, region_key(piece->record, piece->counted.epoch), region);
    }
    for (size_t i = 0; i < pieces->len; i++) {
        const Piece *piece = &g_array_index(pieces, Piece, i);
        g_autofree char *key = piece->in_child ? region_key(piece->owner, piece->epoch) : NULL;
        Region *region = key ? g_hash_table_lookup(regions, key) : NULL;
        if (region)
            add_piece(region, piece);
    }
    for (size_t i = 0; i < records->unfinished->len; i++) {
        Region *region = g_hash_table_lookup(regions, records->unfinished->pdata[i]);
        if (region && !counts->source->refusal)
            region_lose_process(region, counts->source);
    }
}

bool native_collect(Counts *counts, GError **error)
{
    g_autoptr(GPtrArray) paths = source_list_files(counts->source, error);
    if (!paths)
        return false;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    g_array_set_clear_func(pieces, (GDestroyNotify)piece_clear);
    g_autoptr(GPtrArray) unfinished = g_ptr_array_new_with_free_func(g_free);
    Records records = {.pieces = pieces, .unfinished = unfinished};
    for (size_t i = 0; i < paths->len; i++) {
        if (g_str_has_suffix(paths->pdata[i], RECORD_SUFFIX) &&
            !read_record(counts, paths->pdata[i], &records, error))
            return false;
    }
    if (counts->source->extent == EXTENT_REGIONS)
        gather_regions(counts, &records);
    else if (counts->source->extent == EXTENT_MARKED)
        gather_marked(counts, &records);
    else
        gather_whole(counts, &records);
    return true;
}
