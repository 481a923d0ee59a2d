#include "linux/settings.h"

#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/directory.h"
#include "base/options.h"
#include "base/output.h"
#include "core/memory.h"
#include "linux/forward.h"
#include "linux/shared.h"

// Newer than some supported kernel headers.
enum { PROCESS_GET_AUXILIARY_VECTOR = 0x41555856, PROCESS_DISPATCH_SYSCALLS = 59 };

enum { MOST_PROCESSORS = 8192 };

long settings_control_process(Thread *thread, Syscall *call)
{
    int operation = call->argument[0];
    bool absent = operation == PR_SET_SECCOMP || operation == PROCESS_GET_AUXILIARY_VECTOR ||
                  operation == PROCESS_DISPATCH_SYSCALLS;
    return absent ? -EINVAL : forward(thread, call);
}

// The engine's reservations count towards these limits, so the guest would run out too soon.
long settings_set_limit(Thread *thread, Syscall *call)
{
    const uint64_t *argument = call->argument + (call->number == SYS_prlimit64);
    int resource = argument[0];
    struct rlimit limit;
    if ((resource == RLIMIT_AS || resource == RLIMIT_DATA) && argument[1] &&
        memory_read(&limit, argument[1], sizeof limit) &&
        limit.rlim_cur < record_address_space(options.profile))
        refuse("it limits its address space or its data");
    return forward(thread, call);
}

long settings_set_user(Thread *thread, Syscall *call)
{
    bool sets_several = call->number == SYS_setreuid || call->number == SYS_setresuid;
    int32_t effective = call->argument[sets_several];
    if (effective != -1 && effective != KERNEL(geteuid)) {
        directory_hold();
        directory_share(output_name());
        directory_share(SHARED_NAME);
    }
    return forward(thread, call);
}

long settings_change_root(Thread *thread, Syscall *call)
{
    directory_hold();
    return forward(thread, call);
}

uint32_t settings_processor(void)
{
    uint64_t mask[MOST_PROCESSORS / 64] = {0};
    KERNEL(sched_getaffinity, 0, sizeof mask, mask);
    for (size_t i = 0; i < COUNT_OF(mask); i++)
        if (mask[i])
            return 64 * i + __builtin_ctzl(mask[i]);
    return 0;
}

long settings_get_processor(Thread *thread UNUSED, Syscall *call)
{
    const uint32_t answers[] = {settings_processor(), 0}; // the second is the node
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (call->argument[i] && !memory_write(call->argument[i], &answers[i], sizeof *answers))
            return -EFAULT;
    return 0;
}
