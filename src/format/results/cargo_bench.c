// What `cargo bench` prints, line by line: libtest's text or JSON, Criterion's text, and the JSON
// of cargo-criterion, among whatever else the benchmarks and Cargo say.
#include "format/results/readers.h"

#include <math.h>

static const char CRITERION_MARK[] = "time:   [";
static const char LIBTEST_MARK[] = "bench: ";

typedef struct {
    Run *run;
    UniqueNames *names;
    const char *previous; // line, where Criterion puts a long name
    char *started;        // the benchmark whose result is still to come, or NULL
} Reader;

bool criterion_recognise(const char *text)
{
    if (strstr(text, "\"benchmark-complete\"") && results_has_key(text, "measured_values"))
        return true;
    if (results_is_object(text))
        return (results_has_key(text, "iters") && results_has_key(text, "times")) ||
               (results_has_key(text, "median_abs_dev") && results_has_key(text, "point_estimate"));
    return strstr(text, CRITERION_MARK) != NULL;
}

bool libtest_recognise(const char *text)
{
    return (strstr(text, LIBTEST_MARK) && strstr(text, "/iter (+/- ")) ||
           strstr(text, "\ntest result: ") ||
           (results_has_key(text, "test_count") && results_has_key(text, "event")) ||
           (results_has_key(text, "deviation") && strstr(text, "\"bench\""));
}

static void remove_colours(char *line)
{
    char *out = line;
    while (*line) {
        if (line[0] != '\x1b') {
            *out++ = *line++;
            continue;
        }
        line += 1 + strspn(line + 1, "[(0123456789;");
        line += *line != '\0';
    }
    *out = '\0';
}

static void drop(Reader *reader, const char *name, const char *reason)
{
    results_drop(reader->run, unique_names_add(reader->names, name), "failed", reason);
}

// A benchmark that starts while another has no result shows that the other one died.
static void start(Reader *reader, const char *name)
{
    if (reader->started && g_strcmp0(reader->started, name) != 0)
        drop(reader, reader->started, "it started and gave no result");
    g_free(reader->started);
    reader->started = g_strdup(name);
}

static void finish(Reader *reader)
{
    g_clear_pointer(&reader->started, g_free);
}

// libtest's deviation is the range of its samples without the extreme ones. A figure that is
// rounded to `resolution` is no surer than that.
static void add_libtest(Reader *reader, const char *name, double median, double deviation,
                        double resolution)
{
    // libtest reports 0 for a benchmark that never calls iter().
    if (median == 0 && deviation == 0 && resolution < 1) {
        drop(reader, name, "it measured nothing");
        return;
    }
    double margin = fmax(deviation, resolution) / 2;
    results_add_summary(reader->run, unique_names_add(reader->names, name), &QUANTITY_WALL_TIME,
                        median - margin, median, median + margin);
}

static void read_libtest_event(Reader *reader, const json_t *event)
{
    const char *name = json_text_member(event, "name");
    const char *state = json_text_member(event, "event") ?: "";
    if (!name || g_str_equal(state, "timeout"))
        return;
    if (g_str_equal(state, "started")) {
        start(reader, name);
        return;
    }
    double median = json_amount_member(event, "median", NAN);
    if (g_strcmp0(json_text_member(event, "type"), "bench") == 0)
        add_libtest(reader, name, median, json_amount_member(event, "deviation", NAN),
                    median == floor(median) && median > 0 ? 1 : 0);
    else if (g_str_equal(state, "failed"))
        drop(reader, name, NULL);
    finish(reader);
}

// A number in which commas may group the digits.
static double take_number(const char **at)
{
    *at += strspn(*at, " ");
    g_autoptr(GString) digits = g_string_new_len(*at, (gssize)strspn(*at, "0123456789,."));
    *at += digits->len;
    g_string_replace(digits, ",", "", 0);
    return digits->len ? g_ascii_strtod(digits->str, NULL) : NAN;
}

// The nanoseconds in the unit that comes next, or NaN.
static double take_unit(const char **at)
{
    *at += strspn(*at, " ");
    g_autofree char *unit = g_strndup(*at, strcspn(*at, " /]"));
    *at += strlen(unit);
    return results_time_scale(unit) ?: NAN;
}

// "   1,234.50 ns/iter (+/- 56.10) = 81 MB/s"
static bool read_libtest_figures(Reader *reader, const char *figures)
{
    static const char between[] = "/iter (+/- ";
    const char *at = figures;
    double median = take_number(&at);
    double resolution = memchr(figures, '.', (size_t)(at - figures)) ? 0.01 : 1;
    double scale = take_unit(&at);
    if (!reader->started || !isfinite(median * scale) || !g_str_has_prefix(at, between))
        return false;
    at += strlen(between);
    double deviation = take_number(&at);
    if (*at != ')')
        return false;
    add_libtest(reader, reader->started, median * scale, deviation * scale, resolution * scale);
    finish(reader);
    return true;
}

// "test NAME ... OUTCOME". What the benchmark prints may come between the dots and the outcome.
static void read_libtest_line(Reader *reader, char *line)
{
    // With --quiet, a letter for each ignored test comes first.
    char *name = line + strspn(line, "i");
    char *dots = g_str_has_prefix(name, "test ") ? strstr(name, " ...") : NULL;
    if (dots) {
        *dots = '\0';
        start(reader, g_strstrip(name + strlen("test ")));
        line = g_strchug(dots + strlen(" ..."));
    }
    const char *mark = strstr(line, LIBTEST_MARK);
    if (!reader->started || (mark && read_libtest_figures(reader, mark + strlen(LIBTEST_MARK))))
        return;
    // Every test that is no benchmark is "ignored" too, so that is no cause for a warning.
    if (g_str_has_prefix(line, "FAILED"))
        drop(reader, reader->started, NULL);
    else if (!dots || !(g_str_has_prefix(line, "ignored") || g_str_has_prefix(line, "ok")))
        return;
    finish(reader);
}

// "NAME   time:   [16.652 µs 18.019 µs 19.562 µs]". The change since Criterion's last run is told
// in the same shape, in percent.
static void read_criterion_line(Reader *reader, char *line, char *mark)
{
    const char *at = mark + strlen(CRITERION_MARK);
    double figures[3];
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        figures[i] = take_number(&at);
        figures[i] *= take_unit(&at);
    }
    if (*at != ']' || !isfinite(figures[1]))
        return;
    *mark = '\0';
    const char *name = *g_strstrip(line) ? line : reader->previous;
    results_add_summary(reader->run, unique_names_add(reader->names, name), &QUANTITY_WALL_TIME,
                        figures[0], figures[1], figures[2]);
    finish(reader);
}

static void read_line(Reader *reader, char *line)
{
    remove_colours(line);
    g_strchomp(line);
    g_autoptr(json_t) object = line[0] == '{' ? results_parse_json(line, NULL) : NULL;
    char *mark = strstr(line, CRITERION_MARK);
    char *warm_up = strstr(line, ": Warming up for ");
    if (object) {
        if (criterion_read_object(object, reader->names, reader->run))
            finish(reader);
        else if (json_object_get(object, "type"))
            read_libtest_event(reader, object);
    } else if (mark) {
        read_criterion_line(reader, line, mark);
    } else if (warm_up && g_str_has_prefix(line, "Benchmarking ")) {
        *warm_up = '\0';
        start(reader, line + MIN(strlen(line), strlen("Benchmarking ")));
    } else if (g_str_has_prefix(line, "error: bench failed") ||
               g_str_has_prefix(line, "error: could not compile") ||
               g_str_has_prefix(line, "test result: FAILED")) {
        results_note_abort(reader->run, line);
    } else {
        read_libtest_line(reader, line);
    }
    reader->previous = line;
}

bool cargo_bench_read(char *text, Run *run, G_GNUC_UNUSED GError **error)
{
    g_autoptr(UniqueNames) names = unique_names_new();
    g_autoptr(json_t) whole = results_is_object(text) ? results_parse_json(text, NULL) : NULL;
    if (whole && criterion_read_object(whole, names, run))
        return true;
    Reader reader = {run, names, ""};
    while (text)
        read_line(&reader, strsep(&text, "\n"));
    bool is_cut_short = reader.started;
    start(&reader, NULL);
    if (is_cut_short)
        results_note_abort(run, "the output ends in the middle of a benchmark");
    return true;
}
