// Starts processes that each announce a jitdump, run the code that it names, and leave it cut.
// Only the last runs for long, so that no announcement can be lost in a buffer full of samples.
// Usage: cut_dumps COUNT DIRECTORY
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, FILE_HEADER_SIZE = 40, LOAD_HEADER_SIZE = 56, STEPS = 100000000 };

// Counts its argument down to zero.
#ifdef __aarch64__
static const uint32_t COUNTDOWN[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#else
static const uint8_t COUNTDOWN[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#endif

static void write_dump(FILE *file, uint64_t address)
{
    static const char name[] = "countdown";
    uint64_t size = LOAD_HEADER_SIZE + sizeof name + sizeof COUNTDOWN, pid = getpid();
    const uint64_t header[] = {0x14a695444, FILE_HEADER_SIZE, pid << 32, 0, 0};
    const uint64_t load[] = {size << 32, 1, pid, address, address, sizeof COUNTDOWN, 0};
    fwrite(header, sizeof header, 1, file);
    fwrite(load, sizeof load, 1, file);
    fwrite(name, sizeof name, 1, file);
    fwrite(COUNTDOWN, sizeof COUNTDOWN, 1, file);
    fwrite(load, sizeof load / 2, 1, file);
}

static int run_generated_code(const char *directory, long steps)
{
    char path[PAGE];
    snprintf(path, sizeof path, "%s/jit-%d.dump", directory, getpid());
    FILE *file = fopen(path, "w+");
    char *code =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!file || code == MAP_FAILED ||
        mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
        exit(1);
    memcpy(code, COUNTDOWN, sizeof COUNTDOWN);
    __builtin___clear_cache(code, code + PAGE);
    write_dump(file, (uintptr_t)code);
    ((void (*)(long))code)(steps);
    return fclose(file);
}

int main(int argc, char **argv)
{
    int status = argc != 3;
    for (int left = status ? 0 : atoi(argv[1]); left > 0 && status == 0; left--) {
        if (fork() == 0)
            return run_generated_code(argv[2], left == 1 ? STEPS : 1);
        wait(&status);
    }
    return status != 0;
}
