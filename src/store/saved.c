#include "store/saved.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "format/packed_profile.h"
#include "store/codec.h"
#include "store/edits_codec.h"

#include <string.h>

enum { LARGEST_BYTES = 1 << 30, MOST_METRICS = 10000 };
#define MARK "tare_format"

static json_t *write_profiles(const Benchmark *benchmark)
{
    json_t *profiles = json_object();
    for (size_t slot = 0; slot < PROFILE_SLOTS; slot++) {
        const Profile *profile = *benchmark_profile_slot(benchmark, slot);
        if (!profile)
            continue;
        g_autoptr(GBytes) packed = packed_profile_write(profile);
        g_autofree char *text =
            g_base64_encode(g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
        json_object_set_new(profiles, profile_slot_name(slot), json_string_nocheck(text));
    }
    return profiles;
}

static json_t *write_run(const Run *run)
{
    json_t *object = codec_write_run(run);
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        json_t *benchmark = codec_write_benchmark(run->benchmarks->pdata[i]);
        json_object_set_new(benchmark, "profiles", write_profiles(run->benchmarks->pdata[i]));
        json_array_append_new(benchmarks, benchmark);
    }
    json_object_set_new(object, "benchmarks", benchmarks);
    if (run->edits)
        json_object_set_new(object, "edits", edits_codec_write(run->edits));
    return object;
}

GString *saved_write(const Record *record)
{
    g_autoptr(json_t) document = json_pack(
        "{s:i, s:i, s:i, s:s*, s:s*}", MARK, STORE_FORMAT, "shard", record->shard, "shard_count",
        record->shard_count, "split", record->split, "sources", record->sources);
    json_object_update_new(document, json_document(record_head(record)->diagnostics));
    if (record_base(record))
        json_object_set_new(document, "base", write_run(record_base(record)));
    if (record->run_count > 2) {
        json_t *others = json_array();
        for (size_t side = 1; side + 1 < record->run_count; side++)
            json_array_append_new(others, write_run(record->runs[side]));
        json_object_set_new(document, "others", others);
    }
    json_object_set_new(document, "head", write_run(record_head(record)));
    GString *text = g_string_new(NULL);
    json_append_exact(text, document);
    return g_string_append_c(text, '\n');
}

static bool has_mark(const char *text, size_t size)
{
    static const char KEY[] = "\"" MARK "\":";
    return memmem(text, size, KEY, strlen(KEY)) != NULL;
}

// tare writes the mark first, but a tool such as jq may have sorted it to the end.
bool saved_recognise(const void *data, size_t size)
{
    g_autofree char *start = g_strchug(text_decode(data, MIN(size, 256), NULL));
    return *start == '{' && (strstr(start, "\"" MARK "\"") == start + strspn(start, "{ \t\n") ||
                             has_mark(data, MIN(size, LARGEST_BYTES)));
}

static bool read_profiles(Benchmark *benchmark, const json_t *profiles, GError **error)
{
    for (size_t slot = 0; slot < PROFILE_SLOTS; slot++) {
        const char *text = json_text_member(profiles, profile_slot_name(slot));
        if (!text)
            continue;
        gsize size = 0;
        g_autofree guchar *packed = g_base64_decode(text, &size);
        if (!(*benchmark_profile_slot(benchmark, slot) = packed_profile_read(packed, size, error)))
            return false;
    }
    return true;
}

static bool check_size(const json_t *benchmark, GError **error)
{
    return (json_array_size(json_object_get(benchmark, "metrics")) <= MOST_METRICS &&
            json_array_size(json_object_get(benchmark, "observed")) <= MOST_METRICS) ||
           fail(error, TARE_ERROR_BAD_DATA, "a benchmark has more than %d metrics", MOST_METRICS);
}

static Run *read_run(const json_t *object, GError **error)
{
    g_autoptr(Run) run = codec_read_run(object, error);
    const json_t *edits = json_object_get(object, "edits");
    if (run && edits && !(run->edits = edits_codec_read(edits, error)))
        return NULL;
    const json_t *benchmarks = json_object_get(object, "benchmarks");
    for (size_t i = 0; run && i < json_array_size(benchmarks); i++) {
        const json_t *item = json_array_get(benchmarks, i);
        Benchmark *benchmark =
            check_size(item, error) ? codec_read_benchmark(run, item, error) : NULL;
        if (!benchmark || !read_profiles(benchmark, json_object_get(item, "profiles"), error))
            return NULL;
    }
    return g_steal_pointer(&run);
}

static bool read_side(Record *record, const json_t *object, GError **error)
{
    Run *run = read_run(object, error);
    if (run)
        record_take_run(record, run);
    return run != NULL;
}

static bool read_record(Record *record, const json_t *document, GError **error)
{
    double shard = json_amount_member(document, "shard", 0);
    double shard_count = json_amount_member(document, "shard_count", 0);
    if (shard < 1 || shard > shard_count || shard_count > MOST_SHARDS)
        return fail(error, TARE_ERROR_BAD_DATA, "its shard number is out of range");
    record->shard = shard;
    record->shard_count = shard_count;
    record->split = g_strdup(json_text_member(document, "split"));
    record->sources = g_strdup(json_text_member(document, "sources"));
    const json_t *base = json_object_get(document, "base");
    const json_t *others = json_object_get(document, "others");
    if (json_array_size(others) > MOST_SIDES - 2)
        return fail(error, TARE_ERROR_BAD_DATA, "it has more than %d sides", MOST_SIDES);
    bool read = !base || read_side(record, base, error);
    for (size_t i = 0; i < json_array_size(others); i++)
        read = read && read_side(record, json_array_get(others, i), error);
    return read && read_side(record, json_object_get(document, "head"), error);
}

Record *saved_parse(const void *data, size_t size, GError **error)
{
    if (!saved_recognise(data, size)) {
        fail(error, TARE_ERROR_BAD_DATA,
             "not a saved run; write one with --save, which keeps more than --format json does");
        return NULL;
    }
    if (size > LARGEST_BYTES) {
        fail(error, TARE_ERROR_BAD_DATA,
             "a saved run may have %d GiB; split the work with --shard or --filter",
             LARGEST_BYTES >> 30);
        return NULL;
    }
    size_t length = 0;
    g_autofree char *text = text_decode(data, size, &length);
    g_autoptr(json_t) document = json_parse(text, length, error);
    if (json_amount_member(document, MARK, 0) > STORE_FORMAT) {
        fail(error, TARE_ERROR_BAD_DATA, "saved by a newer tare, in format %g; upgrade to read it",
             json_amount_member(document, MARK, 0));
        return NULL;
    }
    g_autoptr(Record) record = record_new(NULL, NULL);
    if (document && read_record(record, document, error))
        return g_steal_pointer(&record);
    g_prefix_error(error, "this saved run is damaged or cut short: ");
    return NULL;
}

Record *saved_read(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, LARGEST_BYTES, error);
    if (!bytes)
        return NULL;
    Record *record = saved_parse(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
    if (!record)
        g_prefix_error(error, "%s: ", path);
    return record;
}
