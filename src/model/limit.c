#include "model/limit.h"

static void limit_free(void *pointer)
{
    Limit *limit = pointer;
    g_free(limit->metric);
    g_free(limit);
}

GPtrArray *limits_new(void)
{
    return g_ptr_array_new_with_free_func(limit_free);
}

Limit *limits_set(GPtrArray *limits, const char *metric, double ceiling)
{
    for (size_t i = 0; i < limits->len; i++) {
        Limit *limit = limits->pdata[i];
        if (g_strcmp0(limit->metric, metric) == 0) {
            limit->ceiling = ceiling;
            return limit;
        }
    }
    Limit *limit = g_memdup2(&(Limit){g_strdup(metric), ceiling}, sizeof *limit);
    g_ptr_array_add(limits, limit);
    return limit;
}

void limits_set_all(GPtrArray *limits, const GPtrArray *more)
{
    for (size_t i = 0; i < more->len; i++) {
        const Limit *limit = more->pdata[i];
        limits_set(limits, limit->metric, limit->ceiling);
    }
}
