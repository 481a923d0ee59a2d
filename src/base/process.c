#include "base/process.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "base/masking.h"
#include "base/orphans.h"
#include "base/spawn.h"
#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TAIL_BYTES = 4096,
    KEPT_BYTES = 16 * TAIL_BYTES,
    // The start of what is kept is never shown: it may hold half a secret, which nothing masks.
    MARGIN_BYTES = 3 * TAIL_BYTES,
    TAIL_LINES = 20,
    // A signal can slip in just before poll() sleeps.
    LONGEST_SLEEP_MS = 200,
};
static const uint64_t FLOOD_BYTES = 1ULL << 30;

struct Process {
    Spawned child;
    int pidfd;
    ProcessOptions options;
    int64_t timeout_ms;
    int64_t deadline_us;
    Outcome outcome;
    GString *tail;
    uint64_t output_bytes;
    GStrv environment;
    Process *guard; // or NULL
    int guard_fd;
};

static bool is_running(const Process *process)
{
    return process->outcome.ending == ENDING_RUNNING;
}

static Process *start(const Command *command, const ProcessOptions *options, GError **error)
{
    g_autofree Process *process = g_new0(Process, 1);
    if (options)
        process->options = *options;
    if (!process->options.uninterruptible && !interrupt_check(error))
        return NULL;
    bool strict = !process->options.may_leave_children;
    orphans_expect(strict);
    bool started = spawn(command, &process->options, &process->child, error);
    orphans_watch(started ? process->child.pid : 0, strict);
    if (!started)
        return NULL;
    process->pidfd = syscall(SYS_pidfd_open, process->child.pid, 0);
    int cause = errno;
    process->tail = g_string_new(NULL);
    process->environment = g_strdupv(command->environment);
    process->timeout_ms = command->timeout_ms;
    process->deadline_us =
        command->timeout_ms ? g_get_monotonic_time() + command->timeout_ms * 1000 : INT64_MAX;
    if (process->pidfd >= 0)
        return g_steal_pointer(&process);
    errno = cause;
    fail_errno(error, "cannot watch a process, for which tare needs Linux 5.11 or later");
    process_free(g_steal_pointer(&process));
    return NULL;
}

// The guard reads from a pipe that only tare's death closes, and then ends the group.
static bool start_guard(Process *process, GError **error)
{
    static char SCRIPT[] =
        "trap '' TERM; read -r _ <&3; kill -TERM -$0 && sleep 3 && kill -KILL -$0";
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno(error, "cannot make a pipe");
    g_autofree char *group = g_strdup_printf("%d", process->child.pid);
    Command command = {(char *[]){"/bin/sh", "-c", SCRIPT, group, NULL}, environ, "/"};
    ProcessOptions options = {ends, 1, .may_leave_children = true, .ends_with_tare = true,
                              .uninterruptible = true};
    process->guard = start(&command, &options, error);
    process->guard_fd = ends[1];
    close(ends[0]);
    if (!process->guard)
        close(ends[1]);
    return process->guard != NULL;
}

Process *process_start(const Command *command, const ProcessOptions *options, GError **error)
{
    g_autoptr(Process) process = start(command, options, error);
    if (process && process->options.ends_with_tare && !start_guard(process, error))
        return NULL;
    return g_steal_pointer(&process);
}

static void close_once(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

// Reads what is there now, up to a bound so that a flood cannot starve the deadline.
static void drain(Process *process, int *fd)
{
    char chunk[65536];
    for (int reads = 0; *fd >= 0 && reads < 32; reads++) {
        ssize_t size = read(*fd, chunk, sizeof chunk);
        if (size < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        if (size <= 0) {
            close_once(fd);
            return;
        }
        process->output_bytes += size;
        if (fd == &process->child.capture_fd && process->options.output_digest) {
            output_digest_add(process->options.output_digest, chunk, size);
        } else if (fd == &process->child.capture_fd) {
            g_string_append_len(process->options.capture, chunk, size);
            continue;
        }
        size_t kept = MIN(size, KEPT_BYTES);
        g_string_append_len(process->tail, chunk + size - kept, kept);
        if (process->tail->len > KEPT_BYTES)
            g_string_erase(process->tail, 0, process->tail->len - KEPT_BYTES);
    }
}

static void drain_both(Process *process)
{
    // Standard error comes second, as it is likelier to say why a program failed.
    drain(process, &process->child.capture_fd);
    drain(process, &process->child.output_fd);
}

// `imposed` is why tare ends it, or ENDING_RUNNING if it has ended by itself.
static void finish(Process *process, Ending imposed)
{
    pid_t pid = process->child.pid;
    Outcome *outcome = &process->outcome;
    if (imposed != ENDING_RUNNING)
        kill(-pid, SIGKILL);
    int status = 0;
    while (wait4(pid, &status, 0, &outcome->usage) < 0 && errno == EINTR)
        continue;
    outcome->ending = WIFEXITED(status) ? ENDING_EXITED : ENDING_SIGNALLED;
    outcome->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    if (imposed != ENDING_RUNNING)
        outcome->ending = imposed;

    bool succeeded = outcome->ending == ENDING_EXITED && outcome->code == 0;
    outcome->left_children = orphans_end(pid, succeeded);
    drain_both(process);
    if (process->options.file_log)
        file_log_stop(process->options.file_log);
    close_once(&process->pidfd);
    close_once(&process->child.output_fd);
    close_once(&process->child.capture_fd);
}

static bool has_exited(const Process *process)
{
    siginfo_t info = {0};
    return waitid(P_PID, process->child.pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static void advance(Process *process)
{
    drain_both(process);
    if (has_exited(process))
        finish(process, ENDING_RUNNING);
    else if (!process->options.may_flood && process->output_bytes > FLOOD_BYTES)
        finish(process, ENDING_FLOODED);
    else if (g_get_monotonic_time() >= process->deadline_us)
        finish(process, ENDING_TIMED_OUT);
}

// Sleeps until one of them has news or `until_us` comes. Returns whether `fd` is readable.
static bool await(Process *const *processes, size_t count, int fd, int64_t until_us)
{
    g_autofree struct pollfd *watched = g_new0(struct pollfd, 3 * count + 1);
    size_t used = 0;
    int64_t now_us = g_get_monotonic_time();
    watched[used++] = (struct pollfd){fd, POLLIN};
    until_us = MIN(until_us, now_us + LONGEST_SLEEP_MS * 1000);
    for (size_t i = 0; i < count; i++) {
        const Process *process = processes[i];
        if (!is_running(process))
            continue;
        watched[used++] = (struct pollfd){process->pidfd, POLLIN};
        watched[used++] = (struct pollfd){process->child.output_fd, POLLIN};
        watched[used++] = (struct pollfd){process->child.capture_fd, POLLIN};
        until_us = MIN(until_us, process->deadline_us);
    }
    poll(watched, used, MAX(0, (until_us - now_us + 999) / 1000));
    return watched[0].revents != 0;
}

static size_t count_running(Process *const *processes, size_t count)
{
    size_t running = 0;
    for (size_t i = 0; i < count; i++)
        running += is_running(processes[i]);
    return running;
}

bool process_poll(Process *const *processes, size_t count, int fd, int timeout_ms, GError **error)
{
    int64_t until_us = timeout_ms < 0 ? INT64_MAX : g_get_monotonic_time() + timeout_ms * 1000LL;
    size_t running = count_running(processes, count);
    while (running > 0 && count_running(processes, count) == running) {
        if (!processes[0]->options.uninterruptible && !interrupt_check(error))
            return false;
        bool readable = await(processes, count, fd, until_us);
        for (size_t i = 0; i < count; i++) {
            if (is_running(processes[i]))
                advance(processes[i]);
        }
        if (readable || g_get_monotonic_time() >= until_us)
            break;
    }
    return true;
}

bool process_wait(Process *const *processes, size_t count, GError **error)
{
    while (count_running(processes, count) > 0) {
        if (!process_poll(processes, count, -1, -1, error))
            return false;
    }
    return true;
}

void process_stop(Process *process, int grace_ms)
{
    if (!is_running(process))
        return;
    kill(-process->child.pid, SIGTERM);
    process->options.uninterruptible = true;
    process_poll(&process, 1, -1, grace_ms, NULL);
    if (is_running(process))
        finish(process, ENDING_SIGNALLED);
    kill(-process->child.pid, SIGKILL);
}

void process_free(Process *process)
{
    if (!process)
        return;
    if (is_running(process))
        finish(process, ENDING_SIGNALLED);
    if (process->guard) {
        process_free(process->guard);
        close(process->guard_fd);
    }
    g_strfreev(process->environment);
    g_string_free(process->tail, true);
    g_free(process);
}

pid_t process_id(const Process *process)
{
    return process->child.pid;
}

const Outcome *process_outcome(const Process *process)
{
    return &process->outcome;
}

char *process_unmasked_tail(const Process *process)
{
    char *tail = g_malloc0(process->tail->len + 1);
    for (size_t i = 0; i < process->tail->len; i++)
        tail[i] = process->tail->str[i] ?: '\xff';
    return tail;
}

char *process_last_output(const Process *process)
{
    g_autofree char *tail = process_unmasked_tail(process);
    return last_output_of(tail, process->environment);
}

// The first line before `end` that is a compiler's or linker's error, with the line after it, where
// rustc names the place. Warnings that follow often push these out of the last lines.
static char *first_error(const char *text, const char *end)
{
    g_autoptr(GRegex) error = g_regex_new(
        "^(?:\\S+ ){0,2}(?:error(?:\\[\\w+\\])?:|undefined reference).{0,300}\\n.{0,300}",
        G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(error, text, end - text, 0, 0, &match, NULL);
    return g_match_info_matches(match) ? g_match_info_fetch(match, 0) : NULL;
}

char *last_output_of(const char *tail, char *const *environment)
{
    g_autofree char *masked = mask_secrets(tail, environment);
    size_t margin = strlen(tail) < KEPT_BYTES ? 0 : MIN(strlen(masked), MARGIN_BYTES);
    g_autofree char *text = g_strchomp(g_utf8_make_valid(masked + margin, -1));
    const char *start = text + strlen(text);
    const char *earliest = start - MIN(strlen(text), TAIL_BYTES);
    for (int lines = 0; start > earliest && (start[-1] != '\n' || ++lines < TAIL_LINES);)
        start = g_utf8_prev_char(start);
    g_autofree char *error = first_error(text, start);
    return error ? g_strconcat(error, "\n...\n", start, NULL) : g_strdup(start);
}

uint64_t process_forget_output(Process *process)
{
    drain_both(process);
    uint64_t bytes = process->output_bytes;
    process->output_bytes = 0;
    g_string_truncate(process->tail, 0);
    return bytes;
}

static char *describe_failure(const Outcome *outcome, int64_t timeout_ms)
{
    if (outcome->ending == ENDING_TIMED_OUT) {
        g_autofree char *limit = format_duration(timeout_ms);
        return g_strdup_printf("did not finish within its timeout of %s", limit);
    }
    if (outcome->ending == ENDING_FLOODED)
        return g_strdup("flooded its output with more than 1 GiB; send that to /dev/null");
    if (outcome->ending == ENDING_SIGNALLED)
        return g_strdup_printf("was killed by signal %d (SIG%s, %s)", outcome->code,
                               sigabbrev_np(outcome->code) ?: "?", strsignal(outcome->code));
    if (outcome->code != 0)
        return g_strdup_printf("exited with status %d", outcome->code);
    if (outcome->left_children)
        return g_strdup("left child processes running, which tare ended; make it wait for them, "
                        "or declare a server under `service:`");
    return NULL;
}

bool outcome_check(const Outcome *outcome, int64_t timeout_ms, const char *last_output,
                   GError **error)
{
    g_autofree char *cause = describe_failure(outcome, timeout_ms);
    if (!cause)
        return true;
    bool has_output = last_output && *last_output;
    return fail(error, outcome->ending == ENDING_TIMED_OUT ? TARE_ERROR_TIMEOUT : TARE_ERROR_FAILED,
                "%s%s%s", cause, has_output ? "\n" : "", has_output ? last_output : "");
}

bool process_check(const Process *process, GError **error)
{
    if (outcome_check(&process->outcome, process->timeout_ms, NULL, NULL))
        return true;
    g_autofree char *last_output = process_last_output(process);
    return outcome_check(&process->outcome, process->timeout_ms, last_output, error);
}

bool command_run(const Command *command, const ProcessOptions *options, GError **error)
{
    g_autoptr(Process) process = process_start(command, options, error);
    return process && process_wait(&process, 1, error) && process_check(process, error);
}

GString *command_output(const Command *command, GError **error)
{
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GError) cause = NULL;
    ProcessOptions options = {.capture = output, .may_leave_children = true};
    if (command_run(command, &options, &cause))
        return g_steal_pointer(&output);
    if (cause->code == TARE_ERROR_INTERRUPTED)
        g_propagate_error(error, g_steal_pointer(&cause));
    else if (g_str_has_prefix(cause->message, "cannot "))
        fail(error, TARE_ERROR_SYSTEM, "%s", cause->message);
    else
        fail(error, TARE_ERROR_SYSTEM, "%s %s", command->argv[0], cause->message);
    return NULL;
}
