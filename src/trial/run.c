// Starts trials' processes, attends to those that talk, and waits for all to end.
#include "base/error.h"
#include "common/clock.h"
#include "launch/layout.h"
#include "model/record.h"
#include "trial/trial.h"

#include <sched.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    TICK_MS = 250,
    // One side's set-up may be waiting for something that another holds.
    LONGEST_HOLD_US = 2 * G_USEC_PER_SEC,
};

typedef struct {
    Trial *trial;
    Process *process;
    bool is_attended;
    int64_t start_us;
    int64_t waiting_since_us; // for its first answer, or 0
} Running;

typedef struct {
    Running items[MOST_SIDES];
    size_t count;
    int epoll_fd;    // -1 until a trial is attended
    bool is_holding; // the first answers, until every side of a duet waits for one
} Company;

static void company_clear(Company *company)
{
    for (Running *one = company->items; one < company->items + company->count; one++) {
        process_free(one->process);
        if (one->trial->after_exit)
            one->trial->after_exit(one->trial);
        if (one->is_attended)
            one->trial->attendant->end(one->trial);
    }
    if (company->epoll_fd >= 0)
        close(company->epoll_fd);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Company, company_clear)

static bool attend(Company *company, Running *one, GError **error)
{
    int fd = -1;
    one->is_attended = one->trial->attendant->begin(one->trial, &fd, error);
    if (!one->is_attended)
        return false;
    if (company->epoll_fd < 0)
        company->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return epoll_ctl(company->epoll_fd, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLIN}) == 0 ||
           fail_errno(error, "cannot watch a FIFO");
}

bool trial_before_exec(pid_t pid, void *data, GError **error)
{
    Trial *trial = data;
    trial->pid = pid;
    if (trial->core >= 0) {
        cpu_set_t cores;
        CPU_ZERO(&cores);
        CPU_SET(trial->core, &cores);
        if (sched_setaffinity(pid, sizeof cores, &cores) != 0)
            return fail_errno(error, "cannot pin a benchmark to core %d", trial->core);
    }
    return !trial->before_exec || trial->before_exec(pid, trial, error);
}

static bool start(Running *one, GError **error)
{
    Trial *trial = one->trial;
    ProcessOptions options = trial->process_options;
    g_autofree char *program = trial->layout ? command_find_program(trial->command, NULL) : NULL;
    options.in_child = program && layout_is_possible(program) ? layout_await : NULL;
    options.before_exec = trial_before_exec;
    options.data = trial;
    options.capture = trial->capture;
    one->start_us = g_get_monotonic_time();
    one->process = process_start(trial->command, &options, &trial->failure);
    if (one->process && options.in_child)
        layout_set(process_id(one->process), trial->layout);
    if (one->process || error_is_users(trial->failure))
        return true;
    g_propagate_error(error, g_steal_pointer(&trial->failure));
    return false;
}

static bool is_running(const Running *one)
{
    return one->process && process_outcome(one->process)->ending == ENDING_RUNNING;
}

static bool holds_on(const Company *company)
{
    size_t waiting = 0;
    for (const Running *one = company->items; one < company->items + company->count; one++) {
        int64_t since_us = one->waiting_since_us;
        if (!is_running(one) || (since_us && g_get_monotonic_time() - since_us > LONGEST_HOLD_US))
            return false;
        waiting += since_us != 0;
    }
    return waiting < company->count;
}

static void converse(Company *company)
{
    for (Running *one = company->items; one < company->items + company->count; one++) {
        if (one->is_attended && one->trial->attendant->hear(one->trial) && !one->waiting_since_us)
            one->waiting_since_us = g_get_monotonic_time();
        if (one->trial->failure && is_running(one))
            process_stop(one->process, 0);
    }
    company->is_holding = company->is_holding && holds_on(company);
    for (Running *one = company->items; one < company->items + company->count; one++) {
        if (one->is_attended && !company->is_holding)
            one->trial->attendant->answer(one->trial);
    }
}

static bool await_all(Company *company, GError **error)
{
    while (true) {
        Process *processes[MOST_SIDES];
        size_t count = 0;
        for (size_t i = 0; i < company->count; i++) {
            if (is_running(&company->items[i]))
                processes[count++] = company->items[i].process;
        }
        if (count == 0)
            return true;
        if (!process_poll(processes, count, company->epoll_fd, TICK_MS, error))
            return false;
        converse(company);
    }
}

static void conclude(const Running *one)
{
    Trial *trial = one->trial;
    trial->duration_ms = (g_get_monotonic_time() - one->start_us) / 1000;
    if (!one->process)
        return;
    if (!trial->failure)
        process_check(one->process, &trial->failure);
    trial->unmasked_tail = process_unmasked_tail(one->process);
    trial->cpu_ms = usage_cpu_ns(&process_outcome(one->process)->usage) / 1000000;
}

bool trials_run(Trial *const *trials, size_t count, GError **error)
{
    g_auto(Company) company = {.epoll_fd = -1, .is_holding = count > 1 && trials[0]->core >= 0};
    for (size_t i = 0; i < count; i++) {
        Running *one = &company.items[company.count++];
        one->trial = trials[i];
        // An instrument may have found already that it cannot start.
        if (one->trial->failure)
            continue;
        if ((one->trial->attendant && !attend(&company, one, error)) || !start(one, error))
            return false;
    }
    if (!await_all(&company, error))
        return false;
    for (size_t i = 0; i < count; i++)
        conclude(&company.items[i]);
    return true;
}
