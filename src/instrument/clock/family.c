#include "instrument/clock/family.h"

#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>
#include <unistd.h>

// "" if the process has gone.
static char *read_file_of(pid_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static GArray *find_members(pid_t root)
{
    GArray *members = g_array_new(false, false, sizeof(pid_t));
    g_array_append_val(members, root);
    for (size_t i = 0; i < members->len; i++) {
        pid_t pid = g_array_index(members, pid_t, i);
        g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
        g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
        for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
            g_autofree char *name = g_strdup_printf("task/%s/children", thread);
            g_autofree char *children = read_file_of(pid, name);
            char *rest = children;
            for (pid_t child; (child = (pid_t)strtol(rest, &rest, 10)) > 0;)
                g_array_append_val(members, child);
        }
    }
    return members;
}

// The fields cutime and cstime, which are the 14th and 15th after the name.
static double waited_children_ns(pid_t pid)
{
    g_autofree char *text = read_file_of(pid, "stat");
    g_auto(GStrv) fields = g_strsplit(strrchr(text, ')') ?: "", " ", 17);
    if (g_strv_length(fields) < 17)
        return 0;
    return (g_ascii_strtod(fields[14], NULL) + g_ascii_strtod(fields[15], NULL)) * 1e9 /
           (double)sysconf(_SC_CLK_TCK);
}

FamilyUsage family_usage(pid_t root)
{
    FamilyUsage usage = {0};
    bool loses_children = false;
    g_autoptr(GArray) members = find_members(root);
    for (size_t i = 0; i < members->len; i++) {
        pid_t pid = g_array_index(members, pid_t, i);
        clockid_t clock = 0;
        struct timespec used;
        if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
            usage.cpu_ns +=
                (double)used.tv_sec * 1e9 + (double)used.tv_nsec + waited_children_ns(pid);
        g_autofree char *status = read_file_of(pid, "status");
        const char *peak = strstr(status, "\nVmHWM:");
        usage.peak_rss_bytes += peak ? g_ascii_strtod(peak + strlen("\nVmHWM:"), NULL) * 1024 : 0;
        const char *ignored = strstr(status, "\nSigIgn:");
        loses_children |=
            ignored &&
            g_ascii_strtoull(ignored + strlen("\nSigIgn:"), NULL, 16) >> (SIGCHLD - 1) & 1;
    }
    usage.cpu_ns = loses_children ? 0 : usage.cpu_ns;
    return usage;
}

void family_forget_peak(pid_t root)
{
    g_autoptr(GArray) members = find_members(root);
    for (size_t i = 0; i < members->len; i++) {
        g_autofree char *path =
            g_strdup_printf("/proc/%d/clear_refs", g_array_index(members, pid_t, i));
        int fd = open(path, O_WRONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        G_GNUC_UNUSED ssize_t written = write(fd, "5", 1);
        close(fd);
    }
}
