// Runs a command as a shell would: with tare's own input, output and terminal.
#pragma once

#include "base/command.h"
#include "base/diagnostics.h"

#include <stdbool.h>

// Signals sent to tare meanwhile go to the command. Children that it leaves running are given a few
// seconds to end, and then left alone with a warning. `status` is its exit status, or 128 plus the
// signal that killed it.
bool foreground_run(const Command *command, int *status, Diagnostics *diagnostics, GError **error);
