// The unwind tables that the allocation recorder reads, and the table that it leaves for tare.
#include "alloc/frame_rule.c" // NOLINT(bugprone-suspicious-include)
#include "base/cursor.h"
#include "instrument/heap/blind_spots.h"
#include "instrument/heap/stacks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { PROGRAMS = 2, NODES = 100, DESCRIPTION_BYTES = 200 };

static void fill(void *part, size_t size, Cursor *input)
{
    size_t available = MIN(size, input->left);
    memset(part, 0, size);
    memcpy(part, cursor_bytes(input, available), available);
}

static void read_table(Cursor input)
{
    // The modules' paths stay empty, so that no file is opened.
    static AllocTable table = {0};
    table.modules[1].pid = -1;
    uint8_t choices = cursor_u8(&input);
    table.state = choices % 8;
    table.shortened_stacks = choices & 8;
    table.program_count = PROGRAMS;
    Cursor descriptions = input;
    fill(table.methods, DESCRIPTION_BYTES, &descriptions);
    fill(&table.windows[1], 2 * sizeof *table.windows, &input);
    for (size_t i = 0; i < PROGRAMS; i++)
        fill(&table.programs[i], offsetof(AllocProgram, name) + 8, &input);
    table.node_count = MIN(input.left / sizeof *table.nodes, NODES);
    fill(&table.nodes[1], table.node_count * sizeof *table.nodes, &input);

    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    blind_spots_report(&table, choices & 16, diagnostics);
    g_autoptr(ModuleSet) modules = module_set_new(NULL, diagnostics);
    g_autoptr(JitFiles) jit_files = jit_files_existing();
    JvmMethods *methods = jvm_methods_new("/nonexistent");
    jvm_methods_find(methods, table.methods, choices);
    StackNames names = {modules, jit_files, methods, diagnostics};
    profile_free(allocation_stacks_read(&table, 1, names));
    jvm_methods_free(methods);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (uintptr_t offset = 0; offset < 256; offset += 51)
        frame_rule_find(&(FrameTables){data, data, data + size}, (uintptr_t)data + offset);
    if (size > 0)
        read_table(cursor_over(data, size));
    return 0;
}
