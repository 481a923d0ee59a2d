// Which benchmarks a trial's clients ran: from their dumps, their conversation or their result
// files.
#include "base/error.h"
#include "harness/hooks/client_results.h"
#include "harness/hooks/hooks.h"
#include "harness/outside/printed.h"
#include "stats/summary.h"

#include <math.h>

enum { SHORTEST_UNMARKED_NS = 1000 * 1000 };

// Gives windows names that differ: one without a name is numbered, and so is a repeat. `numbers`
// has each name that is taken, with the last number that was put after it.
static Window *add_window(Trial *trial, GHashTable *numbers, const char *reported)
{
    char *name = g_utf8_make_valid(reported, -1);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    char *unique = NULL;
    do {
        g_free(unique);
        unique = ++number == 1 && *name
                     ? g_strdup(name)
                     : g_strdup_printf("%s #%u", *name ? name : trial->spec->name, number);
    } while (g_hash_table_contains(numbers, unique));
    Window *window = trial_add_window(trial, unique);
    g_hash_table_insert(numbers, unique, GUINT_TO_POINTER(1));
    g_hash_table_insert(numbers, name, GUINT_TO_POINTER(number));
    return window;
}

static GHashTable *name_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void learn_integration(Clients *clients, const char *name_and_version)
{
    if (!name_and_version)
        return;
    g_free(clients->integration);
    clients->integration = g_strndup(name_and_version, strcspn(name_and_version, " "));
}

static void read_dumps(Trial *trial, Clients *clients)
{
    g_autoptr(GHashTable) numbers = name_table_new();
    for (size_t i = 0; i < trial->dumps->len; i++) {
        const Dump *dump = &g_array_index(trial->dumps, Dump, i);
        if (g_str_has_prefix(dump->name, METADATA_PREFIX)) {
            learn_integration(clients, dump->name + strlen(METADATA_PREFIX));
        } else if (!dump->is_empty || *dump->name) {
            add_window(trial, numbers, dump->name)->dump = dump->is_empty ? NO_DUMP : (ptrdiff_t)i;
            clients->has_counted_regions = true;
        }
    }
    // Hooks stop counting before they dump, which a program with bare requests need not do.
    if (clients->integration && trial->has_undumped)
        trial_fail(trial, "ended in the middle of a benchmark, or without naming its last one");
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

// A schedule takes zero for a figure that is missing.
static void set_wall_time(Window *window, double wall_ns)
{
    if (isnan(wall_ns))
        fail(&window->failure, TARE_ERROR_FAILED,
             "it was skipped or failed, so its harness has no time for it");
    window->timing.wall_ns = MAX(wall_ns, 1e-3);
}

static void read_conversation(Trial *trial, const Clients *clients, Conversation *conversation)
{
    if (trial->failure && conversation_is_inside_window(conversation) &&
        !((Exchange *)trial->harness_data)->broke_protocol)
        g_prefix_error(&trial->failure, "in the middle of a benchmark, ");
    conversation_finish(conversation, trial->failure ? NULL : &trial->failure);
    g_autoptr(GHashTable) numbers = name_table_new();
    const GPtrArray *heard = conversation_windows(conversation);
    for (size_t i = 0; i < heard->len; i++) {
        const NamedWindow *named = heard->pdata[i];
        Window *window = add_window(trial, numbers, named->name);
        window->recorder_window = named->token;
        if (!named->was_measured)
            continue;
        window->iterations = is_timed(trial) ? named->rounds->len : 1;
        window->spans = g_array_ref(named->rounds);
        set_wall_time(window, median_length_ns(named->rounds));
        if (trial->marking == MARK_BY_RECORDER && clients_are(clients, "codspeed-node"))
            window_note(window, "Memory figures are of malloc, which serves buffers and addons; "
                                "objects on the JavaScript heap are not in them.");
    }
}

// Two trips through the FIFOs are inside a window that has no markers.
static void warn_of_short_windows(const Trial *trial, const GPtrArray *heard)
{
    for (size_t i = 0; i < heard->len; i++) {
        const NamedWindow *window = heard->pdata[i];
        if (window->was_measured && !window->has_markers &&
            window->span.end_ns - window->span.start_ns < SHORTEST_UNMARKED_NS) {
            diagnostics_warn(trial->diagnostics, "short-window", trial->spec->name,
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
static GHashTable *spans_by_name(const GPtrArray *windows, const GPtrArray *heard)
{
    GHashTable *spans = name_table_new();
    for (size_t i = 0; i < windows->len; i++) {
        const Window *window = windows->pdata[i];
        const char *part = last_part(((const NamedWindow *)heard->pdata[i])->name);
        bool is_ambiguous = g_hash_table_contains(spans, part);
        g_hash_table_insert(spans, g_strdup(part), is_ambiguous ? NULL : window->spans);
        g_hash_table_insert(spans, g_strdup(window->name), window->spans);
    }
    return spans;
}

// An integration's window holds many iterations, so only its result file can say what one took.
static void prefer_result_files(Trial *trial, const Clients *clients, const GPtrArray *heard)
{
    g_autoptr(GArray) timings = client_timings_new();
    g_autoptr(GError) cause = NULL;
    if (!client_results_read(trial->directory, timings, &cause))
        trial_fail(trial, "%s", cause->message);
    bool lost_its_file =
        trial->failure && clients->integration && strstr(clients->integration, "codspeed");
    if (timings->len == 0 && !lost_its_file && !cause) {
        warn_of_short_windows(trial, heard);
        return;
    }

    g_autoptr(GHashTable) spans = spans_by_name(trial->windows, heard);
    g_autoptr(GHashTable) numbers = name_table_new();
    g_ptr_array_set_size(trial->windows, 0);
    for (size_t i = 0; i < timings->len; i++) {
        const ClientTiming *timing = &g_array_index(timings, ClientTiming, i);
        Window *window = add_window(trial, numbers, timing->name);
        GArray *own = g_hash_table_lookup(spans, window->name)
                          ?: g_hash_table_lookup(spans, last_part(window->name));
        window->spans = own ? g_array_ref(own) : NULL;
        window->iterations = timing->iterations;
        set_wall_time(window, timing->wall_ns);
    }
}

// A build for wall time fills a set time with iterations, so the cost of its windows says nothing.
// Under the engine, the times that it reports are instructions.
static void replace_if_self_timed(Trial *trial, Clients *clients)
{
    g_autoptr(GArray) timings = client_timings_new();
    g_autoptr(GError) cause = NULL;
    if (!client_results_read(trial->directory, timings, &cause))
        trial_fail(trial, "%s", cause->message);
    clients->times_itself |= timings->len > 0 || cause;
    if (!clients->times_itself)
        return;
    g_autoptr(GHashTable) numbers = name_table_new();
    g_ptr_array_set_size(trial->windows, 0);
    for (size_t i = 0; i < timings->len; i++) {
        const ClientTiming *timing = &g_array_index(timings, ClientTiming, i);
        Window *window = add_window(trial, numbers, timing->name);
        set_wall_time(window, timing->wall_ns);
        window_note(window,
                    "It is built for wall time, so it has no memory figures and no profile "
                    "of its instructions. For those, build it in CodSpeed's simulation mode.");
    }
}

static void warn_of_missing_support(const Trial *trial, const Clients *clients)
{
    const char *kind = is_timed(trial) ? "time" : "memory";
    g_autofree char *code = g_strdup_printf("no-%s-mode", kind);
    if (clients->integration)
        diagnostics_warn(trial->diagnostics, code, trial->spec->name, "update it",
                         "this version of %s has no %s mode", clients->integration, kind);
    else
        diagnostics_warn(trial->diagnostics, "counted-only", trial->spec->name,
                         "set `modes: [instructions]`, or use libtare or instrument_hooks_*",
                         "its benchmarks are marked only by Callgrind's requests, which give no "
                         "time or memory figures");
}

static void account_for_silence(Trial *trial, Clients *clients, Catalogue *catalogue)
{
    const Exchange *exchange = trial->harness_data;
    bool has_spoken = exchange->conversation && conversation_has_begun(exchange->conversation);
    if (clients->has_counted_regions && trial->marking != MARK_BY_REQUESTS && !has_spoken) {
        warn_of_missing_support(trial, clients);
    } else if (catalogue->names->len > 0) {
        catalogue->has_unlisted = false;
    } else if (!exchange->addresses_clients) {
        catalogue->has_unlisted = true; // it only looked like a libtare program
    } else if (has_spoken || clients->integration) {
        trial_fail(trial, "reported no benchmark, although it has an integration; check that its "
                          "arguments select any");
    } else if (!clients->may_print) {
        trial->is_void = clients->may_print = true;
    } else if (trial->marking != MARK_NAMES) {
        trial_fail(trial,
                   "reported no benchmark; a suite uses a harness that tare knows, libtare, "
                   "instrument_hooks_* or a CodSpeed integration, or prints lines like "
                   "'BenchmarkParse 1000 52.5 ns/op'. Behind a script, name its harness with "
                   "`harness:`. To measure a whole command use `run:`, or leave out --suite");
    }
}

// Returns whether the only reason for having no windows is an integration that records no memory.
static bool drop_unmeasured(Trial *trial, const Clients *clients)
{
    g_autofree char *dropped = NULL;
    for (size_t i = trial->windows->len; i-- > 0;) {
        Window *window = trial->windows->pdata[i];
        if (window->dump != NO_DUMP || window->timing.wall_ns > 0 || window->failure)
            continue;
        g_free(dropped);
        dropped = g_steal_pointer(&window->name);
        g_ptr_array_remove_index(trial->windows, i);
    }
    if (!dropped)
        return false;
    bool lacks_support =
        trial->marking == MARK_BY_RECORDER && clients->integration && trial->windows->len == 0;
    if (!lacks_support)
        trial_fail(trial, "named the benchmark '%s' without starting it first", dropped);
    else if (trial->is_only_instrument)
        trial_fail(trial, "has no memory mode in this version of %s; update it",
                   clients->integration);
    else
        warn_of_missing_support(trial, clients);
    return lacks_support;
}

void clients_read(Suite *suite, Trial *trial)
{
    Clients *clients = &((Hooks *)suite->state)->sides[trial->side];
    Conversation *conversation = ((Exchange *)trial->harness_data)->conversation;
    if (clients->may_print && printed_read(trial))
        return;
    read_dumps(trial, clients);
    if (conversation) {
        learn_integration(clients, conversation_integration(conversation));
        read_conversation(trial, clients, conversation);
        if (is_timed(trial))
            prefer_result_files(trial, clients, conversation_windows(conversation));
    }
    if (!is_timed(trial))
        replace_if_self_timed(trial, clients);
    if (trial->marking != MARK_NAMES && drop_unmeasured(trial, clients))
        return;
    if (trial->windows->len == 0 && !trial->failure)
        account_for_silence(trial, clients, &suite->catalogues[trial->side]);
}
