// Ctrl-C, SIGTERM and SIGHUP as an error that unwinds, so that everything is cleaned up.
#pragma once

#include <glib.h>
#include <stdbool.h>

// From here on those signals only set a flag, and make blocking calls fail with EINTR.
void interrupt_catch(void);
// Fails with TARE_ERROR_INTERRUPTED once a signal has come. Call it in every long loop.
bool interrupt_check(GError **error);
// Dies of the signal that came, if one did, as the calling shell expects.
void interrupt_resend(void);
