#include "compare/account.h"

#include <math.h>

// The model is often out by a factor of two on the size of a large change.
static const double FAIR_PART = 1.0 / 3;
// The calls with which threads wait for each other vary by less than this.
static const double NOTABLE_RATIO = 1.1;

bool account_is_of_waiting(const BenchmarkChange *change)
{
    const MetricChange *wall = change_metric(change, METRIC_WALL_TIME);
    const MetricChange *cpu = change_metric(change, METRIC_CPU_TIME);
    if (!wall || !cpu || !verdict_is_change(wall->judgement.verdict))
        return false;
    return cpu->judgement.base * (cpu->judgement.ratio - 1) /
               (wall->judgement.base * (wall->judgement.ratio - 1)) <
           0.5;
}

bool account_has_call(const SystemCall *call, bool is_slower)
{
    int more = is_slower ? SIDE_HEAD : SIDE_BASE;
    return call->waits && (double)call->calls[more] > (double)call->calls[!more] * NOTABLE_RATIO;
}

Account account_for(const BenchmarkChange *change, const MetricChange *clock, bool of_service)
{
    const MetricChange *model =
        change_metric(change, of_service ? METRIC_OF_SERVICE METRIC_CYCLES : METRIC_CYCLES);
    const Profile *base = change_profile(change->base, MODE_CYCLES, of_service);
    const Profile *head = change_profile(change->head, MODE_CYCLES, of_service);
    if (!model || !figures_are_in(base) || !figures_are_in(head) ||
        metric_aspect(clock->head) != ASPECT_TIME ||
        !(verdict_is_change(clock->judgement.verdict) ||
          (clock->judgement.verdict == VERDICT_INCONCLUSIVE &&
           verdict_is_change(model->judgement.verdict))))
        return ACCOUNT_NONE;
    if (log(model->judgement.ratio) / log(clock->judgement.ratio) >= FAIR_PART)
        return ACCOUNT_CYCLES;
    if (!account_is_of_waiting(change))
        return ACCOUNT_NONE;
    g_autoptr(GArray) calls = system_calls_compare(base, head);
    for (size_t i = 0; i < calls->len; i++) {
        if (account_has_call(&g_array_index(calls, SystemCall, i), clock->judgement.ratio > 1))
            return ACCOUNT_WAITING;
    }
    return ACCOUNT_NONE;
}
