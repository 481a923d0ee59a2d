// Runs a script in /bin/sh so that no failure in it passes for a fast success.
//
// `sh -e` overlooks three kinds of failure: in a pipeline before its last stage, in an && list
// before its last command, and in the background. dash has no pipefail, and bash's costs more to
// start and also fails a writer whose reader had enough. So the script is parsed, and guards are
// written around just those constructs. A script without them runs as it was typed.
#pragma once

#include <glib.h>

typedef enum {
    SHELL_STEP,     // a build or set-up, which may leave a daemon behind
    SHELL_MEASURED, // is waited for, even if it ends in &
} ShellUse;

// The words that run it. bash's &> and |& mean what they do there.
GStrv shell_words(const char *script, ShellUse use);
