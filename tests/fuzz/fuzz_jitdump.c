#include "symbol/jit_code.h"
#include "symbol/jitdump.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up(const JitdumpCode *dumped, void *code)
{
    jit_code_find(code, dumped->address, dumped->time_ns);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GString) map = g_string_new(NULL);
    jitdump_write_perf_map(data, size, map, NULL, NULL);
    g_autoptr(JitCode) code = jit_code_new();
    jit_code_add_dump(code, data, size, NULL);
    jitdump_read(data, size, look_up, code, NULL);
    return 0;
}
