// The text that `perf script` prints, with or without call graphs, inlined frames and source lines.
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

bool perf_script_recognise(const void *data, size_t size);
// The default column counts the samples of all events, and each event has a column of its periods.
Profile *perf_script_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error);
