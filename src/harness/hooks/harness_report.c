#include "harness/hooks/harness_report.h"

#include "base/error.h"
#include "harness/hooks/wire.h"
#include "trial/window.h"

#include <math.h>

// So that no sum of them overflows.
static const uint64_t MOST_IN_A_BUCKET = UINT64_C(1) << 36;
// Far more than libtare writes.
enum { MOST_VALUES = 65536 };

HarnessReport *harness_report_new(void)
{
    HarnessReport *report = g_new0(HarnessReport, 1);
    report->declared = g_ptr_array_new_with_free_func(g_free);
    report->spans = g_array_new(false, false, sizeof(TimeWindow));
    report->values = g_ptr_array_new_with_free_func(observed_free);
    return report;
}

void harness_report_free(HarnessReport *report)
{
    if (!report)
        return;
    g_ptr_array_unref(report->declared);
    g_free(report->failure);
    g_array_unref(report->spans);
    g_ptr_array_unref(report->values);
    g_free(report);
}

static char *read_valid_text(Cursor *fields)
{
    g_autofree char *text = wire_text(fields);
    return g_utf8_make_valid(text, -1);
}

static bool read_value(HarnessReport *report, Cursor *fields)
{
    Observed *value = g_new0(Observed, 1);
    value->id = read_valid_text(fields);
    value->unit = read_valid_text(fields);
    value->minimum = wire_double(fields);
    value->maximum = wire_double(fields);
    value->buckets = g_array_new(false, false, sizeof(Bucket));
    g_ptr_array_add(report->values, value);
    return isfinite(value->minimum) && isfinite(value->maximum) &&
           report->values->len <= MOST_VALUES;
}

static bool read_bucket(HarnessReport *report, Cursor *fields)
{
    Bucket bucket;
    bucket.low = wire_double(fields);
    bucket.high = wire_double(fields);
    uint64_t count = cursor_u64(fields);
    if (report->values->len == 0 || count > MOST_IN_A_BUCKET || !isfinite(bucket.low) ||
        !isfinite(bucket.high))
        return false;
    Observed *value = report->values->pdata[report->values->len - 1];
    bucket.count = (int64_t)count;
    value->count += bucket.count;
    g_array_append_val(value->buckets, bucket);
    return true;
}

static bool read_frame(HarnessReport *report, uint32_t tag, Cursor *fields)
{
    TimeWindow span;
    switch (tag) {
    case REPORT_DECLARED:
        g_ptr_array_add(report->declared, wire_text(fields));
        return true;
    case REPORT_FAILURE:
        g_free(report->failure);
        report->failure = read_valid_text(fields);
        return true;
    case REPORT_RESULT:
        for (size_t i = 0; i < RESULT_FIELD_COUNT; i++)
            report->result[i] = cursor_u64(fields);
        report->result_count++;
        return report->result[RESULT_ITERATIONS] > 0;
    case REPORT_SPAN:
        span.start_ns = cursor_u64(fields);
        span.end_ns = cursor_u64(fields);
        g_array_append_val(report->spans, span);
        return span.start_ns <= span.end_ns;
    case REPORT_VALUE:
        return read_value(report, fields);
    case REPORT_BUCKET:
        return read_bucket(report, fields);
    case REPORT_DROPPED:
        report->dropped_values = cursor_u64(fields);
        return true;
    default:
        return true;
    }
}

static int by_id(const void *left, const void *right)
{
    return strcmp((*(Observed *const *)left)->id, (*(Observed *const *)right)->id);
}

bool harness_report_parse(HarnessReport *report, const void *data, size_t size, GError **error)
{
    Cursor stream = cursor_over(data, size);
    bool is_whole = true;
    while (is_whole && stream.left > 0) {
        uint32_t tag = 0;
        Cursor fields;
        is_whole = wire_next_frame(&stream, &tag, &fields) == WIRE_FRAME &&
                   read_frame(report, tag, &fields) && !fields.overrun;
        if (report->declared->len > WIRE_MOST_BENCHMARKS) {
            g_ptr_array_set_size(report->declared, 0);
            return fail(error, TARE_ERROR_FAILED,
                        "declared more than 100,000 benchmarks; divide the suite");
        }
    }
    // A thread that outlives its benchmark can be caught between claiming an id and counting.
    for (size_t i = report->values->len; i-- > 0;) {
        if (((Observed *)report->values->pdata[i])->count == 0)
            g_ptr_array_remove_index_fast(report->values, i);
    }
    g_ptr_array_sort(report->values, by_id);
    return is_whole || fail(error, TARE_ERROR_FAILED,
                            "left a damaged report of its benchmarks; check that the disk has "
                            "room, and that it writes to no descriptor that it did not open");
}
