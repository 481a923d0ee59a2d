#include "format/results/results.h"

#include "base/error.h"
#include "base/text.h"
#include "compare/judge.h"
#include "format/results/readers.h"
#include "format/size_limits.h"

enum { RECOGNISED_BYTES = 1 << 20 };

typedef struct {
    const char *source;
    bool (*recognise)(const char *text);
    // One of these two.
    bool (*read_json)(const json_t *document, Run *run, GError **error);
    bool (*read_text)(char *text, Run *run, GError **error);
} ResultReader;

static const ResultReader READERS[] = {
    [RESULTS_BMF] = {"Bencher's format", bmf_recognise, .read_text = bmf_read},
    [RESULTS_VITEST] = {"Vitest", vitest_recognise, vitest_read},
    [RESULTS_PYTEST_BENCHMARK] = {"pytest-benchmark", pytest_benchmark_recognise,
                                  pytest_benchmark_read},
    [RESULTS_GOOGLE_BENCHMARK] = {"Google Benchmark", google_benchmark_recognise,
                                  google_benchmark_read},
    [RESULTS_HYPERFINE] = {"hyperfine", hyperfine_recognise, hyperfine_read},
    [RESULTS_JMH] = {"JMH", jmh_recognise, jmh_read},
    [RESULTS_CATCH2] = {"Catch2", catch2_recognise, .read_text = catch2_read},
    [RESULTS_CRITERION] = {"Criterion", criterion_recognise, .read_text = cargo_bench_read},
    [RESULTS_LIBTEST] = {"libtest", libtest_recognise, .read_text = cargo_bench_read},
    [RESULTS_GO] = {SOURCE_GO, go_bench_recognise, .read_text = go_bench_read},
};

// Reports for people, whose figures are rounded and whose names are cut or wrapped.
static const struct {
    const char *mark, *tool, *cure;
} CONSOLE_REPORTS[] = {
    {" CPU   Iterations", "Google Benchmark", "--benchmark_out=FILE"},
    {"name,iterations,real_time,cpu_time,", "Google Benchmark", "--benchmark_out_format=json"},
    {" low mean      high mean", "Catch2", "--reporter xml --out FILE"},
    {"# JMH version: ", "JMH", "-rf json -rff FILE"},
    {"\"Benchmark\",\"Mode\",\"Threads\",", "JMH", "-rf json"},
    {"\nName (time in ", "pytest-benchmark", "--benchmark-json FILE"},
    {" BENCH  Summary", "Vitest", "--outputJson FILE"},
};

static char *decode_start(const void *data, size_t size)
{
    return text_decode(data, MIN(size, RECOGNISED_BYTES), NULL);
}

static const ResultReader *find_reader(const char *start)
{
    for (size_t i = 0; i < G_N_ELEMENTS(READERS); i++) {
        if (READERS[i].recognise(start))
            return &READERS[i];
    }
    return NULL;
}

static bool refuse_console_report(const char *start, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CONSOLE_REPORTS); i++) {
        if (strstr(start, CONSOLE_REPORTS[i].mark))
            return fail(error, TARE_ERROR_BAD_DATA,
                        "this is a table of %s's, which leaves out too much; run it with `%s`",
                        CONSOLE_REPORTS[i].tool, CONSOLE_REPORTS[i].cure);
    }
    return true;
}

bool results_recognise(const void *data, size_t size)
{
    g_autofree char *start = decode_start(data, size);
    return find_reader(start) || !refuse_console_report(start, NULL);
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

static bool read_text(const ResultReader *reader, char *text, Run *run, GError **error)
{
    if (reader->read_text)
        return reader->read_text(text, run, error);
    g_autoptr(json_t) document = results_parse_json(text, error);
    return document && reader->read_json(document, run, error);
}

static Run *read_with(const ResultReader *reader, const void *data, size_t size, GError **error)
{
    if (!check_text_size(size, "results", "write fewer benchmarks to a file", error))
        return NULL;
    g_autofree char *text = text_decode(data, size, NULL);
    g_autoptr(Run) run = run_new(reader->source);
    if (!read_text(reader, text, run, error))
        return NULL;
    share_error_rate(run);
    return g_steal_pointer(&run);
}

Run *results_read(const void *data, size_t size, GError **error)
{
    g_autofree char *start = decode_start(data, size);
    const ResultReader *reader = find_reader(start);
    if (!reader) {
        if (refuse_console_report(start, error))
            fail(error, TARE_ERROR_BAD_DATA, "not the results of a tool that tare knows");
        return NULL;
    }
    g_autoptr(Run) run = read_with(reader, data, size, error);
    return run && check_not_empty(run, error) ? g_steal_pointer(&run) : NULL;
}

Run *results_read_as(ResultFormat format, const void *data, size_t size, GError **error)
{
    Run *run = read_with(&READERS[format], data, size, error);
    for (size_t i = 0; run && i < diagnostics_count(run->diagnostics); i++) {
        const Diagnostic *warning = diagnostics_get(run->diagnostics, i);
        if (g_str_equal(warning->code, CODE_DROPPED))
            results_fail(run, warning->subject, warning->message);
    }
    return run;
}
