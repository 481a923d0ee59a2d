#include "measure/machine.h"

#include <gnu/libc-version.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

// Reads only the first lines: the kernel is slow to describe every core.
static char *cpu_model(void)
{
    FILE *info = fopen("/proc/cpuinfo", "re");
    GString *model = g_string_new(NULL);
    for (char line[256]; info && fgets(line, sizeof line, info) && *line != '\n';) {
        char *value = strchr(line, ':');
        if (!value)
            continue;
        *value++ = '\0';
        const char *key = g_strstrip(line);
        if (g_str_equal(key, "model name")) {
            g_string_prepend(model, g_strstrip(value));
            break;
        }
        if (g_strv_contains(
                (const char *[]){"cpu family", "model", "CPU implementer", "CPU part", NULL}, key))
            g_string_append_printf(model, ", %s %s", key, g_strstrip(value));
    }
    if (info)
        fclose(info);
    return g_string_free(g_string_erase(model, 0, strspn(model->str, ", ")), false);
}

void machine_describe(Run *run)
{
    struct utsname system = {0};
    uname(&system);
    g_autofree char *cpu = cpu_model();
    g_autofree char *cores = g_strdup_printf("%u", g_get_num_processors());
    g_autofree char *libc = g_strconcat("glibc ", gnu_get_libc_version(), NULL);
    run_set_environment(run, "architecture", system.machine);
    run_set_environment(run, "cores", cores);
    run_set_environment(run, "cpu", cpu);
    run_set_environment(run, "kernel", system.release);
    run_set_environment(run, "libc", libc);
    cpu_set_t usable;
    if (sched_getaffinity(0, sizeof usable, &usable) == 0) {
        g_autofree char *processors = g_strdup_printf("%d", CPU_COUNT(&usable));
        run_set_environment(run, "processors", processors);
    }
    run_set_environment(run, "tare", TARE_VERSION);
}
