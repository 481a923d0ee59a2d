#include "instrument/clock/launcher.h"

#include "base/companion.h"
#include "base/error.h"
#include "base/process.h"
#include "launch/protocol.h"
#include "schedule/traits.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Waking an idle core, at a run's start and at its end, takes up to this long. It is not the
// command's own waiting.
static const double WAKING_NS = 300e3;
// A process that has ended still uses a little CPU time between the two readings.
static const double SOLITARY_SHARE = 0.95;
// On a busy machine a parent and its new child both queue for a while, without working in parallel.
static const double LEAST_OVERLAP = 0.4;
// Setting a layout takes a good part of a millisecond, which shorter runs do not repay.
static const int64_t SHORTEST_FOR_A_LAYOUT_NS = 5000000;
// Waking tare costs as much as a tenth of the shortest run, so a lone side runs ahead for this
// long.
static const int64_t AHEAD_NS = 10000000;

typedef struct {
    Process *process; // NULL before the first run and after a failure
    int socket;
    int64_t deadline_us;
    LaunchReport reports[LAUNCH_MOST_RUNS];
    size_t report_count, reports_taken;
    int64_t cpu_ns; // of the latest run
    bool is_silent; // so were the latest runs, so that a failure's output will be its own
} Launcher;

struct Launchers {
    char *program;
    Launcher sides[MOST_SIDES];
    bool starts_programs; // a side was seen to
    size_t rounds_in_turn;
    bool watches; // in this round
};

Launchers *launchers_new(GError **error)
{
    char *program = companion_path("runtime/launch/tare-launch", error);
    if (!program)
        return NULL;
    Launchers *launchers = g_new0(Launchers, 1);
    launchers->program = program;
    return launchers;
}

// Also ends the command, and whatever that started.
static void launcher_stop(Launcher *launcher)
{
    if (!launcher->process)
        return;
    process_free(g_steal_pointer(&launcher->process));
    close(launcher->socket);
}

void launchers_free(Launchers *launchers)
{
    if (!launchers)
        return;
    for (size_t side = 0; side < MOST_SIDES; side++)
        launcher_stop(&launchers->sides[side]);
    g_free(launchers->program);
    g_free(launchers);
}

static bool launcher_start(Launcher *launcher, const char *launcher_program, Trial *trial)
{
    GError **error = &trial->failure;
    g_autofree char *program = command_find_program(trial->command, error);
    if (!program)
        return false;
    g_autoptr(Command) wrapped = command_copy(trial->command);
    command_insert(wrapped, 0, (const char *[]){launcher_program, program, NULL});
    wrapped->timeout_ms = 0;

    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_errno(error, "cannot make a socket");
    ProcessOptions options = trial->process_options;
    options.passed_fds = &ends[1];
    options.passed_count = 1;
    launcher->process = process_start(wrapped, &options, error);
    launcher->socket = ends[0];
    launcher->report_count = launcher->reports_taken = 0;
    close(ends[1]);
    if (!launcher->process)
        close(ends[0]);
    return launcher->process != NULL;
}

// A launcher that has died is noticed when its report is awaited.
static void launcher_request(Launcher *launcher, const Trial *trial, LaunchRequest request)
{
    if (launcher->reports_taken < launcher->report_count)
        return;
    if (trial->side_count == 1 && !trial->spec->service_run && launcher->is_silent)
        request.again_ns = AHEAD_NS;
    int64_t timeout_us = trial->command->timeout_ms * 1000;
    launcher->deadline_us =
        timeout_us ? g_get_monotonic_time() + timeout_us + request.again_ns / 1000 : INT64_MAX;
    send(launcher->socket, &request, sizeof request, MSG_NOSIGNAL);
}

static Outcome outcome_of(const LaunchReport *report)
{
    int status = report->wait_status;
    return (Outcome){
        .ending = WIFEXITED(status) ? ENDING_EXITED : ENDING_SIGNALLED,
        .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
        .left_children = report->left_children,
    };
}

// Drains the output of every side meanwhile, as the other may be running too.
static bool await_reports(Launchers *launchers, Launcher *launcher, Outcome *outcome,
                          GError **error)
{
    Process *processes[MOST_SIDES];
    size_t count = 0;
    for (size_t side = 0; side < MOST_SIDES; side++) {
        if (launchers->sides[side].process)
            processes[count++] = launchers->sides[side].process;
    }
    while (launcher->reports_taken == launcher->report_count && outcome->ending == ENDING_RUNNING) {
        int64_t left_ms = (launcher->deadline_us - g_get_monotonic_time()) / 1000 + 1;
        if (!process_poll(processes, count, launcher->socket, (int)CLAMP(left_ms, 0, G_MAXINT),
                          error))
            return false;
        ssize_t size =
            recv(launcher->socket, launcher->reports, sizeof launcher->reports, MSG_DONTWAIT);
        launcher->report_count = MAX(size, 0) / sizeof(LaunchReport);
        // Only the last can have failed, and the schedule may stop before it comes to that one.
        const LaunchReport *last = &launcher->reports[MAX(launcher->report_count, 1) - 1];
        launcher->reports_taken =
            size > 0 && (last->wait_status || last->left_children) ? launcher->report_count - 1 : 0;
        *outcome = left_ms <= 0 ? (Outcome){ENDING_TIMED_OUT} : *process_outcome(launcher->process);
    }
    return true;
}

static bool check_run(Launcher *launcher, const LaunchReport *report, const Outcome *outcome,
                      Trial *trial)
{
    const Command *command = trial->command;
    GError **failure = &trial->failure;
    // Starting it directly fails in the same way, and explains why.
    if (report->exec_errno)
        return command_run(command, NULL, failure) &&
               fail(failure, TARE_ERROR_FAILED, "cannot run %s: %s", command->argv[0],
                    g_strerror(report->exec_errno));
    if (outcome->ending == ENDING_EXITED && outcome->code == 0 && !outcome->left_children)
        return report->wall_ns > 0 ||
               fail(failure, TARE_ERROR_FAILED, "ended the process that was timing it");
    process_poll(&launcher->process, 1, -1, 0, NULL);
    g_autofree char *last_output = process_last_output(launcher->process);
    return outcome_check(outcome, command->timeout_ms, last_output, failure);
}

static bool has_working_children(const LaunchReport *report)
{
    return report->all_threads_cpu_ns > 0 &&
           (double)report->all_threads_cpu_ns < SOLITARY_SHARE * (double)report->cpu_ns;
}

static Timing timing_of(const LaunchReport *report)
{
    Timing timing = {
        .wall_ns = (double)report->wall_ns,
        .cpu_ns = (double)report->cpu_ns,
        .peak_rss_bytes = (double)report->peak_rss_bytes,
        .queued_ns = (double)report->queued_ns,
        .thread_cpu_ns = (double)MAX(report->all_threads_cpu_ns - report->first_thread_cpu_ns, 0),
        .latency_ns = WAKING_NS,
        .is_solitary =
            (double)report->first_thread_cpu_ns >= SOLITARY_SHARE * (double)report->cpu_ns,
        .wrote_files = report->written_blocks > 0,
    };
    if (report->watch.watched_ns > 0 && has_working_children(report)) {
        double overlap = (double)report->watch.overlap_ns / (double)report->watch.watched_ns;
        timing.queued_ns = (double)MAX(report->wall_ns - report->cpu_ns - report->watch.idle_ns, 0);
        timing.thread_cpu_ns += overlap > LEAST_OVERLAP ? timing.cpu_ns * overlap / 2 : 0;
    }
    return timing;
}

static bool collect(Launchers *launchers, Trial *trial, GError **error)
{
    Launcher *launcher = &launchers->sides[trial->side];
    LaunchReport report = {0};
    Outcome outcome = {0};
    if (!await_reports(launchers, launcher, &outcome, error))
        return false;
    if (launcher->reports_taken < launcher->report_count) {
        report = launcher->reports[launcher->reports_taken++];
        outcome = outcome_of(&report);
    }
    if (!check_run(launcher, &report, &outcome, trial)) {
        launcher_stop(launcher);
        return true;
    }
    *(Timing *)trial->instrument_data = timing_of(&report);
    launchers->starts_programs |= has_working_children(&report);
    trial->duration_ms = report.wall_ns / 1000000;
    launcher->cpu_ns = report.cpu_ns;
    if (launcher->reports_taken == launcher->report_count)
        launcher->is_silent = !process_forget_output(launcher->process);
    return true;
}

// Watching disturbs a run a little, so every side gets it, and only while it can teach anything.
void launchers_begin_round(Launchers *launchers, bool is_in_turn)
{
    launchers->watches =
        is_in_turn && launchers->rounds_in_turn++ < TRAITS_MOST_TURNS && launchers->starts_programs;
}

bool launchers_run(Launchers *launchers, Trial *const *trials, size_t count, GError **error)
{
    LaunchRequest request = {0, trials[0]->core, trials[0]->layout, launchers->watches};
    for (size_t i = 0; i < count; i++) {
        Launcher *launcher = &launchers->sides[trials[i]->side];
        if (!launcher->process)
            launcher_start(launcher, launchers->program, trials[i]);
        if (launcher->cpu_ns < SHORTEST_FOR_A_LAYOUT_NS)
            request.layout = 0;
    }
    for (size_t i = 0; i < count; i++) {
        if (!trials[i]->failure)
            launcher_request(&launchers->sides[trials[i]->side], trials[i], request);
    }
    for (size_t i = 0; i < count; i++) {
        if (!trials[i]->failure && !collect(launchers, trials[i], error))
            return false;
    }
    return true;
}
