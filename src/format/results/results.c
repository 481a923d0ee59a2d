#include "format/results/results.h"

#include "base/error.h"
#include "base/text.h"
#include "compare/judge.h"
#include "format/results/readers.h"
#include "format/size_limits.h"

enum { RECOGNISED_BYTES = 1 << 20, LONGEST_SAFE_INTEGER = 18 };

static bool is_json(const char *text)
{
    text += strspn(text, " \t\n");
    return text[0] == '{' && text[1 + strspn(text + 1, " \t\n")] == '"';
}

static bool has_key(const char *text, const char *quoted_key)
{
    for (const char *at = text; (at = strstr(at, quoted_key));) {
        at += strlen(quoted_key);
        if (at[strspn(at, " \t\n")] == ':')
            return true;
    }
    return false;
}

bool results_recognise(const void *data, size_t size)
{
    g_autofree char *text = text_decode(data, MIN(size, RECOGNISED_BYTES), NULL);
    if (!is_json(text))
        return go_bench_recognise(text);
    if (has_key(text, "\"results\"") && has_key(text, "\"command\""))
        return true;
    return has_key(text, "\"benchmarks\"") &&
           (has_key(text, "\"context\"") || has_key(text, "\"real_time\"") ||
            has_key(text, "\"machine_info\"") || has_key(text, "\"fullname\""));
}

static size_t string_length(const char *quote)
{
    const char *at = quote + 1;
    while (*at && *at != '"')
        at += at[0] == '\\' && at[1] ? 2 : 1;
    return (size_t)(at - quote) + (*at == '"');
}

static void append_word(GString *out, const char *word, size_t length)
{
    size_t sign = word[0] == '-' || word[0] == '+';
    if (g_ascii_strncasecmp(word + sign, "nan", 3) == 0 ||
        g_ascii_strncasecmp(word + sign, "inf", 3) == 0) {
        g_string_append(out, "null");
        return;
    }
    g_string_append_len(out, word, (gssize)length);
    if (length > LONGEST_SAFE_INTEGER && sign + strspn(word + sign, "0123456789") == length)
        g_string_append(out, ".0");
}

// These tools write bare nan, inf, NaN and Infinity, and integers beyond 64 bits.
static json_t *parse_loose_json(const char *text, GError **error)
{
    g_autoptr(GString) strict = g_string_new(NULL);
    for (const char *at = text; *at;) {
        size_t word_length = strcspn(at, "\"{}[]:, \t\n");
        size_t length = word_length ?: *at == '"' ? string_length(at) : 1;
        if (word_length)
            append_word(strict, at, length);
        else
            g_string_append_len(strict, at, (gssize)length);
        at += length;
    }
    return json_parse(strict->str, strict->len, error);
}

static Run *read_json(const char *text, GError **error)
{
    g_autoptr(json_t) document = parse_loose_json(text, error);
    if (!document)
        return NULL;
    const json_t *first = json_array_get(json_object_get(document, "benchmarks"), 0);
    bool is_hyperfine = json_object_get(document, "results");
    bool is_pytest = json_object_get(first, "stats") || json_object_get(document, "machine_info");
    g_autoptr(Run) run = run_new(is_hyperfine ? "hyperfine"
                                 : is_pytest  ? "pytest-benchmark"
                                              : "Google Benchmark");
    bool read = is_hyperfine ? hyperfine_read(document, run, error)
                : is_pytest  ? pytest_benchmark_read(document, run, error)
                             : google_benchmark_read(document, run, error);
    return read ? g_steal_pointer(&run) : NULL;
}

static Run *read_go(char *text)
{
    Run *run = run_new("go test");
    go_bench_read(text, run);
    return run;
}

// A benchmark's deciding metrics are mostly one timing told in several units, so each has the
// benchmark's whole share.
static void share_error_rate(Run *run)
{
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        for (size_t j = 0; j < benchmark->metrics->len; j++) {
            Metric *metric = benchmark->metrics->pdata[j];
            metric->error_rate = USUAL_ERROR_RATE / run->benchmarks->len;
        }
    }
}

static bool check_not_empty(const Run *run, GError **error)
{
    if (run->benchmarks->len > 0)
        return true;
    if (diagnostics_count(run->diagnostics) == 0)
        return fail(error, TARE_ERROR_BAD_DATA, "this output of %s holds no results", run->source);
    g_autofree char *cause = diagnostic_describe(diagnostics_get(run->diagnostics, 0));
    return fail(error, TARE_ERROR_BAD_DATA, "this output of %s holds no usable results: %s",
                run->source, cause);
}

Run *results_read(const void *data, size_t size, GError **error)
{
    if (!check_text_size(size, "results", "write fewer benchmarks to a file", error))
        return NULL;
    g_autofree char *text = text_decode(data, size, NULL);
    g_autoptr(Run) run = is_json(text) ? read_json(text, error) : read_go(text);
    if (!run || !check_not_empty(run, error))
        return NULL;
    share_error_rate(run);
    return g_steal_pointer(&run);
}
