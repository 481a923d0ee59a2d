#include "format/format.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "format/callgrind.h"
#include "format/cpuprofile.h"
#include "format/folded.h"
#include "format/gzip.h"
#include "format/perf_data.h"
#include "format/perf_script.h"
#include "format/pprof.h"
#include "format/refusals.h"
#include "format/results/results.h"
#include "format/size_limits.h"
#include "model/profile_edit.h"
#include "symbol/jitdump.h"
#include "symbol/perf_map.h"

#include <fnmatch.h>

static const size_t FILE_LIMIT = (size_t)64 << 30;
static const size_t EXPANSION_LIMIT = (size_t)1 << 30;
// Text may hold a stray NUL, but not a run of them.
enum { BINARY_BYTES_EXAMINED = 4096, ZEROS_IN_BINARY = 8 };

typedef struct {
    bool (*recognise)(const void *data, size_t size);
    // One of these three.
    Profile *(*read_profile)(const void *data, size_t size, Diagnostics *diagnostics,
                             GError **error);
    Run *(*read_run)(const void *data, size_t size, GError **error);
    const char *refusal;
    bool scans_text; // to recognise it, which would take long in a large binary file
} Reader;

// Those with the firmest marks come first.
static const Reader READERS[] = {
    {perf_data_recognise, perf_data_read},
    {jitdump_recognise,
     .refusal = "a jitdump names code but holds no costs; open the perf.data that goes with it, or "
                "use `tare convert --to perf-map`"},
    {pprof_recognise, pprof_read},
    {callgrind_recognise, callgrind_read, .scans_text = true},
    {cpuprofile_recognise, cpuprofile_read, .scans_text = true},
    {results_recognise, .read_run = results_read},
    {perf_script_recognise, perf_script_read, .scans_text = true},
    {perf_map_recognise,
     .refusal = "a perf map names code but holds no costs; open the perf.data that goes with it"},
    {folded_recognise, folded_read, .scans_text = true},
};

typedef struct {
    const char *name;
    const char *file_names[8]; // globs
    bool (*write)(const Profile *profile, GString *out, GError **error);
    bool needs_stacks, always_gzipped;
} Writer;

static const Writer WRITERS[] = {
    [OUTPUT_PPROF] = {"pprof", {"*.pb", "*.pprof", "*.prof", "*.pprof.*"}, pprof_write, true, true},
    [OUTPUT_CALLGRIND] = {"callgrind",
                          {"*.callgrind", "*.cachegrind", "*callgrind.*", "cachegrind.*"},
                          callgrind_write},
    [OUTPUT_FOLDED] = {"folded",
                       {"*.folded", "*.collapsed", "*.folded.txt", "*.collapsed.txt"},
                       folded_write,
                       true},
    [OUTPUT_PERF_MAP] = {"perf-map", {"*.map"}},
};

void file_contents_clear(FileContents *contents)
{
    g_clear_pointer(&contents->profile, profile_free);
    g_clear_pointer(&contents->run, run_free);
}

static const char *shown_name(const char *name)
{
    return g_str_equal(name, "-") ? "standard input" : name;
}

static GBytes *expand(GBytes *bytes, const char *name, Diagnostics *diagnostics, GError **error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    if (!gzip_recognise(data, size))
        return g_bytes_ref(bytes);
    bool cut_short = false;
    GBytes *plain = gzip_expand(data, size, EXPANSION_LIMIT, &cut_short, error);
    if (!plain)
        g_prefix_error(error, "%s: ", name);
    else if (cut_short)
        diagnostics_warn(diagnostics, "cut-short", name, NULL,
                         "the gzip data is cut short, so this may show only part of the cost");
    return plain;
}

GBytes *format_load(const char *path, Diagnostics *diagnostics, GError **error)
{
    // Criterion keeps a benchmark's name in another file than its samples.
    g_autofree char *directory =
        g_str_has_suffix(path, "/sample.json") ? g_path_get_dirname(path) : g_strdup(path);
    if (!g_str_equal(path, "-") && results_is_directory(directory))
        return results_load_directory(directory, error);
    g_autoptr(GBytes) bytes = file_read(path, FILE_LIMIT, error);
    return bytes ? expand(bytes, shown_name(path), diagnostics, error) : NULL;
}

static bool has_early_zeros(const void *data, size_t size, size_t in_a_row)
{
    static const char zeros[ZEROS_IN_BINARY] = {0};
    return memmem(data, MIN(size, BINARY_BYTES_EXAMINED), zeros, in_a_row) != NULL;
}

static const Reader *find_reader(const void *data, size_t size, GError **error)
{
    if (!size) {
        fail(error, TARE_ERROR_BAD_DATA, "the file is empty");
        return NULL;
    }
    if (!refuse_known_format(data, size, error))
        return NULL;
    bool is_binary = has_early_zeros(data, size, ZEROS_IN_BINARY);
    for (const Reader *reader = READERS; reader < READERS + G_N_ELEMENTS(READERS); reader++)
        if (!(reader->scans_text && is_binary) && reader->recognise(data, size))
            return reader;
    fail(error, TARE_ERROR_BAD_DATA,
         "not a format that tare knows, or cut short near its start; tare reads pprof, Callgrind, "
         "folded stacks, perf.data, perf script text, V8 cpuprofile, its own saved runs, and "
         "results of Google Benchmark, Catch2, Criterion, libtest, go test, pytest-benchmark, "
         "Vitest, JMH, hyperfine and Bencher");
    return NULL;
}

// The readers take UTF-8 with LF or CRLF as it is, without a copy. Windows shells redirect text as
// UTF-16, and some editors end lines with CR alone.
static bool needs_decoding(const char *data, size_t size)
{
    if (size < 2)
        return false;
    return memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0 ||
           (!has_early_zeros(data, size, 1) && !memchr(data, '\n', size) &&
            memchr(data, '\r', size));
}

static bool read_plain(const char *data, size_t size, FileContents *contents,
                       Diagnostics *diagnostics, GError **error)
{
    g_autofree char *decoded = NULL;
    if (needs_decoding(data, size)) {
        if (!check_text_size(size, "text in UTF-16 or with CR line ends",
                             "save it as UTF-8 with LF", error))
            return false;
        data = decoded = text_decode(data, size, &size);
    }

    const Reader *reader = find_reader(data, size, error);
    if (!reader)
        return false;
    if (reader->refusal)
        return fail(error, TARE_ERROR_BAD_DATA, "%s", reader->refusal);
    if (reader->read_run)
        contents->run = reader->read_run(data, size, error);
    else
        contents->profile = reader->read_profile(data, size, diagnostics, error);
    return contents->run || contents->profile;
}

bool format_read(GBytes *bytes, const char *name, FileContents *contents, Diagnostics *diagnostics,
                 GError **error)
{
    name = shown_name(name);
    g_autoptr(GBytes) plain = expand(bytes, name, diagnostics, error);
    if (!plain)
        return false;
    g_autoptr(Diagnostics) warnings = diagnostics_new();
    if (!read_plain(g_bytes_get_data(plain, NULL), g_bytes_get_size(plain), contents, warnings,
                    error)) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    for (size_t i = 0; diagnostics && i < diagnostics_count(warnings); i++) {
        Diagnostic warning = *diagnostics_get(warnings, i);
        if (!*warning.subject)
            warning.subject = (char *)name;
        diagnostics_add(diagnostics, &warning);
    }
    return true;
}

bool output_format_named(const char *name, OutputFormat *format, GError **error)
{
    const char *names[G_N_ELEMENTS(WRITERS) + 1] = {0};
    for (*format = 0; *format < G_N_ELEMENTS(WRITERS); (*format)++) {
        names[*format] = WRITERS[*format].name;
        if (g_str_equal(name, names[*format]))
            return true;
    }
    g_autofree char *suggestion = text_suggest(name, names);
    return fail(error, TARE_ERROR_USAGE, "tare does not write '%s'; %s", name, suggestion);
}

static bool match_file_name(const char *name, bool by_extension, OutputFormat *format)
{
    for (OutputFormat candidate = 0; candidate < G_N_ELEMENTS(WRITERS); candidate++) {
        for (const char *const *glob = WRITERS[candidate].file_names; *glob; glob++) {
            if (by_extension != g_str_has_suffix(*glob, "*") &&
                !fnmatch(*glob, name, FNM_CASEFOLD)) {
                *format = candidate;
                return true;
            }
        }
    }
    return false;
}

bool output_format_of_path(const char *path, OutputFormat *format)
{
    g_autofree char *name = g_path_get_basename(path);
    if (g_str_has_suffix(name, ".gz"))
        *strrchr(name, '.') = '\0';
    // The extension outranks the rest, as in callgrind.out.12.folded.
    return match_file_name(name, true, format) || match_file_name(name, false, format);
}

static bool write_output(const GString *out, const char *path, bool always_gzipped, GError **error)
{
    if (!always_gzipped && !g_str_has_suffix(path, ".gz"))
        return file_write(path, out->str, out->len, error);
    g_autoptr(GBytes) packed = gzip_compress(out->str, out->len);
    return file_write(path, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), error);
}

bool format_write(const Profile *profile, OutputFormat format, const char *path,
                  Diagnostics *diagnostics, GError **error)
{
    const Writer *writer = &WRITERS[format];
    size_t column = 0;
    if (!writer->write)
        return fail(error, TARE_ERROR_USAGE,
                    "a perf map is made from a jitdump, not from a profile");
    if (!profile_find_column(profile, NULL, &column, error))
        return false;
    g_autoptr(Profile) estimate = NULL;
    if (writer->needs_stacks)
        profile = profile_as_stacks(profile, &estimate);
    if (profile_is_estimated(profile))
        profile_warn_estimated(diagnostics);

    g_autoptr(GString) out = g_string_new(NULL);
    return writer->write(profile, out, error) &&
           write_output(out, path, writer->always_gzipped, error);
}

bool format_convert_jitdump(const char *input, const char *output, Diagnostics *diagnostics,
                            GError **error)
{
    g_autoptr(GBytes) dump = format_load(input, diagnostics, error);
    if (!dump)
        return false;
    g_autoptr(GString) map = g_string_new(NULL);
    if (!jitdump_write_perf_map(g_bytes_get_data(dump, NULL), g_bytes_get_size(dump), map,
                                diagnostics, error)) {
        g_prefix_error(error, "%s: ", shown_name(input));
        return false;
    }
    return write_output(map, output, false, error);
}
