// Every file format that tare reads or writes, other than its own saved runs.
#pragma once

#include "model/run.h"

typedef struct {
    Profile *profile; // either this
    Run *run;         // or this, for another tool's results
} FileContents;

void file_contents_clear(FileContents *contents);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileContents, file_contents_clear)

// The bytes of a file, or of standard input for "-", with any gzip undone. A gzip stream that is
// cut short gives what was whole and a warning. It may expand to at most 1 GiB. Criterion's
// directory gives the results in it.
GBytes *format_load(const char *path, Diagnostics *diagnostics, GError **error);

// Recognises the format by content, gzipped or not. `name` is what errors and warnings call the
// data. A known format that holds neither a profile nor results is refused by name.
bool format_read(GBytes *bytes, const char *name, FileContents *contents, Diagnostics *diagnostics,
                 GError **error);

typedef enum { OUTPUT_PPROF, OUTPUT_CALLGRIND, OUTPUT_FOLDED, OUTPUT_PERF_MAP } OutputFormat;

// As --to spells it.
bool output_format_named(const char *name, OutputFormat *format, GError **error);
// By the file's name, such as x.pb.gz, x.folded or callgrind.out.1. False if it does not tell.
bool output_format_of_path(const char *path, OutputFormat *format);

// Writes to `path`, or to standard output for "-"; gzipped if it is pprof or the name ends in .gz.
// The default column stays the default, and is the only one that folded stacks hold.
bool format_write(const Profile *profile, OutputFormat format, const char *path,
                  Diagnostics *diagnostics, GError **error);
// From the jitdump at `input` to a perf map at `output`, which is named in the same way.
bool format_convert_jitdump(const char *input, const char *output, Diagnostics *diagnostics,
                            GError **error);
