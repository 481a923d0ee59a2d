// A plain command: one benchmark, with one window that is the whole process.
#include "harness/harness.h"

static void open_suite(Suite *suite)
{
    for (size_t side = 0; side < suite->side_count; side++)
        suite->catalogues[side].has_unlisted = true;
}

static bool prepare(G_GNUC_UNUSED Suite *suite, Trial *trial, G_GNUC_UNUSED GError **error)
{
    trial->prints_result = trial->side_count > 1;
    return true;
}

static void read_trial(G_GNUC_UNUSED Suite *suite, Trial *trial)
{
    // Samples are worth having even of a program that was killed.
    if (!trial->failure || trial->marking == MARK_BY_SPANS)
        trial_add_window(trial, NULL)->is_whole_process = true;
}

const Harness HARNESS_COMMAND = {"command", .open = open_suite, .prepare = prepare,
                                 .read = read_trial};
