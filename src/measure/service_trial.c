#include "measure/service_trial.h"

#include "base/error.h"

static bool is_wrapped(const Instrument *instrument, const Trial *service)
{
    return service && instrument->service_use != SERVICE_WATCHED;
}

// Takes `cause`, which may be NULL. The service's own failure explains more than the client's.
static bool blame_client(Trial *client, GError *cause, GError **error)
{
    if (cause && !error_is_users(cause)) {
        g_propagate_error(error, cause);
        return false;
    }
    if (cause) {
        g_clear_error(&client->failure);
        client->failure = cause;
    }
    return true;
}

static bool names_port(const char *const *texts)
{
    for (; *texts; texts++) {
        if (strstr(*texts, "{port}"))
            return true;
    }
    return false;
}

// Without {port}, the sides' services may all want the same one.
static bool is_started_afresh(const Instrument *instrument, const Trial *service,
                              const Trial *client)
{
    const Spec *spec = client->spec;
    return is_wrapped(instrument, service) ||
           (spec->service_run && client->side_count > 1 && client->core < 0 &&
            !names_port((const char *[]){spec->service_run, spec->service_ready, NULL}) &&
            !names_port((const char **)spec->env));
}

// `service` is NULL unless it is wrapped.
static bool start_afresh(Stage *stage, Trial *service, const Trial *client, GError **error)
{
    ProcessOptions options = {.before_exec = service ? trial_before_exec : NULL, .data = service};
    return (!stage->service || stage_stop_service(stage, NULL, error)) &&
           stage_start_service(stage, service ? service->command : NULL, &options, error) &&
           (client->has_windows || command_run(stage->command, NULL, error));
}

bool service_trial_begin(Stage *stage, const Instrument *instrument, Trial *service, Trial *client,
                         GError **error)
{
    GError *cause = NULL;
    bool is_up =
        is_started_afresh(instrument, service, client)
            ? start_afresh(stage, is_wrapped(instrument, service) ? service : NULL, client, &cause)
            : stage->service || stage_start_service(stage, NULL, NULL, &cause);
    if (is_up && service) {
        service->pid = process_id(stage->service);
        service->open_window(service);
    }
    return blame_client(client, cause, error);
}

bool service_trial_end(Stage *stage, Instrument *instrument, Trial *service, Trial *client,
                       GError **error)
{
    if (service && !client->failure)
        service->close_window(service);
    GError *cause = NULL;
    // Stopping it also tells whether a client failed because it had died.
    if (stage->service && (is_started_afresh(instrument, service, client) || client->failure))
        stage_stop_service(stage, NULL, &cause);
    if (!service)
        return blame_client(client, cause, error);
    if (service->after_exit)
        service->after_exit(service);
    if (!blame_client(client, cause ?: g_steal_pointer(&service->failure), error) ||
        (instrument->collect && !instrument->collect(instrument, service, error)))
        return false;
    client->is_void |= service->is_void;
    return true;
}

bool service_trial_observe(Instrument *instrument, Trial *service, Observation *observation,
                           GError **error)
{
    if (!service)
        return true;
    Window *window = trial_add_window(service, NULL);
    window->is_whole_process = true;
    g_autoptr(Observation) own = observation_new();
    if (!instrument->observe(instrument, service, window, own, error))
        return false;
    observation_add_service(observation, own);
    return true;
}
