#include "harness/hooks/fifos.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "harness/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REQUESTS, REPLIES, FIFO_COUNT };
static const char *const NAMES[FIFO_COUNT] = {PROTOCOL_REQUEST_FIFO, PROTOCOL_REPLY_FIFO};

struct Fifos {
    int directory_fd;
    int fds[FIFO_COUNT];
};

// The lock is on the directory itself: every user can take it, and it leaves no file behind.
static bool lock_directory(int fd, void (*on_wait)(const void *), const void *data, GError **error)
{
    if (flock(fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (on_wait)
        on_wait(data);
    while (interrupt_check(error)) {
        if (flock(fd, LOCK_EX) == 0)
            return true;
        if (errno != EINTR)
            return fail_errno(error, "cannot lock the directory of CodSpeed's FIFOs");
    }
    return false;
}

static bool remove_stale(const char *path, GError **error)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return true;
    if (status.st_uid != geteuid())
        return fail(error, TARE_ERROR_SYSTEM,
                    "%s belongs to another user (uid %u), and CodSpeed clients can use no other "
                    "path; have its owner remove it",
                    path, status.st_uid);
    if (!S_ISFIFO(status.st_mode))
        return fail(error, TARE_ERROR_SYSTEM,
                    "%s is not a FIFO, and CodSpeed clients can use no other path; move it away",
                    path);
    return unlink(path) == 0 || fail_errno(error, "cannot remove the stale FIFO %s", path);
}

Fifos *fifos_open(const char *directory, void (*on_wait)(const void *data), const void *data,
                  GError **error)
{
    g_autoptr(Fifos) fifos = g_new(Fifos, 1);
    *fifos = (Fifos){open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), {-1, -1}};
    if (fifos->directory_fd < 0) {
        fail_errno(error, "cannot open %s", directory);
        return NULL;
    }
    if (!lock_directory(fifos->directory_fd, on_wait, data, error))
        return NULL;
    for (size_t i = 0; i < FIFO_COUNT; i++) {
        g_autofree char *path = g_build_filename(directory, NAMES[i], NULL);
        if (!remove_stale(path, error))
            return NULL;
        if (mkfifo(path, 0600) != 0 ||
            (fifos->fds[i] = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW)) < 0) {
            fail_errno(error, "cannot make the FIFO %s", path);
            return NULL;
        }
    }
    return g_steal_pointer(&fifos);
}

void fifos_free(Fifos *fifos)
{
    if (!fifos)
        return;
    for (size_t i = 0; i < FIFO_COUNT; i++) {
        if (fifos->fds[i] >= 0) {
            unlinkat(fifos->directory_fd, NAMES[i], 0);
            close(fifos->fds[i]);
        }
    }
    if (fifos->directory_fd >= 0)
        close(fifos->directory_fd);
    g_free(fifos);
}

int fifos_request_fd(const Fifos *fifos)
{
    return fifos->fds[REQUESTS];
}

int fifos_reply_fd(const Fifos *fifos)
{
    return fifos->fds[REPLIES];
}

// 0 if it has none, or has gone.
static pid_t parent_of(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "\nPPid:") : NULL;
    return line ? (pid_t)g_ascii_strtoll(line + strlen("\nPPid:"), NULL, 10) : 0;
}

static bool has_open(pid_t pid, int fd)
{
    struct stat ours;
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) descriptors = fstat(fd, &ours) == 0 ? g_dir_open(path, 0, NULL) : NULL;
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        g_autofree char *link = g_build_filename(path, name, NULL);
        struct stat theirs;
        if (stat(link, &theirs) == 0 && theirs.st_dev == ours.st_dev &&
            theirs.st_ino == ours.st_ino)
            return true;
    }
    return false;
}

bool fifos_have_stranger(const Fifos *fifos, pid_t pid)
{
    for (pid_t ancestor = pid; ancestor > 0; ancestor = parent_of(ancestor)) {
        if (ancestor == getpid())
            return false;
    }
    // Any number may be claimed, as by a client in a namespace of its own.
    return has_open(pid, fifos->fds[REQUESTS]);
}
