#include "workspace/service.h"

#include "base/error.h"
#include "base/units.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FIRST_PAUSE_MS = 5, LONGEST_PAUSE_MS = 200, GRACE_MS = 3000 };

int service_free_port(const int *taken, size_t taken_count, GError **error)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool found = (probe >= 0 && bind(probe, (struct sockaddr *)&address, size) == 0 &&
                  getsockname(probe, (struct sockaddr *)&address, &size) == 0) ||
                 fail_errno(error, "cannot find a free port");
    int port = found ? ntohs(address.sin_port) : 0;
    // While the probe is open, a second one cannot get the same port.
    for (size_t i = 0; port && i < taken_count; i++) {
        if (port == taken[i])
            port = service_free_port(taken, taken_count, error);
    }
    if (probe >= 0)
        close(probe);
    return port;
}

static bool check_alive(const Process *service, const char *when, GError **error)
{
    if (process_outcome(service)->ending == ENDING_RUNNING)
        return true;
    if (process_check(service, error))
        fail(error, TARE_ERROR_FAILED, "exited; it must stay in the foreground");
    g_prefix_error(error, "%s, its service ", when);
    return false;
}

static bool refuse_unready(const Process *service, const Command *ready, const GError *last_try,
                           GError **error)
{
    g_autofree char *limit = format_duration(ready->timeout_ms);
    g_autofree char *output = process_last_output(service);
    return fail(error, TARE_ERROR_TIMEOUT, "its service was not ready within %s: `ready` %s%s%s",
                limit, last_try->message, *output ? "\nthe service wrote:\n" : "", output);
}

Process *service_start(const Command *server, const ProcessOptions *options, const Command *ready,
                       GError **error)
{
    ProcessOptions lenient = {.may_leave_children = true, .may_flood = true};
    ProcessOptions serving = options ? *options : lenient;
    serving.may_leave_children = serving.may_flood = serving.ends_with_tare = true;
    g_autoptr(Process) service = process_start(server, &serving, error);
    int64_t deadline_us = g_get_monotonic_time() + ready->timeout_ms * 1000;
    for (int pause_ms = FIRST_PAUSE_MS; service; pause_ms = MIN(2 * pause_ms, LONGEST_PAUSE_MS)) {
        g_autoptr(GError) cause = NULL;
        bool answered = command_run(ready, &lenient, &cause);
        if (!process_poll(&service, 1, -1, answered ? 0 : pause_ms, error) ||
            !check_alive(service, "before it was ready", error))
            break;
        if (answered)
            return g_steal_pointer(&service);
        if (g_get_monotonic_time() >= deadline_us) {
            refuse_unready(service, ready, cause, error);
            break;
        }
    }
    if (service)
        process_stop(service, GRACE_MS);
    return NULL;
}

bool service_stop(Process *service, Outcome *outcome, GError **error)
{
    process_poll(&service, 1, -1, 0, NULL);
    bool alive = check_alive(service, "during the measurement", error);
    process_stop(service, GRACE_MS);
    if (outcome)
        *outcome = *process_outcome(service);
    process_free(service);
    return alive;
}
