#include "compare/system_calls.h"

#include "model/cycles.h"
#include "model/metric.h"
#include "model/runtime_code.h"

#include <string.h>

static const char *const WAITING[] = {"nanosleep",     "clock_nanosleep",
                                      "pause",         "poll",
                                      "ppoll",         "select",
                                      "pselect6",      "epoll_wait",
                                      "epoll_pwait",   "epoll_pwait2",
                                      "futex",         "futex_waitv",
                                      "wait4",         "waitid",
                                      "fsync",         "fdatasync",
                                      "msync",         "sync",
                                      "syncfs",        "sync_file_range",
                                      "flock",         "semop",
                                      "semtimedop",    "connect",
                                      "accept",        "accept4",
                                      "recvfrom",      "recvmsg",
                                      "io_getevents",  "io_uring_enter",
                                      "sched_yield",   "rt_sigtimedwait",
                                      "rt_sigsuspend", NULL};

// One system call, as one function makes it.
typedef struct {
    const char *name, *caller;
    int side;
    int64_t calls, cycles;
} Site;

const char *system_call_at(const Profile *profile, StackId stack)
{
    const Function *function = profile_function(profile, profile_stack_function(profile, stack));
    return g_strcmp0(function->module, SYSTEM_CALL_MODULE) == 0 &&
                   g_str_has_prefix(function->name, SYSTEM_CALL_PREFIX)
               ? function->name + strlen(SYSTEM_CALL_PREFIX)
               : NULL;
}

static void add_sites(GArray *sites, const Profile *profile, int side)
{
    size_t calls = 0, cycles = 0;
    profile_find_column(profile, METRIC_SYSTEM_CALLS, &calls, NULL);
    profile_find_column(profile, METRIC_CYCLES, &cycles, NULL);
    g_autofree bool *is_runtime = g_new(bool, profile_function_count(profile));
    for (FunctionId id = 0; id < profile_function_count(profile); id++)
        is_runtime[id] = function_is_runtime(profile_function(profile, id));
    g_autofree const char **callers = g_new0(const char *, profile_stack_count(profile));
    for (StackId stack = 1; stack < profile_stack_count(profile); stack++) {
        FunctionId id = profile_stack_function(profile, stack);
        callers[stack] = is_runtime[id] ? callers[profile_stack_caller(profile, stack)]
                                        : profile_function(profile, id)->name;
        Site site = {system_call_at(profile, stack), callers[stack], side,
                     profile_cost(profile, stack, calls), profile_cost(profile, stack, cycles)};
        if (site.name && site.calls)
            g_array_append_val(sites, site);
    }
}

static int by_name_and_caller(const void *left, const void *right)
{
    const Site *first = left, *second = right;
    return strcmp(first->name, second->name) ?: g_strcmp0(first->caller, second->caller);
}

static int64_t gain(const int64_t calls[SIDES])
{
    return cost_subtract(calls[SIDE_HEAD], calls[SIDE_BASE]);
}

// The sites are those of one call, sorted.
static SystemCall sum_sites(const Site *sites, size_t count)
{
    SystemCall call = {sites->name, .waits = g_strv_contains(WAITING, sites->name)};
    for (const Site *site = sites; site < sites + count; site++) {
        call.calls[site->side] = cost_add(call.calls[site->side], site->calls);
        call.cycles[site->side] = cost_add(call.cycles[site->side], site->cycles);
    }
    int64_t most = 0, own[SIDES] = {0};
    for (size_t i = 0; i < count; i++) {
        own[sites[i].side] = cost_add(own[sites[i].side], sites[i].calls);
        if (i + 1 < count && by_name_and_caller(&sites[i], &sites[i + 1]) == 0)
            continue;
        int64_t weight = gain(call.calls) > 0   ? gain(own)
                         : gain(call.calls) < 0 ? -gain(own)
                                                : own[SIDE_HEAD];
        call.caller = weight > most ? sites[i].caller : call.caller;
        most = MAX(most, weight);
        memset(own, 0, sizeof own);
    }
    return call;
}

static int larger_change_first(const void *left, const void *right)
{
    int64_t first = llabs(gain(((const SystemCall *)left)->calls));
    int64_t second = llabs(gain(((const SystemCall *)right)->calls));
    return (first < second) - (first > second);
}

GArray *system_calls_compare(const Profile *base, const Profile *head)
{
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(Site));
    add_sites(sites, base, SIDE_BASE);
    add_sites(sites, head, SIDE_HEAD);
    g_array_sort(sites, by_name_and_caller);
    GArray *calls = g_array_new(false, false, sizeof(SystemCall));
    const Site *all = (const Site *)sites->data;
    for (size_t first = 0, end = 0; first < sites->len; first = end) {
        while (end < sites->len && g_str_equal(all[end].name, all[first].name))
            end++;
        SystemCall call = sum_sites(all + first, end - first);
        g_array_append_val(calls, call);
    }
    g_array_sort(calls, larger_change_first);
    return calls;
}
