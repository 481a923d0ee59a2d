#include "base/error.h"

#include <errno.h>

GQuark tare_error_quark(void)
{
    return g_quark_from_static_string("tare-error");
}

bool fail(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TARE_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *reason = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *action = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, TARE_ERROR_SYSTEM, "%s: %s", action, reason);
}

bool error_is_users(const GError *error)
{
    return g_error_matches(error, TARE_ERROR, TARE_ERROR_FAILED) ||
           g_error_matches(error, TARE_ERROR, TARE_ERROR_TIMEOUT);
}
