#include "compare/acceptance.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

static double worst_regression(const BenchmarkChange *change)
{
    double worst = 0;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        double ratio = metric->judgement.ratio;
        if (metric->role == ROLE_DECIDES && metric->judgement.verdict == VERDICT_REGRESSED)
            worst = fmax(worst, (metric->head->higher_is_better ? 1 / ratio : ratio) - 1);
    }
    return worst;
}

void acceptance_cover(const Trailer *trailer, GPtrArray *changes, Diagnostics *diagnostics)
{
    static const char LIMIT[] = " up to ";
    g_autofree char *glob = g_strstrip(g_strdup(trailer->text));
    char *limit_text = g_strrstr(glob, LIMIT);
    double limit = INFINITY;
    if (limit_text && !parse_percentage(limit_text + strlen(LIMIT), &limit, NULL)) {
        diagnostics_warn(diagnostics, "bad-trailer", trailer->commit,
                         "write it like 'parse/* up to 5%'",
                         ACCEPTANCE_TRAILER ": %s accepts nothing", trailer->text);
        return;
    }
    if (limit_text)
        *limit_text = '\0';

    for (size_t i = 0; i < changes->len; i++) {
        BenchmarkChange *change = changes->pdata[i];
        if (change->verdict != VERDICT_REGRESSED || change->accepted || change->is_over_limit ||
            !text_matches(glob, change->name))
            continue;
        if (worst_regression(change) <= limit)
            change->accepted = g_strdup_printf("commit %s (" ACCEPTANCE_TRAILER ": %s)",
                                               trailer->commit, trailer->text);
        else
            diagnostics_warn(diagnostics, "beyond-acceptance", change->name, NULL,
                             "the regression is larger than commit %s accepts (%s)",
                             trailer->commit, trailer->text);
    }
}
