// Parsing a command's words, and its help.
#pragma once

#include "cli/subcommand.h"

// `words` follow the command's name. With --help nothing else is checked.
Arguments *arguments_parse(const Subcommand *subcommand, char *const *words, GError **error);
void arguments_free(Arguments *arguments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arguments, arguments_free)

char *subcommand_help(const Subcommand *subcommand);
