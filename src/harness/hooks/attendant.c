// Answers a program over its FIFOs while it runs.
#include "base/error.h"
#include "common/clock.h"
#include "harness/hooks/hooks.h"

#include <unistd.h>

enum {
    // A client that waits for the reply to half a frame would wait for ever.
    LONGEST_FRAME_US = 3 * G_USEC_PER_SEC,
    READS_PER_TURN = 32,
};

static uint32_t open_window(void *data)
{
    Trial *trial = data;
    return trial->open_window ? trial->open_window(trial) : 0;
}

static void close_window(void *data)
{
    Trial *trial = data;
    if (trial->close_window)
        trial->close_window(trial);
}

static bool meet_process(void *data, pid_t pid, GError **error)
{
    const Exchange *exchange = ((Trial *)data)->harness_data;
    if (fifos_have_stranger(exchange->fifos, pid))
        return fail(error, TARE_ERROR_FAILED,
                    "was disturbed by process %d, a CodSpeed client that tare did not start, which "
                    "used the same FIFOs; run this again once that has ended",
                    pid);
    if (exchange->leftovers)
        jit_files_note_process(exchange->leftovers, pid);
    return true;
}

static void say_waiting(const void *data)
{
    const Trial *trial = data;
    if (trial->show_progress)
        trial->show_progress("waiting for another run of tare to release CodSpeed's FIFOs");
}

static bool begin(Trial *trial, int *fd, GError **error)
{
    Exchange *exchange = trial->harness_data;
    exchange->fifos =
        fifos_open(exchange->addresses_clients ? PROTOCOL_SHARED_DIRECTORY : trial->directory,
                   say_waiting, trial, error);
    if (!exchange->fifos)
        return false;
    exchange->conversation =
        conversation_new(is_timed(trial) ? RUNNER_WALL_TIME : RUNNER_MEMORY,
                         (Listener){open_window, close_window, meet_process, trial});
    *fd = fifos_request_fd(exchange->fifos);
    return true;
}

static bool hear(Trial *trial)
{
    Exchange *exchange = trial->harness_data;
    for (int i = 0; i < READS_PER_TURN && !trial->failure; i++) {
        char bytes[65536];
        ssize_t size = read(fifos_request_fd(exchange->fifos), bytes, sizeof bytes);
        if (size <= 0)
            break;
        exchange->last_heard_us = g_get_monotonic_time();
        conversation_feed(exchange->conversation, bytes, size, read_clock_ns(CLOCK_MONOTONIC),
                          exchange->replies, &trial->failure);
    }
    if (!trial->failure && conversation_is_inside_frame(exchange->conversation) &&
        g_get_monotonic_time() - exchange->last_heard_us > LONGEST_FRAME_US)
        conversation_finish(exchange->conversation, &trial->failure);
    exchange->broke_protocol = trial->failure != NULL;
    return exchange->replies->len > 0;
}

// In one write, since old clients drop a length that comes without its body. A client that reads no
// replies fills the FIFO, and the rest is dropped.
static void answer(Trial *trial)
{
    const Exchange *exchange = trial->harness_data;
    if (exchange->replies->len > 0) {
        G_GNUC_UNUSED ssize_t sent =
            write(fifos_reply_fd(exchange->fifos), exchange->replies->data, exchange->replies->len);
        g_byte_array_set_size(exchange->replies, 0);
    }
}

// A test runner's spare workers write dumps too, but never say who they are.
static void note_silent_processes(const Trial *trial, JitFiles *leftovers)
{
    g_autoptr(GDir) directory = g_dir_open(trial->command->directory ?: ".", 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        if (!g_str_has_prefix(name, "jit-") || !g_str_has_suffix(name, ".dump"))
            continue;
        pid_t pid = (pid_t)g_ascii_strtoll(name + strlen("jit-"), NULL, 10);
        if (pid > 0 && getpgid(pid) < 0)
            jit_files_note_process(leftovers, pid);
    }
}

static void end(Trial *trial)
{
    Exchange *exchange = trial->harness_data;
    g_clear_pointer(&exchange->fifos, fifos_free);
    if (exchange->leftovers && trial->pid) {
        jit_files_note_process(exchange->leftovers, trial->pid);
        note_silent_processes(trial, exchange->leftovers);
    }
}

const Attendant FIFO_ATTENDANT = {begin, hear, answer, end};
