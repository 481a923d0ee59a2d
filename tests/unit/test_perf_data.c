#include "format/perf_data.h"

#include <linux/perf_event.h>
#include <zstd.h>

enum { SAMPLE_COUNT = 20, PERIOD = 1000, ATTRIBUTES_RECORD = 64, PIPE_HEADER_SIZE = 16 };
enum { COMPRESSED = 81, COMPRESSED_ALIGNED = 83, SAMPLE_SIZE = 32 };

static void add_record(GByteArray *out, uint32_t type, const void *body, size_t size)
{
    struct perf_event_header header = {type, PERF_RECORD_MISC_USER, sizeof header + size};
    g_byte_array_append(out, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(out, body, size);
}

// Its attributes are longer than any kernel's yet.
static GByteArray *new_pipe(void)
{
    struct {
        struct perf_event_attr known;
        uint64_t unknown[20];
    } attributes = {{
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD,
    }};
    GByteArray *file = g_byte_array_new();
    g_byte_array_append(file, (const uint8_t *)"PERFILE2\x10\0\0\0\0\0\0\0", PIPE_HEADER_SIZE);
    add_record(file, ATTRIBUTES_RECORD, &attributes, sizeof attributes);
    return file;
}

static void add_samples(GByteArray *out)
{
    for (uint64_t i = 0; i < SAMPLE_COUNT; i++)
        add_record(out, PERF_RECORD_SAMPLE, (uint64_t[]){0x1000 + i, 1, PERIOD}, 3 * sizeof i);
}

// The samples that were read, or -1 if the file was refused.
static int64_t read_samples(const uint8_t *data, size_t size, bool *is_damaged)
{
    g_autofree void *exact = g_memdup2(data, size);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile = perf_data_read(exact, size, diagnostics, &error);
    g_assert_true(!profile != !error);
    *is_damaged = diagnostics_count(diagnostics) > 0;
    return profile ? profile_total(profile, 0) / PERIOD : -1;
}

static void test_a_cut_at_any_byte_keeps_what_is_whole(void)
{
    g_autoptr(GByteArray) file = new_pipe();
    size_t start = file->len;
    add_samples(file);
    for (size_t size = 0; size <= file->len; size++) {
        bool is_damaged = false;
        int64_t samples = read_samples(file->data, size, &is_damaged);
        g_assert_cmpint(samples, ==, size < start ? -1 : (int64_t)(size - start) / SAMPLE_SIZE);
        g_assert_cmpint(is_damaged, ==, size >= start && (size - start) % SAMPLE_SIZE != 0);
    }
}

static void test_a_bad_record_size_keeps_what_came_before(void)
{
    for (uint16_t size = 0; size < (uint16_t)sizeof(struct perf_event_header); size++) {
        g_autoptr(GByteArray) file = new_pipe();
        add_samples(file);
        struct perf_event_header bad = {PERF_RECORD_SAMPLE, 0, size};
        g_byte_array_append(file, (const uint8_t *)&bad, sizeof bad);
        add_samples(file);
        bool is_damaged = false;
        g_assert_cmpint(read_samples(file->data, file->len, &is_damaged), ==, SAMPLE_COUNT);
        g_assert_true(is_damaged);
    }
}

static void add_compressed(GByteArray *file, uint32_t type, const uint8_t *bytes, uint64_t size)
{
    g_autoptr(GByteArray) body = g_byte_array_new();
    if (type == COMPRESSED_ALIGNED)
        g_byte_array_append(body, (const uint8_t *)&size, sizeof size);
    g_byte_array_append(body, bytes, size);
    if (type == COMPRESSED_ALIGNED)
        g_byte_array_append(body, (uint8_t[8]){0}, -size % 8);
    add_record(file, type, body->data, body->len);
}

static void test_compressed_data_may_be_split_anywhere(void)
{
    g_autoptr(GByteArray) samples = g_byte_array_new();
    add_samples(samples);
    uint8_t packed[2 * SAMPLE_COUNT * SAMPLE_SIZE];
    size_t size = ZSTD_compress(packed, sizeof packed, samples->data, samples->len, 1);
    for (size_t split = 0; split <= size; split++) {
        uint32_t type = split % 2 ? COMPRESSED : COMPRESSED_ALIGNED;
        g_autoptr(GByteArray) file = new_pipe();
        add_compressed(file, type, packed, split);
        add_compressed(file, type, packed + split, size - split);
        bool is_damaged = false;
        g_assert_cmpint(read_samples(file->data, file->len, &is_damaged), ==, SAMPLE_COUNT);
        g_assert_false(is_damaged);
    }
}

static void test_another_byte_order_is_refused_by_name(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_true(perf_data_recognise("2ELIFREP", 8));
    g_assert_null(perf_data_read("2ELIFREP", 8, NULL, &error));
    g_assert_nonnull(strstr(error->message, "big-endian"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/perf-data/cut", test_a_cut_at_any_byte_keeps_what_is_whole);
    g_test_add_func("/perf-data/bad-size", test_a_bad_record_size_keeps_what_came_before);
    g_test_add_func("/perf-data/compressed", test_compressed_data_may_be_split_anywhere);
    g_test_add_func("/perf-data/byte-order", test_another_byte_order_is_refused_by_name);
    return g_test_run();
}
