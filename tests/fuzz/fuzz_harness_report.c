#include "harness/hooks/harness_report.h"
#include "model/percentile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(HarnessReport) report = harness_report_new();
    harness_report_parse(report, data, size, NULL);
    for (size_t i = 0; i < report->values->len; i++)
        observed_percentile(report->values->pdata[i], 0.99);
    return 0;
}
