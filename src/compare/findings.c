#include "compare/findings.h"

#include "base/units.h"

G_GNUC_PRINTF(2, 3) static void say(BenchmarkChange *change, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(change->findings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static bool moved(const MetricChange *metric)
{
    return metric->judgement.verdict == VERDICT_REGRESSED ||
           metric->judgement.verdict == VERDICT_IMPROVED;
}

// Of the deciding metrics of that mode and unit, one that moved if there is one.
static const MetricChange *leading(const BenchmarkChange *change, Mode mode, const char *unit)
{
    const MetricChange *found = NULL;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = &g_array_index(change->metrics, MetricChange, i);
        if (metric->head->mode == mode && !metric->head->informative &&
            g_str_equal(metric->head->unit, unit) && (!found || (moved(metric) && !moved(found))))
            found = metric;
    }
    return found;
}

static const char *reason_for_disagreement(Verdict instructions, Verdict time, bool wall_clock)
{
    if (time == VERDICT_REGRESSED)
        return wall_clock ? "the time goes on waiting, the kernel or cache misses, not on more code"
                          : "each instruction costs more: look for cache misses, mispredicted "
                            "branches or system calls";
    if (time == VERDICT_IMPROVED)
        return "each instruction costs less, or there is less waiting";
    return instructions == VERDICT_REGRESSED
               ? "the added instructions are cheap on this machine"
               : "the removed instructions were cheap on this machine";
}

static void tell_disagreement(BenchmarkChange *change)
{
    const MetricChange *count = leading(change, MODE_INSTRUCTIONS, "count");
    const MetricChange *time = leading(change, MODE_TIME, "ns");
    if (!count || !time || count->judgement.verdict == time->judgement.verdict ||
        count->judgement.verdict > VERDICT_REGRESSED || time->judgement.verdict > VERDICT_REGRESSED)
        return;
    // A change that one threshold catches and the other lets pass is no disagreement.
    if (count->judgement.ratio >= time->judgement.low &&
        count->judgement.ratio <= time->judgement.high)
        return;
    g_autofree char *clock = metric_title(time->head);
    g_autofree char *counted = format_change(count->judgement.ratio);
    g_autofree char *timed = format_change(time->judgement.ratio);
    say(change, "Instructions (%s) and %s (%s) disagree: %s.", counted, clock, timed,
        reason_for_disagreement(count->judgement.verdict, time->judgement.verdict,
                                g_str_equal(time->head->name, "wall_time")));
}

static void tell_doubt(BenchmarkChange *change, const MetricChange *metric)
{
    const Judgement *judgement = &metric->judgement;
    if (metric->head->informative || !judgement->reason ||
        (judgement->verdict != VERDICT_INCONCLUSIVE && judgement->verdict != VERDICT_INCOMPARABLE))
        return;
    g_autofree char *title = metric_title(metric->head);
    g_autofree char *budget = format_duration(judgement->settling_budget_ms);
    g_autofree char *advice = g_strdup_printf("; --budget %s should settle it", budget);
    say(change, "The verdict on %s is %s: %s%s.", title, verdict_name(judgement->verdict),
        judgement->reason, judgement->settling_budget_ms ? advice : "");
}

static void tell_of_noise(BenchmarkChange *change)
{
    const MetricChange *deciding = change_deciding_metric(change);
    if (deciding && moved(deciding) && change->column && change->column->samples &&
        change->functions->len == 0)
        say(change, "No one function changed by more than the noise of sampling; a larger --budget "
                    "takes more samples.");
}

void findings_add(BenchmarkChange *change)
{
    tell_disagreement(change);
    for (size_t i = 0; i < change->metrics->len; i++)
        tell_doubt(change, &g_array_index(change->metrics, MetricChange, i));
    tell_of_noise(change);

    if (change->metrics->len == 0)
        say(change, "The two sides have no metric in common.");
    if (change->verdict == VERDICT_REGRESSED && change->head->accepted)
        say(change, "Accepted by %s.", change->head->accepted);
    else if (change->verdict == VERDICT_REGRESSED && !change->gates)
        say(change, "It has `gate: false`, so this fails nothing.");
}
