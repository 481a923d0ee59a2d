#include "format/callgrind.h"
#include "format/folded.h"
#include "format/format.h"
#include "format/gzip.h"
#include "format/packed_profile.h"
#include "format/pprof.h"
#include "model/profile_edit.h"
#include "profile_fixtures.h"

#include <string.h>

enum { RANDOM_PROFILES = 40 };

typedef bool Write(const Profile *profile, GString *out, GError **error);

static GBytes *written(Write *write, const Profile *profile)
{
    GString *out = g_string_new(NULL);
    g_assert_true(write(profile, out, NULL));
    return g_string_free_to_bytes(out);
}

// From a copy of exactly that size, so that a sanitizer sees any read past it.
static Profile *read_back(GBytes *bytes, size_t size, Diagnostics *diagnostics)
{
    g_autoptr(GBytes) copy = g_bytes_new(g_bytes_get_data(bytes, NULL), size);
    g_auto(FileContents) contents = {0};
    g_autoptr(GError) error = NULL;
    g_assert_true(format_read(copy, "test", &contents, diagnostics, &error) == (error == NULL));
    return g_steal_pointer(&contents.profile);
}

static Profile *round_trip(Write *write, const Profile *profile)
{
    g_autoptr(GBytes) bytes = written(write, profile);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    Profile *result = read_back(bytes, g_bytes_get_size(bytes), diagnostics);
    g_assert_nonnull(result);
    g_assert_cmpuint(diagnostics_count(diagnostics), ==, 0);
    return result;
}

static void test_round_trips(void)
{
    for (uint32_t seed = 0; seed < RANDOM_PROFILES; seed++) {
        g_autoptr(Profile) profile = fixture_random(seed);
        g_autofree char *stacks = fixture_describe(profile);
        g_autoptr(Profile) pprof = round_trip(pprof_write, profile);
        g_autoptr(Profile) folded = round_trip(folded_write, profile);
        g_autofree char *from_pprof = fixture_describe(pprof);
        g_autofree char *from_folded = fixture_describe(folded);
        g_assert_cmpstr(from_pprof, ==, stacks);
        g_assert_cmpstr(from_folded, ==, stacks);
        fixture_assert_same_costs(profile, pprof);
    }
}

// Stacks become edges, from which the totals of mutually recursive functions must still be exact.
static void test_callgrind_keeps_totals_under_recursion(void)
{
    for (uint32_t seed = 0; seed < RANDOM_PROFILES; seed++) {
        g_autoptr(Profile) profile = fixture_random(seed);
        g_autoptr(Profile) edges = round_trip(callgrind_write, profile);
        g_autoptr(Profile) again = round_trip(callgrind_write, edges);
        fixture_assert_same_costs(profile, edges);
        fixture_assert_same_costs(profile, again);
        g_assert_cmpstr(profile_column(edges, 0)->name, ==, "space");

        g_autoptr(Profile) estimate = profile_with_stacks(edges);
        g_autoptr(Profile) skipped = profile_skip_objects(edges, (const char *[]){"lib1*", NULL});
        g_assert_cmpint(profile_total(skipped, 0), ==, profile_total(edges, 0));
        for (FunctionId id = 0; id < profile_function_count(profile); id++) {
            const char *name = profile_function(profile, id)->name;
            g_assert_cmpint(fixture_cost(estimate, name).self, ==,
                            fixture_cost(profile, name).self);
        }
    }
}

static void assert_no_cut_passes_unnoticed(GBytes *bytes, int64_t total)
{
    for (size_t size = 0; size < g_bytes_get_size(bytes); size++) {
        g_autoptr(Diagnostics) diagnostics = diagnostics_new();
        g_autoptr(Profile) part = read_back(bytes, size, diagnostics);
        if (!part)
            continue;
        int64_t kept = profile_total(part, profile_default_column(part));
        g_assert_cmpint(kept, <=, total);
        g_assert_true(kept == total || diagnostics_count(diagnostics) > 0);
    }
}

static void test_cuts_at_every_byte(void)
{
    g_autoptr(Profile) profile = profile_new();
    fixture_add(profile, "main@m.c:1;parse#lib.so@p.c:22;+next@n.h:3", 1234567);
    fixture_add(profile, "main@m.c:2;print@p.c:40", 7654);
    fixture_add(profile, "main@m.c:3", 99);
    Write *const writers[] = {pprof_write, callgrind_write, folded_write};
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        g_autoptr(GBytes) plain = written(writers[i], profile);
        g_autoptr(GBytes) packed =
            gzip_compress(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain));
        assert_no_cut_passes_unnoticed(packed, profile_total(profile, 0));
        // Nothing marks the end of folded stacks.
        if (writers[i] != folded_write)
            assert_no_cut_passes_unnoticed(plain, profile_total(profile, 0));
    }
}

static void test_gzip_has_a_limit(void)
{
    enum { SIZE = 4 << 20 };
    g_autofree char *zeros = g_malloc0(SIZE);
    g_autoptr(GBytes) packed = gzip_compress(zeros, SIZE);
    const void *data = g_bytes_get_data(packed, NULL);
    bool cut_short = true;
    g_autoptr(GBytes) plain = gzip_expand(data, g_bytes_get_size(packed), SIZE, &cut_short, NULL);
    g_assert_cmpuint(g_bytes_get_size(plain), ==, SIZE);
    g_assert_false(cut_short);
    g_assert_null(gzip_expand(data, g_bytes_get_size(packed), SIZE - 1, &cut_short, NULL));
}

static Profile *unpack(GBytes *bytes, size_t size)
{
    return packed_profile_read(g_bytes_get_data(bytes, NULL), size, NULL);
}

static void test_packing_loses_nothing(void)
{
    for (uint32_t seed = 0; seed < RANDOM_PROFILES; seed++) {
        g_autoptr(Profile) stacks = fixture_random(seed);
        g_autoptr(Profile) edges = round_trip(callgrind_write, stacks);
        const Profile *profile = seed % 2 ? stacks : edges;
        g_autoptr(GBytes) bytes = packed_profile_write(profile);
        g_autoptr(Profile) unpacked = unpack(bytes, g_bytes_get_size(bytes));
        g_autoptr(GBytes) again = packed_profile_write(unpacked);
        g_assert_true(g_bytes_equal(bytes, again));
        fixture_assert_same_costs(profile, unpacked);
        for (size_t size = 0; size < g_bytes_get_size(bytes); size++)
            g_assert_null(unpack(bytes, size));
    }
}

static void test_a_packed_profile_has_a_limit(void)
{
    // A Zstandard frame that says that it holds 2 GiB.
    static const char packed[] = "TPF\1\x28\xb5\x2f\xfd\xa0\0\0\0\x80\1\0\0";
    g_autoptr(GError) error = NULL;
    g_assert_null(packed_profile_read(packed, sizeof packed - 1, &error));
    g_assert_nonnull(strstr(error->message, "the limit of 1 GiB"));
}

static void test_the_first_packed_version_stays_readable(void)
{
    size_t size = 0;
    g_autofree guchar *bytes =
        g_base64_decode("VFBGASi1L/"
                        "0gbK0CAMJGFBeANeokht9eoMXIwIxhFMuhiAhkm2yZAsYG4HHMlsTS3tyYfywOPc35BfGwsMlS"
                        "BOwdBZTg5h47HenUThodyIydlzrIbr0E3VaiHHoD15YqDgA=",
                        &size);
    g_autoptr(Profile) profile = packed_profile_read(bytes, size, NULL);
    g_assert_nonnull(profile);
    g_assert_cmpint(profile_column(profile, 0)->samples, ==, 3);
    g_assert_cmpint(fixture_cost(profile, "main").total, ==, 12);
    g_assert_cmpint(fixture_cost(profile, "hash").self, ==, 7);
    g_assert_cmpstr(profile_function(profile, 0)->module, ==, "app");
    g_assert_true(profile_frame(profile, 1)->inlined);
}

static void test_output_formats_by_file_name(void)
{
    static const struct {
        const char *path;
        OutputFormat format;
    } cases[] = {
        {"cpu.pb.gz", OUTPUT_PPROF},
        {"x.folded/CPU.PPROF", OUTPUT_PPROF},
        {"callgrind.out.12", OUTPUT_CALLGRIND},
        {"app.callgrind.gz", OUTPUT_CALLGRIND},
        {"callgrind.out.12.folded", OUTPUT_FOLDED},
        {"/tmp/perf-12.map", OUTPUT_PERF_MAP},
    };
    OutputFormat format = OUTPUT_PPROF;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_assert_true(output_format_of_path(cases[i].path, &format));
        g_assert_cmpint(format, ==, cases[i].format);
    }
    g_assert_false(output_format_of_path("profile.json", &format));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/formats/round-trips", test_round_trips);
    g_test_add_func("/formats/callgrind-recursion", test_callgrind_keeps_totals_under_recursion);
    g_test_add_func("/formats/cuts", test_cuts_at_every_byte);
    g_test_add_func("/formats/gzip-limit", test_gzip_has_a_limit);
    g_test_add_func("/formats/packing", test_packing_loses_nothing);
    g_test_add_func("/formats/packed-version-1", test_the_first_packed_version_stays_readable);
    g_test_add_func("/formats/file-names", test_output_formats_by_file_name);
    g_test_add_func("/formats/packed-limit", test_a_packed_profile_has_a_limit);
    return g_test_run();
}
