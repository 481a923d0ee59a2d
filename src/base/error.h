// The one error domain. A message names the cause and, where there is one, the cure.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define TARE_ERROR tare_error_quark()
GQuark tare_error_quark(void);

typedef enum {
    TARE_ERROR_USAGE,       // the command line or tare.yml is wrong
    TARE_ERROR_BAD_DATA,    // a file is malformed or past a limit
    TARE_ERROR_SYSTEM,      // a system call or a tool that tare relies on failed
    TARE_ERROR_UNSUPPORTED, // this machine or this program cannot be measured that way
    TARE_ERROR_FAILED,      // the user's build or benchmark failed; the others go on
    TARE_ERROR_TIMEOUT,     // likewise, by running too long
    TARE_ERROR_INTERRUPTED, // Ctrl-C: unwind, cleaning up
} ErrorCode;

// Both return false, so that a failure is one statement: `return fail(error, ...)`.
bool fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
// A TARE_ERROR_SYSTEM whose message ends in the text of errno.
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Whether it is the user's build or benchmark that failed or timed out, so that tare can go on.
bool error_is_users(const GError *error);
