// It reads nothing through the pointers that it is given, so bad ones can harm only a tracer.
#include "depot.h"

#include <string.h>

#define IGNORE(declaration)                                                                        \
    int declaration                                                                                \
    {                                                                                              \
        return 0;                                                                                  \
    }

IGNORE(depot_store(const depot_crate *crate))
IGNORE(depot_load(const struct depot_item *items))
IGNORE(depot_climb(const struct depot_tree *tree))
IGNORE(depot_fit(const void *part))
IGNORE(depot_open(int flags, ...))
IGNORE(depot_join(const char *first, ...))
IGNORE(depot_arrange(const long *properties))
IGNORE(depot_label(const char *const *names, const void *data, size_t size))
IGNORE(depot_log(int level, const char *text, ...))
IGNORE(depot_log_list(const char *format, va_list values))

int depot_control(enum depot_command command, ...)
{
    va_list values;
    va_start(values, command);
    if (command == DEPOT_GET_SIZE && va_arg(values, int) == 1)
        *va_arg(values, size_t *) = 42;
    va_end(values);
    return 0;
}

int depot_query(enum depot_key key, size_t size, void *value, size_t *used)
{
    const short slots[] = {1, 2, 3};
    if (key != DEPOT_KEY_SLOTS)
        return 0;
    if (size < sizeof slots)
        return -1;
    memcpy(value, slots, sizeof slots);
    if (used)
        *used = sizeof slots;
    return 0;
}

long double depot_weigh(long double weight, struct depot_reading reading, long double *half)
{
    *half = weight / 2;
    return reading.value;
}
