// The output of Catch2's XML reporter, versions 2 and 3: test cases, their sections, and for each
// benchmark a mean in nanoseconds with its bounds. It is written as the tests run, so a crash
// leaves a start that is worth reading.
#include "base/error.h"
#include "format/results/readers.h"

#include <math.h>

enum { DEEPEST_SECTION = 64 };

typedef struct {
    const char *name;
    double low, mean, high;
    char *failure; // or NULL
} Result;

typedef struct {
    Run *run;
    UniqueNames *names;
    GPtrArray *path; // of char *: the test case and the open sections, each with those around it
    GArray *results; // of Result; they wait for their test case's outcome
    bool in_benchmark;
    bool test_case_failed;
} Reader;

static const char *find_root(const char *text)
{
    const char *root = strstr(text, "<Catch2TestRun") ?: strstr(text, "<Catch ");
    return root && (root == text || root[-1] == '\n' || root[-1] == '>') ? root : NULL;
}

bool catch2_recognise(const char *text)
{
    return find_root(text) != NULL;
}

static const char *attribute(const char **names, const char **values, const char *name)
{
    for (size_t i = 0; names[i]; i++) {
        if (g_str_equal(names[i], name))
            return values[i];
    }
    return "";
}

static double number(const char *text)
{
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    return end == text || *end ? NAN : value;
}

static char *name_within(const Reader *reader, const char *name)
{
    const GPtrArray *path = reader->path;
    return results_qualify(path->len ? path->pdata[path->len - 1] : "", "/", name);
}

static bool is_scope(const char *element)
{
    return g_str_equal(element, "TestCase") || g_str_equal(element, "Section");
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **names, const char **values, void *data, GError **error)
{
    Reader *reader = data;
    Result *result = reader->in_benchmark
                         ? &g_array_index(reader->results, Result, reader->results->len - 1)
                         : NULL;
    if (is_scope(element)) {
        if (reader->path->len > DEEPEST_SECTION)
            fail(error, TARE_ERROR_BAD_DATA, "sections nest over %d deep", DEEPEST_SECTION);
        g_ptr_array_add(reader->path, name_within(reader, attribute(names, values, "name")));
    } else if (g_str_equal(element, "BenchmarkResults")) {
        g_autofree char *name = name_within(reader, attribute(names, values, "name"));
        Result fresh = {unique_names_add(reader->names, name), NAN, NAN, NAN};
        g_array_append_val(reader->results, fresh);
        reader->in_benchmark = true;
    } else if (result && g_str_equal(element, "mean")) {
        result->low = number(attribute(names, values, "lowerBound"));
        result->mean = number(attribute(names, values, "value"));
        result->high = number(attribute(names, values, "upperBound"));
    } else if (result && !result->failure && g_str_equal(element, "failed")) {
        result->failure = g_strdup(attribute(names, values, "message"));
    } else if (g_str_equal(element, "OverallResult")) {
        reader->test_case_failed = g_str_equal(attribute(names, values, "success"), "false");
    }
}

// A benchmark that breaks ends its test case, and those before it are sound. Any other failure is
// an assertion that puts all of them in doubt.
static void end_test_case(Reader *reader, const char *name)
{
    bool is_explained = false;
    for (size_t i = 0; i < reader->results->len; i++)
        is_explained |= !isfinite(g_array_index(reader->results, Result, i).mean);
    for (size_t i = 0; i < reader->results->len; i++) {
        const Result *result = &g_array_index(reader->results, Result, i);
        if (result->failure || !isfinite(result->mean))
            results_drop(reader->run, result->name, "failed", result->failure);
        else if (reader->test_case_failed && !is_explained)
            results_drop(reader->run, result->name, "failed", "its test case failed");
        else
            results_add_summary(reader->run, result->name, &QUANTITY_WALL_TIME, result->low,
                                result->mean, result->high);
    }
    if (reader->test_case_failed) {
        g_autofree char *cause = g_strdup_printf("the test case '%s' failed", name);
        results_note_abort(reader->run, cause);
    }
    g_array_set_size(reader->results, 0);
    reader->in_benchmark = reader->test_case_failed = false;
}

static void end_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, void *data,
                        G_GNUC_UNUSED GError **error)
{
    Reader *reader = data;
    if (g_str_equal(element, "BenchmarkResults"))
        reader->in_benchmark = false;
    if (!is_scope(element))
        return;
    g_autofree char *name = g_ptr_array_steal_index(reader->path, reader->path->len - 1);
    if (g_str_equal(element, "TestCase"))
        end_test_case(reader, name);
}

static void result_clear(void *result)
{
    g_free(((Result *)result)->failure);
}

bool catch2_read(char *text, Run *run, GError **error)
{
    const char *root = find_root(text);
    if (!root)
        return fail(error, TARE_ERROR_BAD_DATA, "this is not the output of Catch2's XML reporter");
    g_autoptr(UniqueNames) names = unique_names_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(Result));
    g_array_set_clear_func(results, result_clear);
    Reader reader = {run, names, path, results};

    static const GMarkupParser parser = {start_element, end_element};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);
    g_autoptr(GError) problem = NULL;
    if (g_markup_parse_context_parse(context, root, -1, &problem) &&
        g_markup_parse_context_end_parse(context, NULL))
        return true;
    end_test_case(&reader, path->len ? path->pdata[0] : "");
    results_note_abort(run, problem ? problem->message : "the XML is cut short");
    return true;
}
