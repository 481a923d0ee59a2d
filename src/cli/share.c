// tare push and tare fetch
#include "base/files.h"
#include "cli/output.h"
#include "cli/project.h"
#include "store/sharing.h"

static int report(const Arguments *arguments, const Style *style, const char *verb,
                  Transfer transfer, const Diagnostics *diagnostics, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %zu run%s", verb, transfer.moved, transfer.moved == 1 ? "" : "s");
    if (transfer.already > 0)
        g_string_append_printf(text, "; both ends had %zu already", transfer.already);
    g_string_append_c(text, '\n');
    g_autoptr(json_t) count = json_integer((json_int_t)transfer.moved);
    return output_plain(arguments, style, text, verb, count, diagnostics, error);
}

static int share(const Arguments *arguments, bool is_push, GError **error)
{
    Style style;
    g_autoptr(Project) project = project_find(arguments);
    if (!output_plain_style(arguments, &style, error) ||
        !project_expect_repository(project, "history is shared through one", error))
        return EXIT_UNABLE;
    const char *remote = arguments_operands(arguments)[0] ?: "origin";
    g_autoptr(SharedRef) ref = shared_ref_open(project->root, remote, SHARING_REF, error);
    g_autoptr(Store) store = ref ? store_open(project->store, !is_push, error) : NULL;
    if (!store)
        return EXIT_UNABLE;
    const char *directory = path_below(project->root, project->home);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    Transfer transfer;
    if (!(is_push ? sharing_push(store, ref, directory, &transfer, error)
                  : sharing_fetch(store, ref, directory, &transfer, diagnostics, error)))
        return EXIT_UNABLE;
    if (transfer.moved + transfer.already == 0)
        diagnostics_warn(diagnostics, "nothing-to-share", NULL,
                         is_push ? "commit before `tare run`" : "`tare push` starts one",
                         is_push ? "no stored run is of a commit"
                                 : "the remote has no history of this project");
    return report(arguments, &style, is_push ? "pushed" : "fetched", transfer, diagnostics, error);
}

static int push(const Arguments *arguments, GError **error)
{
    return share(arguments, true, error);
}

static int fetch(const Arguments *arguments, GError **error)
{
    return share(arguments, false, error);
}

const Subcommand SUBCOMMAND_PUSH = {
    .name = "push",
    .summary = "add the stored figures to the history on a git remote",
    .examples = "tare run && tare push    measure this commit, and share its figures\n"
                "tare push upstream       to another remote than origin\n",
    .usage = "[REMOTE]",
    .details = "The figures of every stored run of a commit go to " SHARING_REF ".\n"
               "Profiles and programs' output stay here. Several jobs may push at once.",
    .groups = FLAGS_OUTPUT | FLAGS_STORE,
    .max_operands = 1,
    .run = push,
};

const Subcommand SUBCOMMAND_FETCH = {
    .name = "fetch",
    .summary = "store the history that was pushed to a git remote",
    .examples = "tare fetch && tare log '*'    every benchmark's history, in a fresh clone\n"
                "tare fetch upstream           from another remote than origin\n",
    .usage = "[REMOTE]",
    .groups = FLAGS_OUTPUT | FLAGS_STORE,
    .max_operands = 1,
    .run = fetch,
};
