#include "check/frontend.h"
#include "cli/subcommand.h"

static int run_check(G_GNUC_UNUSED int argc, char **argv)
{
    return check_frontend_run("tare check", TYPOS_ERROR, argv + 1);
}

const Subcommand SUBCOMMAND_CHECK = {
    .name = "check",
    .summary = "check text against FileCheck directives, and catch misspelt ones",
    .run_raw = run_check,
};
