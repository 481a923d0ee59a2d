// The perf.data format, as a file or as piped, compressed or not: see
// tools/perf/Documentation/perf.data-file-format.txt in Linux.
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

bool perf_data_recognise(const void *data, size_t size);

// Each event has a column of its periods, the first being the default, and one of its samples:
// "samples" for the first, and "EVENT samples" for the others. Functions are named from the
// binaries, jitdumps and perf maps on this machine. A cut or damaged file gives what came before
// the damage, and a diagnostic.
//
// Limits: 1,024 events, and compressed records that expand to 16 MiB plus 1,000 times their size.
Profile *perf_data_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error);
