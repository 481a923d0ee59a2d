// The jitdump format, in which a runtime logs the code that it generates: see
// tools/perf/Documentation/jitdump-specification.txt in Linux. Reading is linear in the size.
#pragma once

#include "base/cursor.h"
#include "base/diagnostics.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *name; // in the data; NULL when the code of an earlier load has moved here
    uint64_t address, size;
    uint64_t code_index; // ties a move to its load
    uint64_t time_ns;    // 0 if the dump counts time in some other way than a clock
    Cursor lines;        // the entries that were logged for a load: see below
} JitdumpCode;

// The code from `address` up to the next entry's comes from there.
typedef struct {
    uint64_t address;
    uint32_t line, column;
    const char *file; // not terminated; NULL for that of the entry before
    size_t file_length;
} JitdumpLine;

// Takes the next entry of `code->lines`, as V8 writes them: their addresses are those of the code
// after the header of the ELF file that perf makes of it, which this undoes. Node 20 writes a
// file's name from memory that it has freed, so its first V8_SPOILT_BYTES may be anything, NULs
// too.
enum { V8_SPOILT_BYTES = 16 };
bool jitdump_next_v8_line(JitdumpCode *code, JitdumpLine *line);

typedef void JitdumpVisitor(const JitdumpCode *code, void *context);

bool jitdump_recognise(const void *data, size_t size);

// Visits each whole load and move in file order, looking past any damage for more. Damage counts
// one "damaged-jitdump" diagnostic and returns false. No data, or zeros at the end, is no damage.
bool jitdump_read(const void *data, size_t size, JitdumpVisitor *visit, void *context,
                  Diagnostics *diagnostics);

// Appends a line for each code load. Fails only if the data is no jitdump.
bool jitdump_write_perf_map(const void *data, size_t size, GString *out, Diagnostics *diagnostics,
                            GError **error);
