#include "trace/recording.h"

#include "base/error.h"
#include "base/files.h"
#include "symbol/linkage.h"
#include "trace/form.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The kernel chooses the cycle counter only if it is steady, and the same on every processor.
static bool cycle_counter_is_reliable(void)
{
    g_autofree char *source = NULL;
    return g_file_get_contents("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                               &source, NULL, NULL) &&
           g_str_equal(source, "tsc\n");
}

static bool map_control(CallRecording *recording, GError **error)
{
    g_autofree char *path = g_build_filename(recording->directory, CALLS_CONTROL, NULL);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    void *control = MAP_FAILED;
    if (fd >= 0 && !(errno = posix_fallocate(fd, 0, recording->control_size)))
        control = mmap(NULL, recording->control_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (control == MAP_FAILED)
        fail_errno(error, "cannot record in %s (TMPDIR chooses the place)", g_get_tmp_dir());
    else
        recording->control = control;
    if (fd >= 0)
        close(fd);
    return recording->control;
}

static uint32_t record_room(const FunctionPlan *plan, uint32_t capture_limit)
{
    uint32_t room =
        sizeof(RecordHeader) + (1 + plan->argument_count + plan->result_count) * sizeof(uint64_t);
    for (unsigned i = 0; i < plan->capture_count; i++)
        room += sizeof(CaptureHeader) +
                (plan->captures[i].kind >= CAPTURE_WALK
                     ? WALK_MAX_BYTES
                     : capture_limit + (CALLS_MAX_ELEMENTS + 2) * sizeof(uint64_t));
    return room;
}

static bool may_reveal_secret(const Api *api, const ApiFunction *function)
{
    bool may = function->variadic.form;
    for (unsigned i = 0; i <= function->parameter_count; i++)
        may |= function->parameters[i].form || function->parameters[i].shape.secrecy;
    return may && api->has_secrets;
}

static void write_plans(Control *control, const Api *api)
{
    control->function_count = api->functions->len;
    for (guint i = 0; i < api->functions->len; i++) {
        control->plans[i] = ((ApiFunction *)api->functions->pdata[i])->plan;
        control->plans[i].is_wanted |= may_reveal_secret(api, api->functions->pdata[i]);
        control->plans[i].record_room = record_room(&control->plans[i], control->capture_limit);
    }
    for (guint i = 0; i < api->forms->all->len; i++)
        control_steps(control)[i] = ((Form *)api->forms->all->pdata[i])->step;
}

CallRecording *call_recording_new(const Tracer *tracer, GError **error)
{
    const GPtrArray *functions = tracer->api->functions;
    g_autoptr(CallRecording) recording = g_new(CallRecording, 1);
    *recording = (CallRecording){
        .tracer = tracer,
        .directory = scratch_directory_new(error),
        .control_size = sizeof(Control) + functions->len * sizeof(FunctionPlan) +
                        tracer->api->forms->all->len * sizeof(Step),
        .shim_fd = open(tracer->shim_path, O_RDONLY | O_CLOEXEC),
    };
    if (!recording->directory || !map_control(recording, error))
        return NULL;

    Control *control = recording->control;
    control->capture_limit = tracer->string_limit;
    control->uses_cycle_counter = cycle_counter_is_reliable();
    control->wants_internal_calls = tracer->wants_internal_calls;
    control->path_bytes = 1;
    write_plans(control, tracer->api);
    recording->start_ns = calls_nanoseconds();
    recording->start_ticks = calls_ticks(control);
    return g_steal_pointer(&recording);
}

void call_recording_free(CallRecording *recording)
{
    if (!recording)
        return;
    if (recording->control)
        munmap(recording->control, recording->control_size);
    if (recording->shim_fd >= 0)
        close(recording->shim_fd);
    scratch_directory_free(recording->directory);
    g_free(recording);
}

void call_recording_attach(CallRecording *recording, Command *command)
{
    // LD_PRELOAD has no way to quote a space or a colon.
    const char *path = recording->tracer->shim_path;
    g_autofree char *alias = g_strdup_printf("/proc/%d/fd/%d", getpid(), recording->shim_fd);
    command_prepend_env(command, "LD_PRELOAD", strpbrk(path, " :$") ? alias : path, ':');
    command_setenv(command, CALLS_VARIABLE, recording->directory);
    // Otherwise a program built with AddressSanitizer refuses to start behind another library.
    command_prepend_env(command, "ASAN_OPTIONS", "verify_asan_link_order=0", ':');
}

void call_recording_stop(CallRecording *recording)
{
    recording->control->is_stopped = true;
    uint64_t ns = calls_nanoseconds() - recording->start_ns;
    uint64_t ticks = calls_ticks(recording->control) - recording->start_ticks;
    recording->ns_per_tick =
        recording->control->uses_cycle_counter && ticks ? (double)ns / ticks : 1;
}

static bool explain_unloaded(const Command *command, GError **error)
{
    const char *name = command->argv[0];
    g_autofree char *path = command_find_program(command, NULL);
    struct stat status;
    if (path && program_is_static(path))
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "%s is statically linked, so its calls cannot be traced; link it with the "
                    "shared library instead",
                    name);
    if (path && stat(path, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID))
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "%s is set-user-ID or set-group-ID, so it ignores LD_PRELOAD and cannot be "
                    "traced; use a plain copy of it",
                    name);
    return true;
}

static const char *cure_for(int failure)
{
    if (failure == ENOSPC || failure == EDQUOT)
        return "the disk is full, so free some space, set TMPDIR to another, or record less with "
               "--filter";
    if (failure == EACCES || failure == ENOENT)
        return "a process cannot be traced once it has changed its user or its root directory";
    return "raise the limit that `ulimit -a` shows for it, or record less with --filter";
}

static const char *cause_of_silence(const Control *control)
{
    if (control->saw_unwanted_call)
        return "the filters leave out every function that was called";
    if (control->load_count)
        return "the program never called the library, has it linked statically, or started a child "
               "with LD_PRELOAD removed";
    return "the program did not start, or did not load the tracer (is it built for another "
           "architecture or C library?)";
}

bool call_recording_check(const CallRecording *recording, const Command *command,
                          Diagnostics *diagnostics, GError **error)
{
    const Control *control = recording->control;
    if (control->failure)
        return fail(error, TARE_ERROR_SYSTEM,
                    "the trace is incomplete, because recording in %s failed: %s; %s",
                    g_get_tmp_dir(), g_strerror(control->failure), cure_for(control->failure));
    if (control->missed_count)
        diagnostics_warn(diagnostics, "missed-calls", NULL, NULL,
                         "%u calls or returns were missed, because signal handlers kept "
                         "interrupting the recorder or jumped out of it",
                         control->missed_count);
    if (control->saw_second_definition)
        diagnostics_warn(diagnostics, "second-definition", NULL, NULL,
                         "dlsym found a function in a second library; only calls to the first "
                         "library's are traced");
    if (control->stream_count)
        return true;
    if (!control->load_count && !explain_unloaded(command, error))
        return false;
    diagnostics_warn(diagnostics, "no-calls", NULL, NULL, "no call was seen: %s",
                     cause_of_silence(control));
    return true;
}

bool call_recording_is_evidence(const CallRecording *recording, GError **error)
{
    const Control *control = recording->control;
    if (control->missed_count)
        return fail(error, TARE_ERROR_UNSUPPORTED, "calls were missed in signal handlers");
    return control->stream_count || control->saw_unwanted_call ||
           fail(error, TARE_ERROR_UNSUPPORTED, "no call was seen: %s", cause_of_silence(control));
}
