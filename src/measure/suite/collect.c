#include "measure/suite/collect.h"

#include "base/error.h"
#include "measure/suite/client_results.h"
#include "measure/suite/suite.h"
#include "stats/summary.h"

#include <stdarg.h>

static const char METADATA_PREFIX[] = "Metadata: ";
enum { LARGEST_SKIP_LIST_BYTES = 1 << 20, SHORTEST_UNMARKED_NS = 1000 * 1000 };

// The first failure stands.
G_GNUC_PRINTF(2, 3) static void refuse(Launch *launch, const char *format, ...)
{
    if (launch->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *output = launch->last_output ?: "";
    fail(&launch->failure, TARE_ERROR_FAILED, "%s%s%s", cause, *output ? "\n" : "", output);
}

static void read_report(Launch *launch)
{
    g_autofree char *path = g_build_filename(launch->directory, PROTOCOL_REPORT, NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) bytes = file_read(path, HARNESS_REPORT_LARGEST_BYTES, &cause);
    if (!bytes || !harness_report_parse(launch->report, g_bytes_get_data(bytes, NULL),
                                        g_bytes_get_size(bytes), &cause))
        refuse(launch, "%s", cause->message);
}

// Returns how many regions have the name.
static size_t find_region(const Counts *counts, const char *name, const Region **found)
{
    size_t count = 0;
    for (size_t i = 0; i < counts->regions->len; i++) {
        const Region *region = counts->regions->pdata[i];
        // Callgrind mangles a name that holds a line break.
        if (g_str_equal(region->name, name) || counts->regions->len == 1) {
            *found = region;
            count++;
        }
    }
    return count;
}

static void collect_harness(Launch *launch)
{
    const HarnessReport *report = launch->report;
    if (report->failure) {
        g_clear_error(&launch->failure);
        refuse(launch, "%s", report->failure);
    }
    if (report->result_count == 0)
        refuse(launch, "ended before the benchmark was done");
    Result result = {
        .iterations = (double)report->result[RESULT_ITERATIONS],
        .heap_window = report->result[RESULT_ALLOCATION_WINDOW],
        .spans = report->spans,
    };
    size_t runs = launch->counts
                      ? find_region(launch->counts, launch->request.benchmark, &result.region)
                      : report->result_count;
    if (runs > 1)
        refuse(launch, "is the name of %zu benchmarks; give each its own", runs);
    if (runs == 0)
        refuse(launch, "ran out of the counter's sight; start it directly, not through a server");
    if (launch->failure)
        return;
    result.name = g_strdup(launch->request.benchmark);
    result.wall_ns = (double)report->result[RESULT_WALL_NS] / result.iterations;
    g_array_append_val(launch->results, result);
}

// Gives results names that differ: one without a name is numbered, and so is a repeat.
typedef struct {
    const char *entry;
    GHashTable *numbers; // each name that is taken, to the last number that was put after it
} Namer;

static Namer namer_new(const Job *job)
{
    return (Namer){job->spec->name, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void namer_clear(Namer *namer)
{
    g_hash_table_unref(namer->numbers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Namer, namer_clear)

static char *namer_next(Namer *namer, const char *reported)
{
    char *name = g_utf8_make_valid(reported, -1);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(namer->numbers, name));
    char *unique = NULL;
    do {
        g_free(unique);
        unique = ++number == 1 && *name
                     ? g_strdup(name)
                     : g_strdup_printf("%s #%u", *name ? name : namer->entry, number);
    } while (g_hash_table_contains(namer->numbers, unique));
    g_hash_table_insert(namer->numbers, g_strdup(unique), GUINT_TO_POINTER(1));
    g_hash_table_insert(namer->numbers, name, GUINT_TO_POINTER(number));
    return unique;
}

static void learn_integration(SuiteSide *known, const char *name_and_version)
{
    if (!name_and_version)
        return;
    g_free(known->integration);
    known->integration = g_strndup(name_and_version, strcspn(name_and_version, " "));
}

static void collect_regions(Launch *launch, const Job *job, SuiteSide *known)
{
    g_auto(Namer) namer = namer_new(job);
    for (size_t i = 0; i < launch->counts->regions->len; i++) {
        const Region *region = launch->counts->regions->pdata[i];
        if (g_str_has_prefix(region->name, METADATA_PREFIX)) {
            learn_integration(known, region->name + strlen(METADATA_PREFIX));
            continue;
        }
        bool is_empty = region->events[EVENT_INSTRUCTIONS] == 0;
        if (is_empty && !*region->name)
            continue;
        Result result = {.name = namer_next(&namer, region->name),
                         .iterations = 1,
                         .region = is_empty ? NULL : region};
        g_array_append_val(launch->results, result);
        known->has_counted_regions = true;
    }
    // Hooks stop counting before they dump, which a program with bare requests need not do.
    if (known->integration && launch->counts->undumped_instructions > 0)
        refuse(launch, "ended in the middle of a benchmark, or without naming its last one");
}

static double median_length_ns(const GArray *spans)
{
    g_autofree double *lengths = g_new(double, spans->len);
    for (size_t i = 0; i < spans->len; i++) {
        const TimeWindow *span = &g_array_index(spans, TimeWindow, i);
        lengths[i] = (double)(span->end_ns - span->start_ns);
    }
    return sample_median(lengths, spans->len);
}

static void collect_windows(Launch *launch, const Job *job)
{
    g_auto(Namer) namer = namer_new(job);
    const GPtrArray *windows = conversation_windows(launch->conversation);
    for (size_t i = 0; i < windows->len; i++) {
        const NamedWindow *window = windows->pdata[i];
        Result result = {
            .name = namer_next(&namer, window->name),
            .iterations = launch->request.mode == MODE_TIME ? window->rounds->len : 1,
            .heap_window = window->token,
            .wall_ns = window->was_measured ? median_length_ns(window->rounds) : 0,
            .spans = window->was_measured ? window->rounds : NULL,
        };
        g_array_append_val(launch->results, result);
    }
}

// Two trips through the FIFOs are inside a window that has no markers.
static void warn_of_short_windows(const Launch *launch, const Job *job)
{
    const GPtrArray *windows = conversation_windows(launch->conversation);
    for (size_t i = 0; i < windows->len; i++) {
        const NamedWindow *window = windows->pdata[i];
        if (window->was_measured && !window->has_markers &&
            window->span.end_ns - window->span.start_ns < SHORTEST_UNMARKED_NS) {
            diagnostics_warn(job->diagnostics, "short-window", job->spec->name,
                             "go by instructions, or make each benchmark run for a millisecond",
                             "its harness leaves the timing to tare, whose own delay is much of so "
                             "short a time");
            return;
        }
    }
}

static const char *last_part(const char *uri)
{
    return g_strrstr(uri, "::") ?: uri;
}

// Vitest learns late which group is running, so it may name a window with the group before. The
// last part of a name therefore finds the window too, where no other has that part.
static GHashTable *spans_by_name(const GArray *results, const GPtrArray *windows)
{
    GHashTable *spans = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < results->len; i++) {
        const Result *window = &g_array_index(results, Result, i);
        const char *part = last_part(((const NamedWindow *)windows->pdata[i])->name);
        bool is_ambiguous = g_hash_table_contains(spans, part);
        g_hash_table_insert(spans, g_strdup(part), is_ambiguous ? NULL : (void *)window->spans);
        g_hash_table_insert(spans, g_strdup(window->name), (void *)window->spans);
    }
    return spans;
}

// An integration's window holds many iterations, so only its result file can say what one took.
static void prefer_result_files(Launch *launch, const Job *job, const SuiteSide *known)
{
    g_autoptr(GArray) timings = client_timings_new();
    g_autoptr(GError) cause = NULL;
    if (!client_results_read(launch->directory, timings, &cause))
        refuse(launch, "%s", cause->message);
    bool lost_its_file =
        launch->failure && known->integration && strstr(known->integration, "codspeed");
    if (timings->len == 0 && !lost_its_file && !cause) {
        warn_of_short_windows(launch, job);
        return;
    }

    GArray *results = launch->results;
    g_autoptr(GHashTable) spans =
        spans_by_name(results, conversation_windows(launch->conversation));
    g_array_set_size(results, 0);
    g_auto(Namer) namer = namer_new(job);
    for (size_t i = 0; i < timings->len; i++) {
        const ClientTiming *timing = &g_array_index(timings, ClientTiming, i);
        Result result = {.name = namer_next(&namer, timing->name),
                         .iterations = timing->iterations,
                         .wall_ns = timing->wall_ns};
        result.spans = g_hash_table_lookup(spans, result.name)
                           ?: g_hash_table_lookup(spans, last_part(result.name));
        g_array_append_val(results, result);
    }
}

static void learn_skipped_objects(const Launch *launch, SuiteSide *known)
{
    g_autofree char *path = g_build_filename(launch->directory, PROTOCOL_SKIPPED_OBJECTS, NULL);
    g_autofree char *text = file_read_text(path, LARGEST_SKIP_LIST_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    for (char **line = lines; *line && **line; line++)
        suite_skip_object(known, *line);
}

static void learn_declared(const Launch *launch, SuiteSide *known)
{
    if (known->declared->len > 0)
        return;
    for (size_t i = 0; i < launch->report->declared->len; i++)
        suite_declare(known, launch->report->declared->pdata[i]);
}

static void warn_of_missing_mode(const Launch *launch, const Job *job, const SuiteSide *known)
{
    g_autofree char *code = g_strdup_printf("no-%s-mode", mode_name(launch->request.mode));
    if (known->integration)
        diagnostics_warn(job->diagnostics, code, job->spec->name, "update it",
                         "this version of %s has no %s mode", known->integration,
                         mode_name(launch->request.mode));
    else
        diagnostics_warn(job->diagnostics, "counted-only", job->spec->name,
                         "set `modes: [instructions]`, or use libtare or instrument_hooks_*",
                         "its benchmarks are marked only by Callgrind's requests, which give no "
                         "time or memory figures");
}

static void account_for_silence(Launch *launch, Job *job, SuiteSide *known)
{
    bool has_spoken = launch->conversation && conversation_has_begun(launch->conversation);
    if (known->has_counted_regions && !launch->counts && !has_spoken) {
        warn_of_missing_mode(launch, job, known);
    } else if (known->declared->len > 0) {
        known->may_have_clients = false;
    } else if (!launch->addresses_clients) {
        known->may_have_clients = true; // it only looked like a libtare program
    } else if (has_spoken || known->integration) {
        refuse(launch, "reported no benchmark, although it has an integration; check that its "
                       "arguments select any");
    } else if (launch->request.purpose != PURPOSE_LIST) {
        refuse(launch,
               "reported no benchmark; a suite uses libtare, instrument_hooks_*, a CodSpeed "
               "integration or, to count instructions, CALLGRIND_DUMP_STATS_AT. To measure "
               "a whole command use `run:`, or leave out --suite");
    }
}

// Returns whether the only reason for having no results is an integration that lacks the mode.
static bool drop_unmeasured(Launch *launch, Job *job, const SuiteSide *known)
{
    g_autofree char *dropped = NULL;
    for (size_t i = launch->results->len; i-- > 0;) {
        Result *result = &g_array_index(launch->results, Result, i);
        if (result->region || result->spans || result->wall_ns > 0)
            continue;
        g_free(dropped);
        dropped = g_steal_pointer(&result->name);
        g_array_remove_index(launch->results, i);
    }
    if (!dropped)
        return false;
    bool lacks_mode = launch->recording && known->integration && launch->results->len == 0;
    if (!lacks_mode)
        refuse(launch, "named the benchmark '%s' without starting it first", dropped);
    else if (job->spec->modes == 1U << MODE_MEMORY)
        refuse(launch, "has no memory mode in this version of %s; update it", known->integration);
    else
        warn_of_missing_mode(launch, job, known);
    return lacks_mode;
}

static void collect_clients(Launch *launch, Job *job, size_t side)
{
    Suite *suite = suite_of(job);
    SuiteSide *known = &suite->sides[side];
    learn_declared(launch, known);
    learn_skipped_objects(launch, known);
    if (launch->counts)
        collect_regions(launch, job, known);
    if (launch->conversation) {
        learn_integration(known, conversation_integration(launch->conversation));
        collect_windows(launch, job);
        if (launch->request.mode == MODE_TIME)
            prefer_result_files(launch, job, known);
    }
    if (launch->request.purpose != PURPOSE_LIST && drop_unmeasured(launch, job, known))
        return;

    for (size_t i = 0; i < launch->results->len; i++)
        g_hash_table_add(suite->client_names,
                         g_strdup(g_array_index(launch->results, Result, i).name));
    if (launch->results->len == 0 && !launch->failure)
        account_for_silence(launch, job, known);
}

bool launch_never_started_counting(const Launch *launch)
{
    const GPtrArray *regions = launch->counts->regions;
    for (size_t i = 0; i < regions->len; i++) {
        const Region *region = regions->pdata[i];
        if (region->events[EVENT_INSTRUCTIONS] > 0 ||
            g_str_has_prefix(region->name, METADATA_PREFIX))
            return false;
    }
    return launch->addresses_clients && regions->len > 0;
}

void launch_collect(Launch *launch, Job *job, size_t side)
{
    read_report(launch);
    if (launch->request.benchmark)
        collect_harness(launch);
    else
        collect_clients(launch, job, side);
}
