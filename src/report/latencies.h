// The summary of a trace: each function's calls and how long they took.
#pragma once

#include "report/style.h"

#include <glib.h>

// `latencies` holds Latency, from trace/latency.h.
void latencies_append(const GArray *latencies, const Style *style, GString *out);
