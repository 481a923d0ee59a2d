#include "base/file_log.h"

#include "base/files.h"
#include "base/stand_in.h"
#include "counter/file_remarks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define OWN_ARCHITECTURE 0
#endif

enum {
    NONE = -1,
    WRITING_FLAGS = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC,
    // SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, of Linux 5.19: a signal does not fail the call.
    NOT_INTERRUPTED = 1 << 5,
    MOST_PATHS = 200000,
};

typedef enum {
    CALL_OPENS,
    CALL_WRITES,
    CALL_MAKES,
    CALL_REMOVES,
    CALL_RUNS,
    CALL_LOOKS,
    CALL_BINDS
} CallKind;

// `directory`, `path` and `flags` are positions among the call's arguments.
typedef struct {
    int number;
    CallKind kind;
    int directory, path, flags;
} Call;

static const Call CALLS[] = {
#ifdef SYS_open
    {SYS_open, CALL_OPENS, NONE, 0, 1}, {SYS_creat, CALL_WRITES, NONE, 0},
    {SYS_mkdir, CALL_MAKES, NONE, 0},   {SYS_link, CALL_MAKES, NONE, 1},
    {SYS_symlink, CALL_MAKES, NONE, 1}, {SYS_rename, CALL_REMOVES, NONE, 0},
    {SYS_rename, CALL_WRITES, NONE, 1}, {SYS_unlink, CALL_REMOVES, NONE, 0},
    {SYS_rmdir, CALL_REMOVES, NONE, 0}, {SYS_access, CALL_LOOKS, NONE, 0},
    {SYS_stat, CALL_LOOKS, NONE, 0},    {SYS_lstat, CALL_LOOKS, NONE, 0},
#endif
#ifdef SYS_renameat
    {SYS_renameat, CALL_REMOVES, 0, 1}, {SYS_renameat, CALL_WRITES, 2, 3},
#endif
    {SYS_openat, CALL_OPENS, 0, 1, 2},  {SYS_truncate, CALL_WRITES, NONE, 0},
    {SYS_mkdirat, CALL_MAKES, 0, 1},    {SYS_linkat, CALL_MAKES, 2, 3},
    {SYS_symlinkat, CALL_MAKES, 1, 2},  {SYS_renameat2, CALL_REMOVES, 0, 1},
    {SYS_renameat2, CALL_WRITES, 2, 3}, {SYS_unlinkat, CALL_REMOVES, 0, 1},
    {SYS_faccessat, CALL_LOOKS, 0, 1},  {SYS_faccessat2, CALL_LOOKS, 0, 1},
#ifdef SYS_newfstatat
    {SYS_newfstatat, CALL_LOOKS, 0, 1},
#endif
    {SYS_statx, CALL_LOOKS, 0, 1},      {SYS_execve, CALL_RUNS, NONE, 0},
    {SYS_bind, CALL_BINDS, NONE, 1},
};

struct FileLog {
    GArray *filter; // of struct sock_filter
    FileUse also;
    int listener, stop_fd;
    GThread *thread;
    bool kept, hindered;
    GHashTable *uses; // the thread's, while it runs
};

static void emit(GArray *filter, uint16_t code, uint32_t operand, uint8_t if_true, uint8_t if_false)
{
    struct sock_filter instruction = {code, if_true, if_false, operand};
    g_array_append_val(filter, instruction);
}

enum { LOAD = BPF_LD | BPF_W | BPF_ABS, IF_EQUAL = BPF_JMP | BPF_JEQ, RETURN = BPF_RET };
enum { STOP_LENGTH = 6 };

static void emit_stop_unless_engines(GArray *filter)
{
    size_t remark = offsetof(struct seccomp_data, args[FILE_REMARK_ARGUMENT]);
    emit(filter, LOAD, remark, 0, 0);
    emit(filter, IF_EQUAL, (uint32_t)FILE_REMARK_OWN, 0, 3);
    emit(filter, LOAD, remark + sizeof(uint32_t), 0, 0);
    emit(filter, IF_EQUAL, FILE_REMARK_OWN >> 32, 0, 1);
    emit(filter, RETURN, SECCOMP_RET_ALLOW, 0, 0);
    emit(filter, RETURN, SECCOMP_RET_USER_NOTIF, 0, 0);
}

static GArray *compile_filter(FileUse also)
{
    GArray *filter = g_array_new(false, false, sizeof(struct sock_filter));
    emit(filter, LOAD, offsetof(struct seccomp_data, arch), 0, 0);
    emit(filter, IF_EQUAL, OWN_ARCHITECTURE, 1, 0);
    emit(filter, RETURN, SECCOMP_RET_ALLOW, 0, 0);
    emit(filter, LOAD, offsetof(struct seccomp_data, nr), 0, 0);
    for (const Call *call = CALLS; call < CALLS + G_N_ELEMENTS(CALLS); call++) {
        if (call->kind == CALL_LOOKS && !(also & FILE_MISSED))
            continue;
        emit(filter, IF_EQUAL, call->number, 0, STOP_LENGTH + (call->kind == CALL_OPENS ? 3 : 0));
        if (call->kind == CALL_OPENS) {
            emit(filter, LOAD, offsetof(struct seccomp_data, args) + 8 * call->flags, 0, 0);
            if (also)
                emit(filter, BPF_JMP | BPF_JSET, O_DIRECTORY | O_PATH, 0, 1);
            else
                emit(filter, BPF_JMP | BPF_JSET, WRITING_FLAGS, 1, 0);
            emit(filter, RETURN, SECCOMP_RET_ALLOW, 0, 0);
        }
        emit_stop_unless_engines(filter);
    }
    emit(filter, RETURN, SECCOMP_RET_ALLOW, 0, 0);
    return filter;
}

FileLog *file_log_new(FileUse also)
{
    FileLog *log = g_new0(FileLog, 1);
    log->filter = compile_filter(also);
    log->also = also;
    log->uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return log;
}

void file_log_free(FileLog *log)
{
    if (!log)
        return;
    file_log_stop(log);
    g_array_unref(log->filter);
    g_hash_table_unref(log->uses);
    g_free(log);
}

GHashTable *file_log_uses(FileLog *log)
{
    file_log_stop(log);
    return log->uses;
}

bool file_log_is_kept(const FileLog *log)
{
    return log->kept;
}

bool file_log_hindered(const FileLog *log)
{
    // Privileges may have been given up for a filter that then failed.
    return log->hindered || (!log->kept && geteuid() != 0);
}

static int set_filter(const FileLog *log, unsigned flags)
{
    struct sock_fprog program = {log->filter->len, (struct sock_filter *)log->filter->data};
    // Without SPEC_ALLOW some kernels slow a filtered process down. A kernel that takes
    // TSYNC_ESRCH, of Linux 5.7, can also let a stopped call go on.
    flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW |
             SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program);
}

static int set_best_filter(const FileLog *log)
{
    int listener = set_filter(log, NOT_INTERRUPTED);
    return listener < 0 && errno == EINVAL ? set_filter(log, 0) : listener;
}

int file_log_install(const FileLog *log)
{
    if (!OWN_ARCHITECTURE)
        return -1;
    int listener = set_best_filter(log);
    // Any user but root must first give up gaining privileges.
    if (listener < 0 && errno == EACCES && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        listener = set_best_filter(log);
    return listener >= 0 ? listener : stand_in_start((struct sock_filter *)log->filter->data);
}

// Fills `buffer` as far as the memory reaches, and ends it with NUL.
static void read_memory(pid_t thread, uint64_t address, char *buffer, size_t size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", thread);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? 0 : pread(fd, buffer, size - 1, (off_t)address);
    buffer[MAX(count, 0)] = '\0';
    if (fd >= 0)
        close(fd);
}

static char *absolute_path(pid_t thread, int directory_fd, const char *name)
{
    if (g_path_is_absolute(name))
        return g_strdup(name);
    g_autofree char *link = directory_fd == AT_FDCWD
                                ? g_strdup_printf("/proc/%d/cwd", thread)
                                : g_strdup_printf("/proc/%d/fd/%d", thread, directory_fd);
    g_autofree char *directory = g_file_read_link(link, NULL);
    return directory && *name ? g_build_filename(directory, name, NULL) : NULL;
}

static void note(FileLog *log, const char *path, FileUse use)
{
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(log->uses, path));
    // A file that was there at first is not one of the run's own for being made again.
    if (known & (FILE_WRITTEN | FILE_REMOVED))
        use &= ~(FILE_CREATED | FILE_INHERITED);
    if (known & FILE_WRITTEN)
        use &= ~FILE_UNSOUGHT;
    if (known || g_hash_table_size(log->uses) < MOST_PATHS)
        g_hash_table_insert(log->uses, g_strdup(path), GUINT_TO_POINTER(known | use));
}

// With no link but, perhaps, the file itself; NULL if its directory does not exist.
static char *in_real_directory(const char *path)
{
    g_autofree char *plain = g_canonicalize_filename(path, "/");
    g_autofree char *parent = g_path_get_dirname(plain);
    g_autofree char *real_parent = realpath(parent, NULL);
    return real_parent ? g_build_filename(real_parent, strrchr(plain, '/'), NULL) : NULL;
}

static void note_if_missed(FileLog *log, const char *path)
{
    g_autofree char *real =
        log->also & FILE_MISSED && access(path, F_OK) != 0 ? in_real_directory(path) : NULL;
    if (real)
        note(log, real, FILE_MISSED);
}

// A listing tells nothing new of a file that was there before the run, and is there after it.
static FileUse heed_remark(const FileLog *log, const char *path, bool exists, uint64_t remark)
{
    bool was_there =
        exists || GPOINTER_TO_UINT(g_hash_table_lookup(log->uses, path)) & FILE_REMOVED;
    return remark == FILE_REMARK_UNSOUGHT || (remark == FILE_REMARK_UNSOUGHT_BY_NAME && was_there)
               ? FILE_UNSOUGHT
               : 0;
}

static void note_change(FileLog *log, const char *path, CallKind kind, uint64_t remark)
{
    g_autofree char *real = kind == CALL_WRITES ? realpath(path, NULL) : NULL;
    if (!real && !(real = in_real_directory(path)))
        return;
    struct stat status;
    if (lstat(real, &status) != 0) {
        if (kind != CALL_REMOVES)
            note(log, real, FILE_WRITTEN | FILE_CREATED | heed_remark(log, real, false, remark));
    } else if (kind == CALL_REMOVES) {
        note(log, real, FILE_REMOVED);
    } else if (kind == CALL_WRITES && S_ISREG(status.st_mode)) {
        note(log, real, FILE_WRITTEN | heed_remark(log, real, true, remark));
    }
}

// The name of a socket that lies in the file system, or NULL.
static const char *note_address(FileLog *log, const char *bytes, size_t size)
{
    struct sockaddr_in address;
    memcpy(&address, bytes, sizeof address);
    if (size <= sizeof address.sin_family)
        return NULL;
    if (address.sin_family == AF_UNIX)
        return bytes + offsetof(struct sockaddr_un, sun_path);
    // Both versions of IP have the port in one place.
    if ((address.sin_family == AF_INET || address.sin_family == AF_INET6) && address.sin_port) {
        g_autofree char *name = g_strdup_printf("port %d", ntohs(address.sin_port));
        note(log, name, FILE_WRITTEN | FILE_CREATED);
    }
    return NULL;
}

static bool gains_privileges(const char *program)
{
    struct stat status;
    return geteuid() != 0 && stat(program, &status) == 0 &&
           (status.st_mode & (S_ISUID | S_ISGID) ||
            getxattr(program, "security.capability", NULL, 0) > 0);
}

static void note_call(FileLog *log, const Call *call, const struct seccomp_notif *request)
{
    const __u64 *arguments = request->data.args;
    char bytes[PATH_MAX] = "";
    bool binds = call->kind == CALL_BINDS;
    read_memory(request->pid, arguments[call->path], bytes,
                binds ? MIN(arguments[2], sizeof bytes - 1) + 1 : sizeof bytes);
    const char *name = binds ? note_address(log, bytes, arguments[2]) : bytes;
    int directory_fd = call->directory == NONE ? AT_FDCWD : (int)arguments[call->directory];
    g_autofree char *path = name ? absolute_path(request->pid, directory_fd, name) : NULL;
    if (!path || path_below("/proc", path) || path_below("/sys", path) ||
        (path_below("/dev", path) && !path_below("/dev/shm", path)))
        return;
    if (call->kind == CALL_RUNS)
        log->hindered |= gains_privileges(path);
    uint64_t flags = call->kind == CALL_OPENS ? arguments[call->flags] : 0;
    if (call->kind == CALL_LOOKS || (call->kind == CALL_OPENS && !(flags & O_CREAT)))
        note_if_missed(log, path);
    if (flags & WRITING_FLAGS && !(flags & O_TRUNC) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
        note(log, path, FILE_INHERITED | (flags & O_RDWR ? FILE_READ : 0));
    if (call->kind == CALL_RUNS || (call->kind == CALL_OPENS && !(flags & WRITING_FLAGS)))
        note(log, path, FILE_READ | FILE_INHERITED);
    else if (call->kind == CALL_OPENS && (flags & O_CREAT || access(path, F_OK) == 0))
        note_change(log, path, CALL_WRITES, arguments[FILE_REMARK_ARGUMENT]);
    else if (call->kind != CALL_OPENS && call->kind != CALL_LOOKS)
        note_change(log, path, binds ? CALL_MAKES : call->kind, arguments[FILE_REMARK_ARGUMENT]);
}

static void *serve(void *data)
{
    FileLog *log = data;
    struct pollfd watched[] = {{log->listener, POLLIN}, {log->stop_fd, POLLIN}};
    struct stat status;
    bool is_stand_in = fstat(log->listener, &status) == 0 && S_ISSOCK(status.st_mode);
    while (poll(watched, 2, -1) > 0 && watched[0].revents == POLLIN && !watched[1].revents) {
        struct seccomp_notif request = {0};
        if (is_stand_in ? read(log->listener, &request, sizeof request) <= 0
                        : ioctl(log->listener, SECCOMP_IOCTL_NOTIF_RECV, &request) != 0)
            continue;
        log->hindered |= request.data.nr == SYS_ptrace;
        for (const Call *call = CALLS; call < CALLS + G_N_ELEMENTS(CALLS); call++) {
            if (call->number == request.data.nr)
                note_call(log, call, &request);
        }
        struct seccomp_notif_resp go_on = {request.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        if (is_stand_in)
            send(log->listener, "", 1, MSG_NOSIGNAL);
        else
            ioctl(log->listener, SECCOMP_IOCTL_NOTIF_SEND, &go_on);
    }
    return NULL;
}

void file_log_start_take(FileLog *log, int listener)
{
    file_log_stop(log);
    log->listener = listener;
    log->stop_fd = eventfd(0, EFD_CLOEXEC);
    log->kept = true;
    // Ctrl-C must reach the main thread.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    log->thread = g_thread_new("file log", serve, log);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void file_log_stop(FileLog *log)
{
    if (!log->thread)
        return;
    eventfd_write(log->stop_fd, 1);
    g_thread_join(g_steal_pointer(&log->thread));
    close(log->stop_fd);
    close(log->listener);
}
