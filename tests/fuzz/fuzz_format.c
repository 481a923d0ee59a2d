// What comes before every reader: gzip, decoding text, and telling the formats apart.
#include "format/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    g_autoptr(GError) error = NULL;
    g_auto(FileContents) contents = {0};
    bool is_read = format_read(bytes, "input", &contents, diagnostics, &error);
    g_assert(is_read == !error);
    return 0;
}
