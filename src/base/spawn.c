#include "base/spawn.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PASSED_FDS = 13, PIPE_BYTES = 1 << 20 };

// Of each pair, 0 is tare's end and 1 the child's.
typedef struct {
    int input;
    int output[2];
    int capture[2];
    int control[2]; // carries the word to go on one way, and a failed exec's errno the other
} Channels;

static void channels_close(Channels *channels)
{
    int fds[] = {channels->input,      channels->output[0],  channels->output[1],
                 channels->capture[0], channels->capture[1], channels->control[0],
                 channels->control[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
        if (fds[i] >= 0)
            close(fds[i]);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Channels, channels_close)

static bool open_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    // A roomy pipe keeps a talkative benchmark from waiting for tare.
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    return fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
}

static bool channels_open(Channels *channels, const Command *command, bool captures, GError **error)
{
    const char *name = command->stdin_path ?: "/dev/null";
    g_autofree char *path = g_path_is_absolute(name)
                                ? g_strdup(name)
                                : g_build_filename(command->directory ?: ".", name, NULL);
    channels->input = open(path, O_RDONLY | O_CLOEXEC);
    if (channels->input < 0)
        return fail(error, TARE_ERROR_FAILED, "cannot open %s as standard input: %s", name,
                    g_strerror(errno));
    return (open_pipe(channels->output) && (!captures || open_pipe(channels->capture)) &&
            socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channels->control) == 0) ||
           fail_errno(error, "cannot make a pipe");
}

static void reset_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

// Makes fds[i] descriptor i. Each first moves out of the way, as it may sit on another's place.
static void place_descriptors(int *fds, int count)
{
    for (int i = 0; i < count; i++)
        fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, count);
    for (int i = 0; i < count; i++)
        dup2(fds[i], i);
    close_range(count, ~0U, CLOSE_RANGE_CLOEXEC);
}

typedef union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} OneDescriptor;

// A negative `fd` is received as such.
static void send_descriptor(int socket_fd, int fd)
{
    OneDescriptor control = {{CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&control.header), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){(char[1]){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = fd >= 0 ? sizeof control : 0};
    sendmsg(socket_fd, &message, MSG_NOSIGNAL);
}

static int receive_descriptor(int socket_fd)
{
    OneDescriptor control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){(char[1]){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    int fd = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(socket_fd, &message, MSG_CMSG_CLOEXEC)) == 1 &&
        message.msg_controllen > 0)
        memcpy(&fd, CMSG_DATA(&control.header), sizeof fd);
    return fd;
}

// Runs after fork, so it calls only what is safe in a signal handler.
G_GNUC_NORETURN static void become(const char *program, const Command *command,
                                   const ProcessOptions *options, const Channels *channels)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, options->ends_with_tare ? SIGTERM : SIGKILL);
    reset_signals();
    close(channels->control[0]);
    int control = fcntl(channels->control[1], F_DUPFD_CLOEXEC, 3 + MOST_PASSED_FDS);

    int fds[3 + MOST_PASSED_FDS] = {
        channels->input, channels->capture[1] >= 0 ? channels->capture[1] : channels->output[1],
        channels->output[1]};
    for (size_t i = 0; i < options->passed_count; i++)
        fds[3 + i] = options->passed_fds[i];
    place_descriptors(fds, 3 + options->passed_count);

    if (options->file_log)
        send_descriptor(control, file_log_install(options->file_log));
    char go = 0;
    if (options->before_exec && read(control, &go, 1) != 1)
        _exit(127);
    if (options->in_child)
        options->in_child();
    if (!command->directory || chdir(command->directory) == 0)
        execve(program, command->argv, command->environment);
    int cause = errno;
    send(control, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(127);
}

static bool await_exec(pid_t pid, int control, const Command *command,
                       const ProcessOptions *options, GError **error)
{
    int listener = options->file_log ? receive_descriptor(control) : -1;
    if (listener >= 0)
        file_log_start_take(options->file_log, listener);
    if (options->before_exec) {
        if (!options->before_exec(pid, options->data, error))
            return false;
        send(control, "", 1, MSG_NOSIGNAL);
    }
    int cause = 0;
    if (TEMP_FAILURE_RETRY(read(control, &cause, sizeof cause)) != sizeof cause)
        return true;
    if (command->directory && !g_file_test(command->directory, G_FILE_TEST_IS_DIR))
        return fail(error, TARE_ERROR_FAILED, "cannot run %s: there is no directory %s",
                    command->argv[0], command->directory);
    const char *reason = cause == ENOEXEC  ? "it is not a program, and has no #! line"
                         : cause == ENOENT ? "its interpreter is missing; check its #! line, and "
                                             "that its lines end in LF"
                                           : g_strerror(cause);
    return fail(error, TARE_ERROR_FAILED, "cannot run %s: %s", command->argv[0], reason);
}

bool spawn(const Command *command, const ProcessOptions *options, Spawned *child, GError **error)
{
    g_assert(options->passed_count <= MOST_PASSED_FDS);
    g_autofree char *program = command_find_program(command, error);
    g_auto(Channels) channels = {-1, {-1, -1}, {-1, -1}, {-1, -1}};
    if (!program ||
        !channels_open(&channels, command, options->capture || options->output_digest, error))
        return false;

    pid_t pid = fork();
    if (pid < 0)
        return fail_errno(error, "cannot start a process");
    if (pid == 0)
        become(program, command, options, &channels);

    close(g_steal_fd(&channels.control[1]));
    if (!await_exec(pid, channels.control[0], command, options, error)) {
        kill(pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
        return false;
    }
    *child = (Spawned){pid, g_steal_fd(&channels.output[0]), g_steal_fd(&channels.capture[0])};
    return true;
}
