#include "measure/suite/serve.h"

#include "base/error.h"
#include "base/process.h"
#include "harness/clock.h"
#include "measure/suite/fifos.h"

#include <sched.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    TICK_MS = 250,
    // One side's set-up may be waiting for something that the other holds.
    LONGEST_HOLD_US = 2 * G_USEC_PER_SEC,
    // A client that waits for the reply to half a frame would wait for ever.
    LONGEST_FRAME_US = 3 * G_USEC_PER_SEC,
    READS_PER_TURN = 32,
};

typedef struct {
    Launch *launch;
    const Serving *serving;
    Fifos *fifos; // NULL if it is not spoken to
    Process *process;
    GByteArray *replies; // not yet sent
    int64_t start_us, last_heard_us;
} Guest;

typedef struct {
    Guest guests[MAX_SIDES];
    size_t count;
    int epoll_fd;
    bool is_holding; // the replies to Start, until both sides of a duet have sent it
} Server;

static void server_clear(Server *server)
{
    for (Guest *guest = server->guests; guest < server->guests + server->count; guest++) {
        process_free(guest->process);
        if (guest->serving->sampler)
            sampler_finish(guest->serving->sampler);
        fifos_free(guest->fifos);
        g_byte_array_unref(guest->replies);
    }
    if (server->epoll_fd >= 0)
        close(server->epoll_fd);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, server_clear)

static uint32_t open_window(void *data)
{
    Recording *recording = ((Guest *)data)->launch->recording;
    return recording ? recording_open_window(recording) : 0;
}

static void close_window(void *data)
{
    Recording *recording = ((Guest *)data)->launch->recording;
    if (recording)
        recording_close_window(recording);
}

static bool meet_process(void *data, pid_t pid, GError **error)
{
    Guest *guest = data;
    if (fifos_have_stranger(guest->fifos, pid))
        return fail(error, TARE_ERROR_FAILED,
                    "was disturbed by process %d, a CodSpeed client that tare did not start, which "
                    "used the same FIFOs; run this again once that has ended",
                    pid);
    if (guest->launch->leftovers)
        jit_files_note_process(guest->launch->leftovers, pid);
    return true;
}

static void say_waiting(const void *job)
{
    job_progress(job, "waiting for another run of tare to release CodSpeed's FIFOs");
}

static bool listen_to(Server *server, Guest *guest, const Job *job, GError **error)
{
    Launch *launch = guest->launch;
    bool is_timed = launch->request.mode == MODE_TIME;
    bool has_clients = launch->addresses_clients;
    if (!has_clients && !(launch->request.benchmark && is_timed))
        return true;
    guest->fifos = fifos_open(has_clients ? PROTOCOL_SHARED_DIRECTORY : launch->directory,
                              say_waiting, job, error);
    if (!guest->fifos)
        return false;
    launch->conversation =
        conversation_new(is_timed ? RUNNER_WALL_TIME : RUNNER_MEMORY,
                         (Listener){open_window, close_window, meet_process, guest});
    return epoll_ctl(server->epoll_fd, EPOLL_CTL_ADD, fifos_request_fd(guest->fifos),
                     &(struct epoll_event){.events = EPOLLIN}) == 0 ||
           fail_errno(error, "cannot watch a FIFO");
}

static bool before_exec(pid_t pid, void *data, GError **error)
{
    const Serving *serving = data;
    if (serving->core >= 0) {
        cpu_set_t cores;
        CPU_ZERO(&cores);
        CPU_SET(serving->core, &cores);
        if (sched_setaffinity(pid, sizeof cores, &cores) != 0)
            return fail_errno(error, "cannot pin a benchmark to core %d", serving->core);
    }
    return !serving->sampler || sampler_attach(pid, serving->sampler, error);
}

static bool start(Guest *guest, GError **error)
{
    Launch *launch = guest->launch;
    if (guest->serving->sampler)
        sampler_prepare(guest->serving->sampler, launch->command);
    ProcessOptions options = {.before_exec = before_exec, .data = (void *)guest->serving};
    guest->start_us = guest->last_heard_us = g_get_monotonic_time();
    guest->process = process_start(launch->command, &options, &launch->failure);
    if (guest->process && launch->leftovers)
        jit_files_note_process(launch->leftovers, process_id(guest->process));
    if (guest->process || error_is_users(launch->failure))
        return true;
    g_propagate_error(error, g_steal_pointer(&launch->failure));
    return false;
}

static bool is_running(const Guest *guest)
{
    return guest->process && process_outcome(guest->process)->ending == ENDING_RUNNING;
}

static void hear(Guest *guest)
{
    Launch *launch = guest->launch;
    for (int i = 0; i < READS_PER_TURN && guest->fifos && !launch->failure; i++) {
        char bytes[65536];
        ssize_t size = read(fifos_request_fd(guest->fifos), bytes, sizeof bytes);
        if (size <= 0)
            break;
        guest->last_heard_us = g_get_monotonic_time();
        conversation_feed(launch->conversation, bytes, size, read_clock_ns(CLOCK_MONOTONIC),
                          guest->replies, &launch->failure);
    }
    if (guest->fifos && !launch->failure && conversation_is_inside_frame(launch->conversation) &&
        g_get_monotonic_time() - guest->last_heard_us > LONGEST_FRAME_US)
        conversation_finish(launch->conversation, &launch->failure);
    if (launch->failure && is_running(guest))
        process_stop(guest->process, 0);
}

static bool holds_on(const Server *server)
{
    size_t ready = 0;
    for (const Guest *guest = server->guests; guest < server->guests + server->count; guest++) {
        if (!is_running(guest) || (guest->replies->len &&
                                   g_get_monotonic_time() - guest->last_heard_us > LONGEST_HOLD_US))
            return false;
        ready += guest->replies->len > 0;
    }
    return ready < server->count;
}

// In one write, since old clients drop a length that comes without its body. A client that reads no
// replies fills the FIFO, and the rest is dropped.
static void answer(Guest *guest)
{
    if (guest->replies->len > 0) {
        G_GNUC_UNUSED ssize_t sent =
            write(fifos_reply_fd(guest->fifos), guest->replies->data, guest->replies->len);
        g_byte_array_set_size(guest->replies, 0);
    }
}

static bool serve_until_done(Server *server, GError **error)
{
    while (true) {
        Process *running[MAX_SIDES];
        size_t count = 0;
        for (size_t i = 0; i < server->count; i++) {
            if (is_running(&server->guests[i]))
                running[count++] = server->guests[i].process;
        }
        if (count == 0)
            return true;
        if (!process_poll(running, count, server->epoll_fd, TICK_MS, error))
            return false;
        for (size_t i = 0; i < server->count; i++)
            hear(&server->guests[i]);
        server->is_holding = server->is_holding && holds_on(server);
        for (size_t i = 0; i < server->count && !server->is_holding; i++)
            answer(&server->guests[i]);
    }
}

// A test runner's spare workers write dumps too, but never say who they are.
static void note_silent_processes(const Launch *launch)
{
    g_autoptr(GDir) directory = g_dir_open(launch->command->directory ?: ".", 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (!g_str_has_prefix(name, "jit-") || !g_str_has_suffix(name, ".dump"))
            continue;
        pid_t pid = (pid_t)g_ascii_strtoll(name + strlen("jit-"), NULL, 10);
        if (pid > 0 && getpgid(pid) < 0)
            jit_files_note_process(launch->leftovers, pid);
    }
}

static void conclude(Guest *guest)
{
    Launch *launch = guest->launch;
    launch->duration_ms = (g_get_monotonic_time() - guest->start_us) / 1000;
    Conversation *conversation = launch->request.benchmark ? NULL : launch->conversation;
    if (!launch->failure && !process_check(guest->process, &launch->failure) && conversation &&
        conversation_is_inside_window(conversation))
        g_prefix_error(&launch->failure, "in the middle of a benchmark, ");
    if (conversation)
        conversation_finish(conversation, launch->failure ? NULL : &launch->failure);
    if (guest->process)
        launch->last_output = process_last_output(guest->process);
    if (launch->leftovers)
        note_silent_processes(launch);
}

bool launches_serve(const Job *job, Launch *const *launches, size_t count, Serving serving,
                    GError **error)
{
    g_auto(Server) server = {.epoll_fd = epoll_create1(EPOLL_CLOEXEC), .is_holding = count > 1};
    if (server.epoll_fd < 0)
        return fail_errno(error, "cannot watch a FIFO");
    for (size_t i = 0; i < count; i++) {
        Guest *guest = &server.guests[server.count++];
        *guest = (Guest){.launch = launches[i], .serving = &serving, .replies = g_byte_array_new()};
        if (!listen_to(&server, guest, job, error) || !start(guest, error))
            return false;
    }
    if (!serve_until_done(&server, error))
        return false;
    for (size_t i = 0; i < count; i++)
        conclude(&server.guests[i]);
    return true;
}
