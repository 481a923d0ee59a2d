// The counting engine's reading of paths and text from /proc.
#include "counter/linux/proc_text.h"

#include <glib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_assert_true(proc_text_entry(text) == PROC_OTHER || !strchr(text, '/'));

    int32_t owner = proc_text_owner(text);
    g_assert_true((owner == PROC_MACHINE) == (strcmp(text, "/proc") == 0));
    if (owner > 0)
        g_assert_cmpuint(owner, ==, g_ascii_strtoull(text + strlen("/proc/"), NULL, 10));

    uint64_t start, end, value;
    if (proc_text_range(text, &start, &end)) {
        g_assert_cmpuint(start, ==, g_ascii_strtoull(text, NULL, 16));
        g_assert_cmpuint(start, <, end);
    }
    g_assert_true(!proc_text_field(text, "FDSize:", &value) || strstr(text, "FDSize:"));
    return 0;
}
