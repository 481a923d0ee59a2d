// tare trace: the calls that a command makes into a library.
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "check/check.h"
#include "cli/subcommand.h"
#include "cli/terminal.h"
#include "report/latencies.h"
#include "trace/expectation.h"
#include "trace/foreground.h"
#include "trace/latency.h"
#include "trace/listing.h"
#include "trace/writer.h"

#include <signal.h>

enum { FORMAT_SUMMARY = TRACE_TIMELINE + 1 };

static const char *const FORMATS[] = {[TRACE_TEXT] = "text",
                                      [TRACE_JSON] = "json",
                                      [TRACE_TIMELINE] = "timeline",
                                      [FORMAT_SUMMARY] = "summary",
                                      NULL};

typedef struct {
    TraceStyle style;
    bool is_summary;
    FILE *file;
    const char *name;
} Destination;

static void destination_clear(Destination *destination)
{
    if (destination->file && destination->file != stdout && destination->file != stderr)
        fclose(destination->file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Destination, destination_clear)

static bool choose_format(const Arguments *arguments, Destination *destination, GError **error)
{
    const char *name = arguments_value(arguments, "format") ?: "text";
    int format = text_choose(name, "format", FORMATS, error);
    if (format < 0)
        return false;
    destination->is_summary = format == FORMAT_SUMMARY;
    destination->style.format = destination->is_summary ? TRACE_TEXT : format;
    destination->style.shows_threads = arguments_has(arguments, "threads");
    destination->style.shows_times = arguments_has(arguments, "times");
    destination->style.shows_callers = arguments_has(arguments, "callers");
    destination->style.shows_secrets = arguments_has(arguments, "show-secrets");
    return true;
}

static bool open_destination(const char *path, Destination *destination, GError **error)
{
    bool is_file = path && !g_str_equal(path, "-");
    destination->name = is_file ? path : path ? "standard output" : "standard error";
    destination->file = is_file ? fopen(path, "we") : path ? stdout : stderr;
    return destination->file || fail_errno(error, "cannot write %s", path);
}

// The headers, after the flags that they are to be compiled with.
static GStrv header_words(const Arguments *arguments, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    for (const char *const *value = arguments_values(arguments, "I"); *value; value++)
        g_strv_builder_add_many(words, "-I", *value, NULL);
    for (const char *const *value = arguments_values(arguments, "D"); *value; value++)
        g_strv_builder_add_many(words, "-D", *value, NULL);
    for (const char *const *value = arguments_values(arguments, "cflags"); *value; value++) {
        g_auto(GStrv) flags = NULL;
        g_autoptr(GError) cause = NULL;
        if (g_shell_parse_argv(*value, NULL, &flags, &cause)) {
            g_strv_builder_addv(words, (const char **)flags);
        } else if (cause->code != G_SHELL_ERROR_EMPTY_STRING) {
            fail(error, TARE_ERROR_USAGE, "--cflags has a quote that is never closed");
            return NULL;
        }
    }
    g_strv_builder_addv(words, (const char **)arguments_values(arguments, "header"));
    return g_strv_builder_end(words);
}

static Tracer *prepare(const Arguments *arguments, Diagnostics *diagnostics, GError **error)
{
    const char *typed_limit = arguments_value(arguments, "string-limit");
    guint64 limit = 0;
    if (typed_limit &&
        !g_ascii_string_to_unsigned(typed_limit, 10, 1, CALLS_MAX_CAPTURE_SIZE, &limit, NULL)) {
        fail(error, TARE_ERROR_USAGE, "--string-limit is a number of bytes from 1 to %d",
             CALLS_MAX_CAPTURE_SIZE);
        return NULL;
    }
    g_auto(GStrv) headers = header_words(arguments, error);
    const char *store = arguments_value(arguments, "store");
    g_autofree char *cache = store
                                 ? g_build_filename(store, "cache", "shims", NULL)
                                 : g_build_filename(g_get_user_cache_dir(), "tare", "shims", NULL);
    TraceOptions options = {
        .headers = (const char *const *)headers,
        .mappings = arguments_values(arguments, "mapping"),
        .cache_directory = cache,
        .included = arguments_values(arguments, "filter"),
        .excluded = arguments_values(arguments, "exclude"),
        .wants_internal_calls = arguments_has(arguments, "internal"),
        .string_limit = limit,
    };
    terminal_progress("building wrappers for the header");
    Tracer *tracer = headers ? tracer_new(&options, diagnostics, error) : NULL;
    terminal_progress(NULL);
    return tracer;
}

static bool write_text(const GString *text, const Destination *destination, GError **error)
{
    return (fputs(text->str, destination->file) >= 0 && fflush(destination->file) == 0) ||
           fail_errno(error, "cannot write to %s", destination->name);
}

static bool write_summary(const CallRecording *recording, const Destination *destination,
                          GError **error)
{
    g_autoptr(GArray) latencies = g_array_new(false, false, sizeof(Latency));
    bool is_whole = latencies_measure(recording, latencies, error);
    Style style = {STYLE_TEXT, terminal_has_colour(fileno(destination->file))};
    g_autoptr(GString) text = g_string_new("");
    latencies_append(latencies, &style, text);
    return write_text(text, destination, is_whole ? error : NULL) && is_whole;
}

// The check reads the plain text, whatever format the trace was asked for in.
static int check_trace(const CallRecording *recording, const TraceStyle *style,
                       const char *check_path, GError **error)
{
    if (!call_recording_is_evidence(recording, error)) {
        g_prefix_error(error, "%s was not checked, because ", check_path);
        return EXIT_UNABLE;
    }
    g_autofree char *path = g_build_filename(recording->directory, "trace", NULL);
    g_auto(Destination)
        plain = {{.shows_callers = style->shows_callers, .shows_secrets = style->shows_secrets}};
    if (!open_destination(path, &plain, error) ||
        !trace_write(recording, &plain.style, NULL, plain.file, path, error))
        return EXIT_UNABLE;
    g_autoptr(GBytes) bytes = file_read(path, G_MAXSSIZE, error);
    if (!bytes)
        return EXIT_UNABLE;
    size_t size = 0;
    const char *text = g_bytes_get_data(bytes, &size);
    if (!expectation_verify(recording->tracer->api, check_path, bytes, error))
        return EXIT_UNABLE;
    return check_text(check_path, "trace", size ? text : "\n", MAX(size, 1), stderr);
}

static int trace(const Arguments *arguments, const Tracer *tracer, const Destination *destination,
                 Diagnostics *diagnostics, GError **error)
{
    g_autoptr(Command) command = command_new(arguments_command(arguments));
    g_autoptr(CallRecording) recording = call_recording_new(tracer, error);
    if (!recording)
        return EXIT_UNABLE;
    call_recording_attach(recording, command);
    int status = 0;
    if (!foreground_run(command, &status, diagnostics, error))
        return EXIT_UNABLE;
    call_recording_stop(recording);

    // A closed pipe or a file size limit is an error to report, after cleaning up.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    bool is_whole = call_recording_check(recording, command, diagnostics, error);
    GError **first_error = is_whole ? error : NULL;
    bool is_written = destination->is_summary
                          ? write_summary(recording, destination, first_error)
                          : trace_write(recording, &destination->style, diagnostics,
                                        destination->file, destination->name, first_error);
    if (!is_whole || !is_written)
        return EXIT_UNABLE;
    const char *check_path = arguments_value(arguments, "expect");
    return (check_path ? check_trace(recording, &destination->style, check_path, error) : 0)
               ?: status;
}

static int list(const Tracer *tracer, const Destination *destination, GError **error)
{
    g_autoptr(GString) text = g_string_new("");
    listing_append(tracer->api, text);
    return write_text(text, destination, error) ? EXIT_DONE : EXIT_UNABLE;
}

static bool check_usage(const Arguments *arguments, GError **error)
{
    if (!arguments_has(arguments, "header"))
        return fail(error, TARE_ERROR_USAGE,
                    "name the library's header, as in: tare trace --header zlib.h -- ./program");
    return *arguments_command(arguments) || arguments_has(arguments, "list") ||
           fail(error, TARE_ERROR_USAGE, "name a command after --, or use --list");
}

static int run(const Arguments *arguments, GError **error)
{
    g_auto(Destination) destination = {0};
    const char *check_path = arguments_value(arguments, "expect");
    if (!check_usage(arguments, error) || !choose_format(arguments, &destination, error) ||
        (check_path && check_validate(check_path, stderr) != CHECK_PASSED))
        return EXIT_UNABLE;

    interrupt_catch();
    bool is_listing = arguments_has(arguments, "list");
    const char *path = arguments_value(arguments, "output") ?: is_listing ? "-" : NULL;
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    g_autoptr(Tracer) tracer = prepare(arguments, diagnostics, error);
    int status = EXIT_UNABLE;
    if (tracer && interrupt_check(error) &&
        (!check_path || expectation_verify(tracer->api, check_path, NULL, error)) &&
        open_destination(path, &destination, error))
        status = is_listing ? list(tracer, &destination, error)
                            : trace(arguments, tracer, &destination, diagnostics, error);
    terminal_warn(diagnostics);
    // A command that cannot be started is a mistake in usage here, not a failed benchmark.
    if (g_error_matches(*error, TARE_ERROR, TARE_ERROR_FAILED))
        (*error)->code = TARE_ERROR_USAGE;
    return status;
}

static const Flag FLAGS[] = {
    {"header", "FILE", "the library's header, by path or as in #include; may be repeated"},
    {"mapping", "FILE", "what the header does not say: flags, error codes, lengths"},
    {"I", "DIR", "look for included headers there too"},
    {"D", "NAME[=VALUE]", "define a macro for the header"},
    {"cflags", "FLAGS", "other compiler flags, such as pkg-config's"},
    {"filter", "GLOB", "only functions with such a name; may be repeated"},
    {"exclude", "GLOB", "leave out functions with such a name; may be repeated"},
    {"internal", NULL, "also show the calls that the library makes to itself"},
    {"string-limit", "BYTES", "how much of each string to keep (default 1024)"},
    {"format", "NAME", "text, json (a call a line), summary, or timeline (for Perfetto)"},
    {"threads", NULL, "in text, say which process and thread made each call"},
    {"times", NULL, "in text, say when each call began and how long it took"},
    {"callers", NULL, "say which function and source line made each call"},
    {"show-secrets", NULL, "do not mask passwords and tokens"},
    {"output", "FILE", "write the trace there, not to standard error; - is standard output"},
    {"expect", "CHECKFILE", "check the text of the trace, as `tare check` does"},
    {"list", NULL, "run nothing; show the functions and how they would be decoded"},
    {"store", "DIR", "keep the compiled wrappers there, not in ~/.cache/tare"},
    {0},
};

const Subcommand SUBCOMMAND_TRACE = {
    .name = "trace",
    .summary = "show a command's calls into a library, with named arguments",
    .examples =
        "tare trace --header zlib.h -- ./pack data                  every call\n"
        "tare trace --header CL/cl.h --filter 'clCreate*' -- ./app  some of them\n"
        "tare trace --header sqlite3.h --format summary -- ./app    counts and latencies\n"
        "tare trace --header my.h --expect calls.check -- ./test    fail unless they match\n",
    .usage = "--header FILE [FLAGS] -- COMMAND...",
    .details = "The library must be a shared one, and a C compiler is needed the first time.\n"
               "The exit status is the command's, or 1 if --expect finds a mismatch, or 2 if\n"
               "tare could not trace it or --expect had nothing to check.\n",
    .flags = FLAGS,
    .takes_command = true,
    .run = run,
};
