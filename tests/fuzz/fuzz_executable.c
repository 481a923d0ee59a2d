// The counting engine's reading of ELF headers and #! lines.
#include "counter/linux/executable.h"

#include <glib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_script(const uint8_t *data, size_t size)
{
    char line[EXECUTABLE_LINE_BYTES] = "#!";
    memcpy(line + 2, data, MIN(size, sizeof line - 2));
    ScriptLine script;
    if (executable_split_line(line, &script))
        return;
    g_assert_true(*script.interpreter && !strpbrk(script.interpreter, " \t\n"));
    g_assert_true(!script.argument || (*script.argument && !strchr(script.argument, '\n')));
}

static void read_elf(const uint8_t *data, size_t size)
{
    ElfHeaders headers = {0};
    memcpy(&headers, data, MIN(size, sizeof headers));
    if (executable_is_foreign(&headers.file, EM_X86_64) ||
        executable_check_header(&headers.file, EM_X86_64) ||
        executable_check_segments(&headers, size))
        return;
    for (size_t i = 0; i < headers.file.e_phnum; i++) {
        const Elf64_Phdr *segment = &headers.segments[i];
        if (segment->p_type != PT_LOAD || segment->p_filesz == 0)
            continue;
        __int128 last_byte = (__int128)segment->p_offset + segment->p_filesz - 1;
        g_assert_true(last_byte / EXECUTABLE_PAGE_BYTES <= (size - 1) / EXECUTABLE_PAGE_BYTES);
        g_assert_true(segment->p_vaddr + segment->p_memsz > segment->p_vaddr);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_script(data, size);
    read_elf(data, size);
    return 0;
}
