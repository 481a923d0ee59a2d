#include "base/interrupt.h"

#include "base/error.h"

#include <signal.h>

static volatile sig_atomic_t received;

static void remember(int number)
{
    received = number;
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = remember};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) // as under nohup
        sigaction(SIGHUP, &action, NULL);
}

bool interrupt_check(GError **error)
{
    return !received || fail(error, TARE_ERROR_INTERRUPTED, "interrupted");
}

void interrupt_resend(void)
{
    if (!received)
        return;
    signal(received, SIG_DFL);
    raise(received);
}
