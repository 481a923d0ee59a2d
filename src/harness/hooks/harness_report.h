// What the libtare programs of one launch wrote down.
#pragma once

#include "harness/protocol.h"
#include "model/run.h"

enum { HARNESS_REPORT_LARGEST_BYTES = 256 << 20 };

typedef struct {
    GPtrArray *declared; // of char *, with any repeats
    char *failure;       // from tare_fail(), or NULL
    size_t result_count;
    uint64_t result[RESULT_FIELD_COUNT]; // the last
    GArray *spans;                       // of TimeWindow
    GPtrArray *values;                   // of Observed, by id, none of them empty
    uint64_t dropped_values;
} HarnessReport;

HarnessReport *harness_report_new(void);
void harness_report_free(HarnessReport *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HarnessReport, harness_report_free)

// A damaged report is a TARE_ERROR_FAILED.
bool harness_report_parse(HarnessReport *report, const void *data, size_t size, GError **error);
