#include "symbol/jit_code.h"
#include "symbol/perf_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void look_up(uint64_t address, G_GNUC_UNUSED uint64_t size, G_GNUC_UNUSED const char *name,
                    void *code)
{
    jit_code_find(code, address, JIT_LATEST);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    perf_map_recognise(data, size);
    g_autoptr(JitCode) code = jit_code_new();
    jit_code_add_map(code, data, size, NULL);
    perf_map_read(data, size, look_up, code);
    return 0;
}
