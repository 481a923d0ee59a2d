#include "symbol/perf_map.h"

#include "base/text.h"

#include <string.h>

enum { RECOGNISED_PREFIX = 4096, MIN_CODE_ADDRESS = 0x1000 };

static bool read_number(char **text, uint64_t *number)
{
    char *end = NULL;
    if (!g_ascii_isxdigit(**text))
        return false;
    *number = g_ascii_strtoull(*text, &end, 16);
    *text = end + strspn(end, " \t");
    return *text > end;
}

static bool read_entry(char **line, uint64_t *address, uint64_t *size)
{
    return read_number(line, address) && read_number(line, size);
}

bool perf_map_recognise(const void *data, size_t size)
{
    g_autofree char *text = text_decode(data, MIN(size, RECOGNISED_PREFIX), NULL);
    size_t entries = 0;
    for (char *rest = text; rest;) {
        char *line = g_strstrip(strsep(&rest, "\n"));
        uint64_t address = 0, code_size = 0;
        if (read_entry(&line, &address, &code_size) && address >= MIN_CODE_ADDRESS)
            entries++;
        else if (*line && rest)
            return false;
    }
    return entries > 0;
}

size_t perf_map_read(const void *data, size_t size, PerfMapVisitor *visit, void *context)
{
    g_autofree char *text = text_decode(data, size, NULL);
    size_t skipped = 0;
    for (char *rest = text; rest;) {
        char *line = g_strstrip(strsep(&rest, "\n"));
        uint64_t address = 0, code_size = 0;
        if (!*line)
            continue;
        if (read_entry(&line, &address, &code_size))
            visit(address, code_size, line, context);
        else
            skipped++;
    }
    return skipped;
}
