// The calls mode: how often a command calls each function of a library, and with which constants.
#include "base/error.h"
#include "base/process.h"
#include "measure/job.h"
#include "trace/tally.h"

static bool has_all(const char *root, char *const *paths, const char *reference_root)
{
    for (; *paths; paths++) {
        g_autofree char *here = g_canonicalize_filename(*paths, root);
        g_autofree char *there = g_canonicalize_filename(*paths, reference_root);
        if (g_file_test(there, G_FILE_TEST_EXISTS) && !g_file_test(here, G_FILE_TEST_EXISTS))
            return false;
    }
    return true;
}

// Each side is read by its own header, which must match the library that it runs, unless it has
// none yet. Mappings are the head's, like tare.yml.
static Tracer *prepare(const Job *job, size_t side, GError **error)
{
    const char *root = job->sides[side].root, *head_root = job->sides[job->side_count - 1].root;
    g_auto(GStrv) mappings = g_new0(char *, g_strv_length(job->spec->mappings) + 1);
    for (size_t i = 0; job->spec->mappings[i]; i++)
        mappings[i] = g_canonicalize_filename(job->spec->mappings[i], head_root);
    g_autofree char *cache =
        job->cache_directory ? g_build_filename(job->cache_directory, "shims", NULL) : NULL;
    bool is_head = side == job->side_count - 1;
    TraceOptions options = {
        .headers = (const char *const *)job->spec->headers,
        .mappings = (const char *const *)mappings,
        .directory = has_all(root, job->spec->headers, head_root) ? root : head_root,
        .cache_directory = cache,
        .forgives_mappings = !is_head,
        .string_limit = 1,
    };
    return tracer_new(&options, is_head ? job->diagnostics : NULL, error);
}

static bool measure_side(Job *job, size_t side, GError **error)
{
    g_autoptr(Tracer) tracer = prepare(job, side, error);
    g_autoptr(CallRecording) recording = tracer ? call_recording_new(tracer, error) : NULL;
    if (!recording)
        return false;
    g_autoptr(Command) command = command_copy(job->sides[side].command);
    call_recording_attach(recording, command);
    g_autoptr(GError) cause = NULL;
    if (!command_run(command, NULL, &cause))
        return job_fail(job, side, NULL, &cause, error);
    call_recording_stop(recording);

    int64_t total = 0;
    if (!call_recording_check(recording, command, job->diagnostics, error) ||
        !calls_tally(recording, job_benchmark(job, side, NULL), &total, error))
        return false;
    metric_add_round(job_add_metric(job, side, NULL, "calls", "count", MODE_CALLS, SAMPLING_EXACT),
                     total);
    return true;
}

static bool measure(Job *job, G_GNUC_UNUSED Mode mode, GError **error)
{
    if (!*job->spec->headers)
        return fail(error, TARE_ERROR_USAGE,
                    "the calls mode needs the library's header: add `header:` to '%s' in tare.yml, "
                    "or use --header",
                    job->spec->name);
    for (size_t side = 0; side < job->side_count; side++)
        if (job_side_is_sound(job, side) && !measure_side(job, side, error))
            return false;
    return true;
}

const Backend BACKEND_CALLS = {.measure = measure};
