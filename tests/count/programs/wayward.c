// Does what makes counting hard: `wayward WAY [FILE]`.
#include <asm/prctl.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/callgrind.h>

static volatile long sink;

// Each run does more than the one before.
static void drift(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (long left = write(fd, "x", 1) * lseek(fd, 0, SEEK_CUR) * 100; left > 0; left--)
        sink++;
}

static void kill_child(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    pid_t child = fork();
    if (child < 0)
        return;
    if (child == 0)
        _exit(raise(SIGSTOP));
    waitpid(child, NULL, WUNTRACED);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    CALLGRIND_DUMP_STATS_AT("kill");
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "drift") == 0)
        drift(argv[2]);
    if (argc > 1 && strcmp(argv[1], "kill") == 0)
        kill_child();
    if (argc > 1 && strcmp(argv[1], "gs") == 0) {
        syscall(SYS_arch_prctl, ARCH_SET_GS, &sink);
        __asm__ volatile("mov %%gs:0, %%rax" ::: "rax");
    }
    if (argc > 1 && strcmp(argv[1], "avx512") == 0)
        __asm__ volatile(".byte 0x62, 0xf1, 0x7d, 0x48, 0xef, 0xc0"); // vpxord zmm0, zmm0, zmm0
    return 0;
}
