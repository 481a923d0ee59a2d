// Corners of the kernel's interface that the engine must get right by itself.
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "scenario.h"

#define FAILS(call, error) CHECK((call) == -1 && errno == (error))

static char bytes[1 << 20];

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static void await_child(void)
{
    int status;
    CHECK(wait(&status) > 0 && status == 0);
}

static void calls_that_do_not_wait(void)
{
    int ends[2], pair[2];
    CHECK(pipe(ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    start(wait_for_ever, NULL);
    CHECK(read(ends[0], bytes, 0) == 0);
    CHECK(readv(ends[0], &(struct iovec){bytes, 0}, 1) == 0);
    FAILS(read(ends[1], bytes, 1), EBADF);
    FAILS(write(ends[0], bytes, 1), EBADF);
    FAILS(pread(ends[0], bytes, 1, 0), ESPIPE);
    FAILS(recv(ends[0], bytes, 1, 0), ENOTSOCK);
    FAILS(recv(pair[0], bytes, 1, MSG_DONTWAIT), EAGAIN);
    FAILS(accept(pair[0], NULL, NULL), EINVAL);
    FAILS(read(eventfd(0, 0), bytes, 1), EINVAL);
    FAILS(read(epoll_create1(0), bytes, 1), EINVAL);
    CHECK(write(ends[1], bytes, fcntl(ends[1], F_GETPIPE_SZ)) > 0 && write(ends[1], bytes, 0) == 0);
    CHECK(!(fcntl(ends[0], F_GETFL) & O_NONBLOCK));
}

static void socket_timeout_through_a_copy(void)
{
    int pair[2];
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    start(wait_for_ever, NULL);
    struct timeval limit = {0, 10000};
    CHECK(setsockopt(dup(pair[0]), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    FAILS(read(pair[0], bytes, 1), EAGAIN);
}

static void *drain(void *descriptor)
{
    char piece[1000];
    for (long left = sizeof bytes, size; left > 0; left -= size)
        CHECK((size = read(*(int *)descriptor, piece, sizeof piece)) > 0);
    return NULL;
}

static void capture_own_output(void)
{
    int ends[2], saved = dup(STDOUT_FILENO);
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
    pthread_t reader = start(drain, &ends[0]);
    CHECK(write(STDOUT_FILENO, bytes, sizeof bytes) == sizeof bytes);
    CHECK(pthread_join(reader, NULL) == 0 && dup2(saved, STDOUT_FILENO) >= 0);
}

// The parent reads nothing until it has written everything.
static void write_while_a_thread_reads(void)
{
    int down[2], up[2];
    CHECK(pipe(down) == 0 && pipe(up) == 0);
    if (fork() == 0) {
        CHECK(dup2(up[1], STDOUT_FILENO) >= 0);
        pthread_t reader = start(drain, &down[0]);
        _exit(write(STDOUT_FILENO, bytes, sizeof bytes) != sizeof bytes ||
              pthread_join(reader, NULL));
    }
    CHECK(write(down[1], bytes, sizeof bytes) == sizeof bytes);
    drain(&up[0]);
    await_child();
}

static long milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void select_after_a_hang_up(void)
{
    int ends[2];
    fd_set set;
    CHECK(pipe(ends) == 0 && close(ends[1]) == 0);
    for (int which = 0; which < 3; which++) {
        FD_ZERO(&set);
        FD_SET(ends[0], &set);
        struct timeval limit = {0, 30000};
        int ready = select(ends[0] + 1, which == 0 ? &set : NULL, which == 1 ? &set : NULL,
                           which == 2 ? &set : NULL, &limit);
        CHECK(ready == (which == 0) && (ready || limit.tv_usec == 0));
    }
    FAILS(select(-1, &set, NULL, NULL, NULL), EINVAL);
}

static void select_beyond_the_set(void)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(pages + 4096, 4096, PROT_NONE) == 0);
    fd_set *set = (fd_set *)(pages + 4096) - 1;
    FD_SET(STDOUT_FILENO, set);
    CHECK(select(20000, NULL, set, NULL, NULL) == 1);
}

static void *work_and_wait(void *done)
{
    spin(20000000);
    CHECK(write(*(int *)done, "", 1) == 1);
    return wait_for_ever(NULL);
}

static void clocks(void)
{
    struct timespec time = {0, 1}, other;
    for (const int *bad = (const int[]){10, 12, 99, -1, -999999, 0}; *bad; bad++) {
        FAILS(clock_gettime(*bad, &other), EINVAL);
        CHECK(clock_nanosleep(*bad, 0, &time, NULL) != 0);
    }
    CHECK(clock_nanosleep(CLOCK_MONOTONIC_RAW, 0, &time, NULL) == EOPNOTSUPP);
    CHECK(clock_nanosleep(CLOCK_BOOTTIME, 0, &time, NULL) == 0);
    FAILS(getrandom(bytes, 1, 0x100), EINVAL);

    int done[2];
    clockid_t clock;
    CHECK(pipe(done) == 0 && pthread_getcpuclockid(start(work_and_wait, &done[1]), &clock) == 0);
    CHECK(read(done[0], bytes, 1) == 1 && clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time) == 0);
    CHECK(clock_gettime(clock, &other) == 0 && (other.tv_sec || other.tv_nsec > time.tv_nsec));
}

static void signal_wait_takes_its_time(void)
{
    sigset_t none;
    sigemptyset(&none);
    long before = milliseconds();
    FAILS(sigtimedwait(&none, NULL, &(struct timespec){0, 20000000}), EAGAIN);
    CHECK(milliseconds() - before >= 20);
}

static void others_waits_take_their_time(void)
{
    int pair[2];
    long before = milliseconds();
    if (fork() == 0)
        _exit(usleep(20000));
    await_child();
    CHECK(milliseconds() - before >= 20);
    struct timeval limit = {0, 30000};
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    FAILS(read(pair[0], bytes, 1), EAGAIN);
    CHECK(milliseconds() - before >= 40);
}

static void datagrams_to_a_slow_thread(void)
{
    int receiver = socket(AF_UNIX, SOCK_DGRAM, 0), sender = socket(AF_UNIX, SOCK_DGRAM, 0);
    struct sockaddr_storage address = {AF_UNIX};
    socklen_t size = sizeof address;
    CHECK(bind(receiver, (void *)&address, sizeof(sa_family_t)) == 0);
    CHECK(getsockname(receiver, (void *)&address, &size) == 0);
    pthread_t reader = start(drain, &receiver);
    for (size_t sent = 0; sent < sizeof bytes; sent += 512)
        CHECK(sendto(sender, bytes, 512, 0, (void *)&address, size) == 512);
    CHECK(pthread_join(reader, NULL) == 0);
}

static void processor_is_an_allowed_one(void)
{
    cpu_set_t allowed, one;
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    for (int processor = 0; processor < CPU_SETSIZE; processor++) {
        CPU_ZERO(&one);
        CPU_SET(processor, &one);
        if (CPU_ISSET(processor, &allowed))
            CHECK(sched_setaffinity(0, sizeof one, &one) == 0 && sched_getcpu() == processor);
    }
}

static void print_file(long descriptor)
{
    long size = read(descriptor, bytes, sizeof bytes);
    CHECK(size > 0);
    fwrite(bytes, 1, size < 200 ? size : 200, stdout);
}

static void own_files_by_any_path(void)
{
    char task[64];
    snprintf(task, sizeof task, "task/%d/cmdline", gettid());
    int self = open("/proc/self", O_PATH);
    print_file(openat(self, "cmdline", O_RDONLY));
    print_file(openat(self, task, O_RDONLY));
    print_file(open("//proc/./self/../self/exe", O_RDONLY));
    struct open_how how = {O_RDONLY};
    print_file(syscall(SYS_openat2, AT_FDCWD, "/proc/self/cmdline", &how, sizeof how));
    how.resolve = RESOLVE_NO_MAGICLINKS;
    FAILS(syscall(SYS_openat2, AT_FDCWD, "/proc/self/exe", &how, sizeof how), ELOOP);
    printf("%.*s\n", (int)readlinkat(self, "exe", bytes, sizeof bytes), bytes);
    CHECK(chdir("/proc") == 0);
    print_file(open("thread-self/cmdline", O_RDONLY));
    execl("self/exe", "again", "no_scenario", NULL);
}

static void end_with_no_descriptor_left(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 40}) == 0);
    while (dup(STDIN_FILENO) >= 0)
        continue;
    if (fork() == 0)
        _exit(0);
    await_child();
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 20}) == 0);
}

// As a server does: only the workers give up root, and they close what they have inherited.
static void give_up_root(void)
{
    for (int user = 65533; user <= 65534 && geteuid() == 0; user++) {
        if (fork() == 0) {
            CHECK(setgid(user) == 0 && setuid(user) == 0);
            CHECK(dup2(STDIN_FILENO, 1000) == 1000);
            for (int descriptor = 3; descriptor < 1100; descriptor++)
                close(descriptor);
            closefrom(3);
            execl("/bin/sh", "sh", "-c", "id -u; head -c 9 /dev/urandom | wc -c", NULL);
        }
        await_child();
    }
}

static void change_root(void)
{
    CHECK(geteuid() != 0 || chroot("/usr") == 0 || errno == EPERM);
    if (fork() == 0)
        _exit(0);
    await_child();
}

int main(int count, char **arguments)
{
    static const Scenario SCENARIOS[] = {SCENARIO(calls_that_do_not_wait),
                                         SCENARIO(socket_timeout_through_a_copy),
                                         SCENARIO(capture_own_output),
                                         SCENARIO(write_while_a_thread_reads),
                                         SCENARIO(select_after_a_hang_up),
                                         SCENARIO(select_beyond_the_set),
                                         SCENARIO(clocks),
                                         SCENARIO(signal_wait_takes_its_time),
                                         SCENARIO(others_waits_take_their_time),
                                         SCENARIO(datagrams_to_a_slow_thread),
                                         SCENARIO(processor_is_an_allowed_one),
                                         SCENARIO(own_files_by_any_path),
                                         SCENARIO(end_with_no_descriptor_left),
                                         SCENARIO(give_up_root),
                                         SCENARIO(change_root),
                                         {0}};
    return count ? scenario_main(SCENARIOS, arguments) : 1;
}
