#include "harness/outside/plugin.h"

#include "base/error.h"
#include "base/process.h"
#include "harness/outside/pace.h"
#include "harness/outside/stopwatch.h"

#include <unistd.h>

#define PLAN_VARIABLE "TARE_PLAN"

enum { LARGEST_REPORT_BYTES = 256 << 20 };

char *plugin_install(const char *directory, const char *name, const char *source, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return file_write(path, source, strlen(source), error) ? g_steal_pointer(&path) : NULL;
}

static char *report_path(const char *directory)
{
    return g_build_filename(directory, "report.jsonl", NULL);
}

static bool give_plan(Command *command, json_t *plan, const char *directory, GError **error)
{
    g_autofree char *report = report_path(directory);
    json_object_set_new(plan, "report", json_text(report));
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_exact(text, plan);
    g_autofree char *path = g_build_filename(directory, "plan.json", NULL);
    command_setenv(command, PLAN_VARIABLE, path);
    return g_file_set_contents_full(path, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static json_t *read_report(const char *directory)
{
    g_autofree char *path = report_path(directory);
    g_autofree char *text = file_read_text(path, LARGEST_REPORT_BYTES, NULL);
    g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);
    json_t *report = json_array();
    for (char **line = lines; *line; line++) {
        g_autoptr(json_t) entry = json_parse(*line, strlen(*line), NULL);
        if (json_text_member(entry, "id"))
            json_array_append(report, entry);
    }
    return report;
}

json_t *plugin_list(const Command *command, Program *program, Listing *listing, GError **error)
{
    g_autoptr(ScratchDirectory) directory = scratch_directory_new(error);
    g_autoptr(Command) planned = command_copy(command);
    g_autoptr(json_t) plan = json_object();
    if (!directory || !give_plan(planned, plan, directory, error))
        return NULL;
    g_autoptr(GError) failure = NULL;
    command_run(planned, &(ProcessOptions){.may_leave_children = true}, &failure);
    g_autoptr(json_t) report = read_report(directory);
    if (failure && (!error_is_users(failure) || json_array_size(report) == 0)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    if (failure)
        listing_add(listing, program, "files that failed to load", "")->failure =
            g_strdup(failure->message);
    return g_steal_pointer(&report);
}

static char *meeting_path(const Batch *batch, const Order *order, size_t side)
{
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, order->member->name, -1);
    return g_strdup_printf("%s/%s.%zu", batch->common_directory, key, side);
}

// A file that cannot be made only keeps the others from waiting.
static json_t *arrange_meetings(const Batch *batch)
{
    const Trial *trial = batch->trial;
    json_t *meetings = json_object();
    for (size_t i = 0; trial->core >= 0 && i < batch->count; i++) {
        json_t *paths = json_array();
        for (size_t step = 0; step < trial->side_count; step++) {
            g_autofree char *path =
                meeting_path(batch, &batch->orders[i], (trial->side + step) % trial->side_count);
            json_array_append_new(paths, json_text(path));
            if (step == 0)
                g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
        }
        json_object_set_new(meetings, batch->orders[i].member->id, paths);
    }
    return meetings;
}

bool plugin_prepare(Batch *batch, GError **error)
{
    Trial *trial = batch->trial;
    if (!stopwatch_attach(batch, RULE_NONE, error))
        return false;
    trial->asks_for_details = true;
    json_t *orders = json_object();
    bool is_first = false;
    for (const Order *order = batch->orders; order < batch->orders + batch->count; order++) {
        json_object_set_new(orders, order->member->id, json_amount((double)order->iterations));
        is_first |= order->is_first;
    }
    g_autoptr(json_t) plan =
        json_pack("{sosbsfsbsbsb}", "orders", orders, "is_first", is_first, "window_ns",
                  pace_window_ns(batch->program->dialect, trial), "profiles",
                  trial->clock_tells_all && trial->detail != DETAIL_TOTALS, "is_timed",
                  trial->marking == MARK_BY_CLOCK, "weighs", trial->marking == MARK_BY_RECORDER);
    json_object_set_new(plan, "meetings", arrange_meetings(batch));
    return give_plan(trial->command, plan, trial->directory, error);
}

json_t *plugin_read(Batch *batch)
{
    g_autoptr(json_t) report = read_report(batch->trial->directory);
    json_t *by_id = json_object();
    for (size_t i = 0; i < json_array_size(report); i++) {
        json_t *entry = json_array_get(report, i);
        json_object_set(by_id, json_text_member(entry, "id"), entry);
    }
    for (Order *order = batch->orders; order < batch->orders + batch->count; order++) {
        g_autofree char *meeting = meeting_path(batch, order, batch->trial->side);
        unlink(meeting);
        const json_t *entry = json_object_get(by_id, order->member->id);
        if (json_text_member(entry, "failure"))
            order_fail(batch, order, "%s", json_text_member(entry, "failure"));
        else if (entry)
            stopwatch_read(batch, order, (ptrdiff_t)json_amount_member(entry, "window", -1), 0);
    }
    // The harness also fails when one benchmark does, which has been told.
    if (batch->trial->windows->len == batch->count)
        g_clear_error(&batch->trial->failure);
    return by_id;
}
