// Calling a library from the engine, while the registers are the guest's.
#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <sys/auxv.h>

#include "cpu.h"

static uint64_t engine_fs;
static bool has_fs_instructions;

static uint64_t fs_get(void)
{
    uint64_t base = 0;
    if (has_fs_instructions)
        __asm__ volatile("rdfsbase %0" : "=r"(base));
    else
        KERNEL(arch_prctl, ARCH_GET_FS, &base);
    return base;
}

static void fs_set(uint64_t base)
{
    if (has_fs_instructions)
        __asm__ volatile("wrfsbase %0" : : "r"(base) : "memory");
    else
        KERNEL(arch_prctl, ARCH_SET_FS, base);
}

void host_init(void)
{
    has_fs_instructions = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
    engine_fs = fs_get();
}

void host_call_library(void (*function)(void *), void *argument)
{
    static VectorState vectors;
    uint64_t guest_fs = fs_get();
    cpu_save_vectors(&vectors);
    fs_set(engine_fs);
    function(argument);
    fs_set(guest_fs);
    cpu_load_vectors(&vectors);
}
