#include "compare/judge.h"
#include "format/results/results.h"
#include "report/distribution.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    results_recognise(data, size);
    g_autoptr(Run) run = results_read(data, size, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; run && i < run->benchmarks->len; i++) {
        const Benchmark *benchmark = run->benchmarks->pdata[i];
        for (size_t j = 0; j < benchmark->metrics->len; j++) {
            judge_metric(benchmark->metrics->pdata[0], benchmark->metrics->pdata[j], false);
            distribution_append_metric(text, "", benchmark->metrics->pdata[j]);
        }
    }
    // The two halves as the sides of a comparison, read as each format in turn.
    ResultFormat format = size % (RESULTS_GO + 1);
    g_autoptr(Run) base = results_read_as(format, data, size / 2, NULL);
    g_autoptr(Run) head = results_read_as(format, data + size / 2, size - size / 2, NULL);
    if (base && head)
        results_pair(base, head);
    return 0;
}
