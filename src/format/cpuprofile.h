// V8's .cpuprofile, from Node and Chrome: a list of nodes, or the older tree under "head".
#pragma once

#include "base/diagnostics.h"
#include "model/profile.h"

bool cpuprofile_recognise(const void *data, size_t size);
// The default column counts samples; "wall_time" is there if the file has their times. The file may
// have 512 MiB, and the older tree may be 1,000 calls deep.
Profile *cpuprofile_read(const void *data, size_t size, Diagnostics *diagnostics, GError **error);
