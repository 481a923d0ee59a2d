// Generates two loops and names them in a perf map. One is called, the other entered by a return.
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// again: dec %edi; jnz again; ret
static const unsigned char LOOP[] = {0xff, 0xcf, 0x75, 0xfc, 0xc3};

void return_into(int count, void *code);
__asm__(".text; .type return_into, @function\n"
        "return_into: push %rsi; ret\n"
        ".size return_into, . - return_into");

int main(void)
{
    char *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    if (code == MAP_FAILED || !map)
        return 1;
    memcpy(code, LOOP, sizeof LOOP);
    memcpy(code + 64, LOOP, sizeof LOOP);
    fprintf(map, "%lx 5 called\n%lx 5 returned_into\n", (long)code, (long)code + 64);
    fclose(map);
    ((void (*)(int))code)(10000);
    return_into(20000, code + 64);
    return 0;
}
