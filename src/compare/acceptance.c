#include "compare/acceptance.h"

#include "base/text.h"
#include "base/units.h"
#include "compare/comparison.h"

#include <math.h>
#include <string.h>

static double worst_regression(const BenchmarkChange *change)
{
    double worst = 0;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = &g_array_index(change->metrics, MetricChange, i);
        double ratio = metric->judgement.ratio;
        if (!metric->head->informative && metric->judgement.verdict == VERDICT_REGRESSED)
            worst = fmax(worst, (metric->head->higher_is_better ? 1 / ratio : ratio) - 1);
    }
    return worst;
}

void acceptance_apply(const Run *base, Run *head, const char *commit, const char *trailer)
{
    static const char LIMIT[] = " up to ";
    g_autofree char *glob = g_strstrip(g_strdup(trailer));
    char *limit_text = g_strrstr(glob, LIMIT);
    double limit = INFINITY;
    if (limit_text && !parse_percentage(limit_text + strlen(LIMIT), &limit, NULL)) {
        diagnostics_warn(head->diagnostics, "bad-trailer", commit,
                         "write it like 'parse/* up to 5%'",
                         ACCEPTANCE_TRAILER ": %s accepts nothing", trailer);
        return;
    }
    if (limit_text)
        *limit_text = '\0';

    g_autoptr(Comparison) comparison = comparison_new(base, head, NULL);
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = comparison->benchmarks->pdata[i];
        if (change->verdict != VERDICT_REGRESSED || change->head->accepted ||
            !text_matches(glob, change->name))
            continue;
        if (worst_regression(change) <= limit)
            run_find(head, change->name)->accepted =
                g_strdup_printf("commit %s (" ACCEPTANCE_TRAILER ": %s)", commit, trailer);
        else
            diagnostics_warn(head->diagnostics, "beyond-acceptance", change->name, NULL,
                             "the regression is larger than commit %s accepts (%s)", commit,
                             trailer);
    }
}
