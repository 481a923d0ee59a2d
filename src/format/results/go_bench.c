// The text that `go test -bench` prints: results, among configuration lines and anything else.
// The format is described at https://go.dev/design/14313-benchmark-format.
#include "format/results/readers.h"

enum { MOST_SETTINGS = 64, LONGEST_SETTING = 256, LONGEST_CONTEXT = 1024 };

// The settings under which a stretch of results was measured.
typedef struct {
    const char *package; // or NULL
    const char *others;  // "key=value, key=value"
} Context;

typedef struct {
    GPtrArray *fields; // name, iterations, then values and units in turn
    Context context;
} Result;

typedef struct {
    Context first;
    bool packages_differ, others_differ;
} NameUse;

typedef struct {
    Run *run;
    GArray *results;         // of Result
    GHashTable *uses;        // a benchmark's name to its NameUse
    GHashTable *unit_claims; // "unit key=value", for each property that a Unit line gives
    GTree *settings;
    GStringChunk *strings;
    Context context;
    const char *last_dropped;
    bool among_results; // so that what looks like a setting is a benchmark's own output
    bool name_is_alone; // on the last line that had one: from -v, or cut off from its figures
} Reader;

// Cuts `line` at white space.
static GPtrArray *split_fields(char *line)
{
    GPtrArray *fields = g_ptr_array_new();
    for (char *field; (field = strsep(&line, " \t"));) {
        if (*field)
            g_ptr_array_add(fields, field);
    }
    return fields;
}

static bool is_name(const char *field)
{
    return g_str_has_prefix(field, "Benchmark") && !g_ascii_islower(field[strlen("Benchmark")]);
}

// Whether the fields from `start` are a count of iterations and then values with units.
static bool has_figures(const GPtrArray *fields, size_t start)
{
    if (fields->len < start + 3 || (fields->len - start) % 2 == 0 ||
        !g_ascii_string_to_unsigned(fields->pdata[start], 10, 1, G_MAXUINT64, NULL, NULL))
        return false;
    for (size_t i = start + 1; i < fields->len; i += 2) {
        char *end = NULL;
        g_ascii_strtod(fields->pdata[i], &end);
        if (*end)
            return false;
    }
    return true;
}

bool go_bench_recognise(const char *text)
{
    if (go_events_recognise(text))
        return true;
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n");
        if (strncmp(line, "goos: ", strlen("goos: ")) == 0)
            return true;
        if (strncmp(line, "Benchmark", strlen("Benchmark")) == 0) {
            g_autofree char *copy = g_strndup(line, length);
            g_autoptr(GPtrArray) fields = split_fields(copy);
            if (is_name(copy) && has_figures(fields, 1))
                return true;
        }
        line += length + (line[length] == '\n');
    }
    return false;
}

static gboolean append_setting(void *key, void *value, void *data)
{
    GString *text = data;
    g_string_append_printf(text, "%s%s=%s", text->len ? ", " : "", (char *)key, (char *)value);
    return false;
}

// "key: value", where the key starts in lower case and has no capital or space.
static bool read_setting(Reader *reader, char *line)
{
    size_t length = strcspn(line, ": \tABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (!g_ascii_islower(line[0]) || line[length] != ':' || !strchr(" \t", line[length + 1]))
        return false;
    line[length] = '\0';
    char *value = g_strstrip(line + length + 1);
    if (strlen(value) + length > LONGEST_SETTING)
        return true;
    if (g_str_equal(line, "pkg")) {
        reader->context.package = g_string_chunk_insert_const(reader->strings, value);
    } else if (g_strv_contains((const char *[]){"goos", "goarch", "cpu", NULL}, line)) {
        results_set_environment(reader->run, line, value);
    } else if (!reader->among_results && (g_tree_nnodes(reader->settings) < MOST_SETTINGS ||
                                          g_tree_lookup(reader->settings, line))) {
        g_tree_insert(reader->settings, line, value);
        reader->context.others = NULL;
    }
    return true;
}

static void keep_result(Reader *reader, GPtrArray *fields)
{
    if (!reader->context.others) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_tree_foreach(reader->settings, append_setting, text);
        g_autofree char *short_text = g_utf8_make_valid(text->str, MIN(text->len, LONGEST_CONTEXT));
        reader->context.others = g_string_chunk_insert_const(reader->strings, short_text);
    }
    Result result = {g_ptr_array_ref(fields), reader->context};
    g_array_append_val(reader->results, result);

    NameUse *use = g_hash_table_lookup(reader->uses, fields->pdata[0]);
    if (!use) {
        use = g_new0(NameUse, 1);
        use->first = reader->context;
        g_hash_table_insert(reader->uses, fields->pdata[0], use);
    }
    use->packages_differ |= use->first.package != reader->context.package;
    use->others_differ |= use->first.others != reader->context.others;
}

static void warn_of_broken_result(Reader *reader, size_t line_number)
{
    diagnostics_warn(reader->run->diagnostics, "result-broken", NULL,
                     "keep benchmarks from printing while they run",
                     "results that are cut short or mixed with other output were left out, first "
                     "at line %zu",
                     line_number);
}

// Whether the line says that a benchmark failed or was skipped.
static bool read_fate(Reader *reader, char *line)
{
    char *failure = strstr(line, "--- FAIL: Benchmark");
    char *report = failure ?: strstr(line, "--- SKIP: Benchmark");
    if (!report)
        return false;
    char *name = report + strlen("--- FAIL: ");
    name[strcspn(name, " \t")] = '\0';
    // A sub-benchmark's failure is repeated for each benchmark around it.
    const char *last = reader->last_dropped;
    if (!last || !g_str_has_prefix(last, name) || last[strlen(name)] != '/')
        results_drop(reader->run, name, failure ? "failed" : "was skipped", NULL);
    reader->last_dropped = name;
    return true;
}

static void read_line(Reader *reader, char *line, size_t line_number)
{
    if (read_fate(reader, line))
        return;
    if (g_str_has_prefix(line, "FAIL\t") || g_str_has_prefix(line, "panic: "))
        results_note_abort(reader->run, g_strdelimit(line, "\t", ' '));
    if (read_setting(reader, line))
        return;

    g_autoptr(GPtrArray) fields = split_fields(line);
    const char *first = fields->len ? fields->pdata[0] : "";
    if (first == line && is_name(first)) {
        reader->among_results = true;
        reader->name_is_alone = fields->len == 1;
        if (has_figures(fields, 1))
            keep_result(reader, fields);
        else if (fields->len > 1 && !g_str_equal(fields->pdata[1], "---"))
            warn_of_broken_result(reader, line_number);
    } else if (g_str_equal(first, "Unit")) {
        for (size_t i = 2; i < fields->len && strlen(fields->pdata[1]) <= LONGEST_SETTING; i++)
            g_hash_table_add(reader->unit_claims,
                             g_strjoin(" ", fields->pdata[1], fields->pdata[i], NULL));
    } else if (g_strv_contains((const char *[]){"", "PASS", "FAIL", "ok", NULL}, first)) {
        reader->among_results = false;
    } else if (reader->name_is_alone && has_figures(fields, 0) &&
               g_str_equal(fields->pdata[2], "ns/op")) {
        warn_of_broken_result(reader, line_number);
    }
}

static bool is_claimed(const Reader *reader, const char *unit, const char *property)
{
    g_autofree char *claim = g_strjoin(" ", unit, property, NULL);
    return g_hash_table_contains(reader->unit_claims, claim);
}

static bool is_rate(const char *unit)
{
    return g_str_has_suffix(unit, "/s") || g_str_has_suffix(unit, "/sec");
}

static double bytes_scale(const char *unit)
{
    static const struct {
        const char *unit;
        double bytes;
    } scales[] = {{"B", 1},    {"kB", 1e3},     {"KB", 1e3},     {"MB", 1e6},
                  {"GB", 1e9}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}};
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        if (g_str_equal(unit, scales[i].unit))
            return scales[i].bytes;
    }
    return 0;
}

// Whether it is a standard quantity, in Go's own unit or another; if so, `scale` converts to it.
static bool find_standard(const char *unit, Quantity *quantity, double *scale)
{
    g_autofree char *amount = g_strndup(unit, strcspn(unit, "/"));
    const char *per = unit + strlen(amount);
    bool is_per_iteration = g_str_equal(per, "/op");
    *scale = bytes_scale(amount);
    if (*scale > 0 && is_per_iteration) {
        // Set-up is spread over the iterations, and adds a few bytes or not.
        *quantity =
            (Quantity){"allocated_bytes", "bytes", MODE_MEMORY, SAMPLING_COUNTED, .least = 8};
        return true;
    }
    if (*scale > 0) {
        *quantity = QUANTITY_BYTES_PER_SECOND;
        return is_rate(per);
    }
    bool is_allocations = g_str_equal(amount, "allocs");
    *quantity = is_allocations ? QUANTITY_ALLOCATIONS : QUANTITY_WALL_TIME;
    *scale = is_allocations ? 1 : results_time_scale(amount);
    return is_per_iteration && *scale > 0;
}

static Quantity custom_quantity(const Reader *reader, const char *unit)
{
    bool is_exact = is_claimed(reader, unit, "assume=exact");
    bool lower = is_claimed(reader, unit, "better=lower");
    bool higher = is_claimed(reader, unit, "better=higher") || (is_rate(unit) && !lower);
    return (Quantity){unit,
                      unit,
                      MODE_TIME,
                      is_exact ? SAMPLING_COUNTED : SAMPLING_ALONE,
                      .higher_is_better = higher,
                      .informative = !higher && !lower};
}

// From the name of each standard quantity on the line to the unit that gives it. A benchmark may
// report "ms/op" of its own beside Go's "ns/op", and that is not one more round of the same.
static GHashTable *choose_standard_units(const GPtrArray *fields)
{
    static const char *const gos_own[] = {"ns/op", "MB/s", "B/op", NULL};
    GHashTable *units = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 3; i < fields->len; i += 2) {
        char *unit = fields->pdata[i];
        Quantity quantity;
        double scale = 0;
        if (find_standard(unit, &quantity, &scale) &&
            (g_strv_contains(gos_own, unit) || !g_hash_table_contains(units, quantity.name)))
            g_hash_table_insert(units, (char *)quantity.name, unit);
    }
    return units;
}

// A name says only as much as it takes to tell the benchmark from the others in the file.
static char *qualified_name(const Reader *reader, const Result *result)
{
    const char *name = result->fields->pdata[0];
    const NameUse *use = g_hash_table_lookup(reader->uses, name);
    GString *text = g_string_new(NULL);
    if (use->packages_differ && result->context.package)
        g_string_append_printf(text, "%s.", result->context.package);
    g_string_append(text, name);
    if (use->others_differ && *result->context.others)
        g_string_append_printf(text, " [%s]", result->context.others);
    return g_string_free(text, false);
}

static void add_result(const Reader *reader, const Result *result)
{
    g_autofree char *name = qualified_name(reader, result);
    g_autoptr(GHashTable) standard_units = choose_standard_units(result->fields);
    for (size_t i = 2; i < result->fields->len; i += 2) {
        const char *unit = result->fields->pdata[i + 1];
        double value = g_ascii_strtod(result->fields->pdata[i], NULL), scale = 0;
        Quantity quantity;
        if (find_standard(unit, &quantity, &scale) &&
            g_hash_table_lookup(standard_units, quantity.name) == unit)
            value *= scale;
        else
            quantity = custom_quantity(reader, unit);
        Metric *metric = results_add(reader->run, name, &quantity, value);
        // Keeps it from being compared with a namesake from another package in another file.
        if (metric && !metric->conditions && result->context.package)
            metric->conditions = g_strconcat(GO_PACKAGE, result->context.package, NULL);
    }
}

static void result_clear(void *result)
{
    g_ptr_array_unref(((Result *)result)->fields);
}

bool go_bench_read(char *text, Run *run, G_GNUC_UNUSED GError **error)
{
    g_autofree char *output = go_events_recognise(text) ? go_events_output(text) : NULL;
    text = output ?: text;
    g_autoptr(GArray) results = g_array_new(false, false, sizeof(Result));
    g_array_set_clear_func(results, result_clear);
    g_autoptr(GHashTable) uses = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GTree) settings = g_tree_new((GCompareFunc)strcmp);
    g_autoptr(GStringChunk) strings = g_string_chunk_new(LONGEST_SETTING);
    Reader reader = {run, results, uses, claims, settings, strings};

    for (size_t line_number = 1; text; line_number++)
        read_line(&reader, strsep(&text, "\n"), line_number);
    for (size_t i = 0; i < results->len; i++)
        add_result(&reader, &g_array_index(results, Result, i));
    return true;
}
