#include "symbol/source_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(SourceMap) map = source_map_parse((const char *)data, size, "/nonexistent/dist");
    Origin origin;
    for (uint32_t line = 0; map && line < 8; line++)
        source_map_find(map, line, 3 * line, &origin);
    return 0;
}
