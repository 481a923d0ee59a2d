#include "compare/overall.h"

#include <math.h>

// The benchmarks' errors are independent, so their squares add.
static Overall mean_of(const Comparison *comparison, const char *name)
{
    Overall overall = {name ?: "time"};
    double sum = 0;
    double below = 0;
    double above = 0;
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = comparison->benchmarks->pdata[i];
        const MetricChange *metric = name ? change_metric(change, name) : change->clock;
        const Judgement *judgement = metric ? &metric->judgement : NULL;
        if (!judgement || metric->head->informative || judgement->verdict == VERDICT_INCOMPARABLE ||
            change->verdict == VERDICT_FAILED || !isfinite(log(judgement->ratio)))
            continue;
        overall.count++;
        sum += log(judgement->ratio);
        below += pow(log(judgement->ratio / judgement->low), 2);
        above += pow(log(judgement->high / judgement->ratio), 2);
    }
    double count = (double)overall.count;
    overall.ratio = exp(sum / count);
    overall.low = exp((sum - sqrt(below)) / count);
    overall.high = exp((sum + sqrt(above)) / count);
    return overall;
}

Overall overall_mean(const Comparison *comparison)
{
    Overall timed = mean_of(comparison, NULL);
    Overall counted = mean_of(comparison, METRIC_INSTRUCTIONS);
    Overall modelled = mean_of(comparison, METRIC_CYCLES);
    counted = modelled.count >= counted.count ? modelled : counted;
    bool is_time_vague = !isfinite(timed.high) && counted.count > 0;
    Overall overall = counted.count > timed.count || is_time_vague ? counted : timed;
    return overall.count > 1 ? overall : (Overall){0};
}
