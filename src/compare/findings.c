#include "compare/findings.h"

#include "base/units.h"
#include "compare/account.h"

static bool has_changed(const MetricChange *metric)
{
    return verdict_is_change(metric->judgement.verdict);
}

static char *describe_move(const MetricChange *metric)
{
    static const char *const WORDS[][2] = {
        [ASPECT_TIME] = {"faster", "slower"},
        [ASPECT_MEMORY] = {"uses less memory", "uses more memory"},
        [ASPECT_CALLS] = {"makes fewer calls", "makes more calls"},
    };
    const Metric *head = metric->head;
    bool is_worse = metric->judgement.verdict == VERDICT_REGRESSED;
    const char *owner = metric_is_of_service(head) ? "the service " : "";
    Aspect aspect = metric_aspect(head);
    if (aspect == ASPECT_SIZE)
        return g_strdup_printf("%s %s", is_worse ? "a larger" : "a smaller",
                               metric_kind(head->name)->title);
    if (aspect == ASPECT_OTHER) {
        g_autofree char *title = metric_title(head);
        return g_strdup_printf("%s %s", is_worse ? "worse" : "better", title);
    }
    if (aspect == ASPECT_WORK)
        return g_strdup_printf("%s%s%s %s", owner, *owner ? "takes " : "",
                               is_worse ? "more" : "fewer", metric_kind(head->name)->title);
    if (metric->judgement.is_of_means && is_worse)
        return g_strdup("some runs are much slower");
    return g_strconcat(owner, *owner && aspect == ASPECT_TIME ? "is " : "", WORDS[aspect][is_worse],
                       NULL);
}

// 0 for a metric that is no witness of speed.
static int precedence_in_speed(const Metric *metric)
{
    Aspect aspect = metric_aspect(metric);
    if (aspect != ASPECT_TIME && aspect != ASPECT_WORK)
        return 0;
    return (metric_is_of_service(metric) ? 3 : 1) + (aspect == ASPECT_TIME ? 1 : 0);
}

// One word on speed is enough: a clock's before a count's, and a service's before its client's.
static bool is_told_by_another(const BenchmarkChange *change, const MetricChange *metric)
{
    int own = precedence_in_speed(metric->head);
    for (size_t i = 0; own && i < change->metrics->len; i++) {
        const MetricChange *other = change_metric_at(change, i);
        if (other->role == ROLE_DECIDES && other->judgement.verdict == metric->judgement.verdict &&
            precedence_in_speed(other->head) > own)
            return true;
    }
    return false;
}

static char *list_moves(const BenchmarkChange *change, Verdict verdict, size_t *count)
{
    enum { MOST_MOVES = 3 };
    g_autoptr(GPtrArray) moves = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < change->metrics->len && moves->len < MOST_MOVES; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        if (metric->role != ROLE_DECIDES || metric->judgement.verdict != verdict ||
            is_told_by_another(change, metric))
            continue;
        g_autofree char *move = describe_move(metric);
        if (!g_ptr_array_find_with_equal_func(moves, move, g_str_equal, NULL))
            g_ptr_array_add(moves, g_steal_pointer(&move));
    }
    *count += moves->len;
    g_ptr_array_add(moves, NULL);
    return moves->pdata[0] ? g_strjoinv(" and ", (char **)moves->pdata) : NULL;
}

static const MetricChange *overruled_count(const BenchmarkChange *change)
{
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        if (metric->role == ROLE_OVERRULED && metric_aspect(metric->head) == ASPECT_WORK)
            return metric;
    }
    return NULL;
}

static bool has_layout_change(const BenchmarkChange *change)
{
    bool has_any = false;
    for (size_t i = 0; i < change->metrics->len; i++)
        has_any |= change_metric_at(change, i)->judgement.is_from_layout;
    return has_any;
}

char *findings_headline(const BenchmarkChange *change)
{
    size_t count = 0;
    g_autofree char *better = list_moves(change, VERDICT_IMPROVED, &count);
    g_autofree char *worse = list_moves(change, VERDICT_REGRESSED, &count);
    const MetricChange *overruled = overruled_count(change);
    g_autofree char *despite = overruled ? describe_move(overruled) : NULL;
    const MetricChange *ground = change->ground;
    if (change->verdict == VERDICT_UNCHANGED && overruled)
        return g_strdup_printf("%s, no %s", despite,
                               overruled->judgement.ratio > 1 ? "slower" : "faster");
    if (change->verdict == VERDICT_INCONCLUSIVE && ground && ground == change->clock) {
        const Judgement *time = &ground->judgement;
        if (time->is_from_layout)
            return g_strdup("the same work, at other addresses");
        double limit = 1 + ground->head->threshold;
        return time->suspect_mean_ratio || time->ratio >= limit ? g_strdup("may be slower")
               : time->ratio <= 1 / limit                       ? g_strdup("may be faster")
                                                                : NULL;
    }
    if (change->verdict == VERDICT_INCONCLUSIVE && overruled && ground && ground->head->informative)
        return g_strdup_printf("%s, but %s cycles", despite,
                               has_changed(ground) ? ground->judgement.ratio > 1 ? "more" : "fewer"
                               : overruled->judgement.ratio > 1 ? "no more"
                                                                : "no fewer");
    if (!ground || !verdict_is_change(change->verdict))
        return has_layout_change(change) ? g_strdup("the count moved through memory layout") : NULL;
    if (better && worse)
        return g_strdup_printf("%s, but %s", better, worse);
    if (overruled && metric_aspect(ground->head) == ASPECT_TIME)
        return g_strdup_printf("%s, though %s%s", better ?: worse,
                               metric_is_of_service(overruled->head) ? "" : "with ", despite);
    bool is_plain = (count == 1 || metric_aspect(ground->head) == ASPECT_SIZE) &&
                    !ground->judgement.is_of_means && !metric_is_of_service(ground->head) &&
                    (metric_aspect(ground->head) != ASPECT_MEMORY || !change->clock);
    return is_plain ? NULL : g_strdup(better ?: worse);
}

// NULL where the model accounts for it, since the explanation then gives the cause itself.
static const char *reason_for_disagreement(const BenchmarkChange *change, const MetricChange *count)
{
    const MetricChange *clock = change->clock;
    bool is_slower = clock->judgement.verdict == VERDICT_REGRESSED;
    if (!has_changed(clock))
        return count->judgement.ratio > 1 ? "the added instructions are cheap on this machine"
                                          : "the removed instructions were cheap on this machine";
    if (account_for(change, clock, false) != ACCOUNT_NONE)
        return NULL;
    if (account_is_of_waiting(change))
        return is_slower ? "the time goes on waiting, not on more code" : "there is less waiting";
    if (change_metric(change, METRIC_CYCLES))
        return "the cause is something that the cycle model leaves out";
    return is_slower ? "each instruction costs more" : "each instruction costs less";
}

// For waiting that takes longer or less long in as many calls, such as one longer sleep.
static void tell_where_it_waits(BenchmarkChange *change)
{
    enum { MOST_NAMED = 3 };
    const Profile *base = change->base->profiles[MODE_CYCLES];
    const Profile *head = change->head->profiles[MODE_CYCLES];
    if (!account_is_of_waiting(change) || !figures_are_in(base) || !figures_are_in(head))
        return;
    g_autoptr(GArray) calls = system_calls_compare(base, head);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0, named = 0; i < calls->len && named < MOST_NAMED; i++) {
        const SystemCall *call = &g_array_index(calls, SystemCall, i);
        if (call->waits && call->calls[SIDE_HEAD] && call->caller)
            g_string_append_printf(list, "%s%s, from %s", named++ ? "; " : "", call->name,
                                   call->caller);
    }
    if (list->len)
        change_say(change, "The system calls in which it can wait are as many as before: %s.",
                   list->str);
}

static void tell_disagreement(BenchmarkChange *change)
{
    const MetricChange *count = change_metric(change, METRIC_INSTRUCTIONS);
    const MetricChange *clock = change->clock;
    if (!count || !clock || clock->role != ROLE_DECIDES || clock->judgement.is_of_means ||
        change_metric(change, METRIC_OF_SERVICE METRIC_INSTRUCTIONS))
        return;
    // A change that one threshold catches and the other lets pass is no disagreement.
    bool is_within = count->judgement.ratio >= clock->judgement.low &&
                     count->judgement.ratio <= clock->judgement.high;
    bool only_time_moved =
        count->judgement.verdict == VERDICT_UNCHANGED && has_changed(clock) && !is_within;
    bool clock_spoke = has_changed(clock) || change->ground == clock;
    if (!only_time_moved &&
        !(count->role == ROLE_OVERRULED && clock_spoke && change->verdict != VERDICT_INCONCLUSIVE))
        return;
    g_autofree char *title = metric_title(clock->head);
    g_autofree char *counted = format_change(count->judgement.ratio);
    g_autofree char *timed = format_change(clock->judgement.ratio);
    const char *reason = reason_for_disagreement(change, count);
    change_say(change, "Instructions (%s) and %s (%s) disagree, and the clock decides%s%s.",
               counted, title, timed, reason ? ": " : "", reason ?: "");
    if (reason)
        tell_where_it_waits(change);
}

static void tell_of_model(BenchmarkChange *change)
{
    const MetricChange *count = change_metric(change, METRIC_INSTRUCTIONS);
    const MetricChange *model = change->ground;
    if (!count || count->role != ROLE_OVERRULED || !model ||
        metric_aspect(model->head) != ASPECT_WORK || metric_is_of_service(model->head))
        return;
    g_autofree char *title = metric_title(model->head);
    g_autofree char *counted = format_change(count->judgement.ratio);
    g_autofree char *estimated = format_change(model->judgement.ratio);
    change_say(change, "Instructions (%s) and %s (%s) disagree%s, so the count decides nothing.",
               counted, title, estimated,
               change->clock && model->head->informative ? " and the clock cannot tell" : "");
}

static void tell_of_rare_runs(BenchmarkChange *change, const MetricChange *metric)
{
    const Judgement *judgement = &metric->judgement;
    if (metric->role != ROLE_DECIDES || (!judgement->is_of_means && !judgement->suspect_mean_ratio))
        return;
    g_autofree char *title = metric_title(metric->head);
    g_autofree char *median =
        format_change(metric_value(metric->head) / metric_value(metric->base));
    g_autofree char *mean = format_change(judgement->suspect_mean_ratio ?: judgement->ratio);
    if (judgement->is_of_means)
        change_say(change,
                   "A few of the %s's runs take far longer, so the figures for %s are means: the "
                   "mean moved by %s, and the median by %s.",
                   judgement->ratio > 1 ? "head" : "base", title, mean, median);
    else
        change_say(change,
                   "A few of the head's runs took far longer, which moved the mean of %s by %s. "
                   "They are too few to rule out chance; a larger --budget would find more.",
                   title, mean);
}

bool findings_omit_doubt(const BenchmarkChange *change, const MetricChange *metric)
{
    return change->verdict == VERDICT_UNCHANGED && metric->role == ROLE_DECIDES &&
           metric_aspect(metric->head) == ASPECT_TIME &&
           metric->judgement.verdict == VERDICT_INCONCLUSIVE && metric->judgement.reason;
}

static void tell_doubt(BenchmarkChange *change, const MetricChange *metric)
{
    const Judgement *judgement = &metric->judgement;
    if (metric->role != ROLE_DECIDES || !judgement->reason || findings_omit_doubt(change, metric) ||
        (judgement->verdict != VERDICT_INCONCLUSIVE && judgement->verdict != VERDICT_INCOMPARABLE))
        return;
    // Once the clock has spoken, a count's variation is no doubt about the verdict.
    if (metric_aspect(metric->head) == ASPECT_WORK && change->ground == change->clock &&
        change->ground && judgement->verdict == VERDICT_INCONCLUSIVE && !judgement->is_from_layout)
        return;
    // Nor is the clock's, where it leans as the count that decided does.
    if (metric == change->clock && change->ground && verdict_is_change(change->verdict) &&
        metric_aspect(change->ground->head) == ASPECT_WORK && !change->clock_may_tell)
        return;
    // More pairs cannot undo a regression in something else, such as memory.
    bool would_help = judgement->settling_budget_ms &&
                      (change->verdict == VERDICT_INCONCLUSIVE ||
                       (change->ground && metric_aspect(change->ground->head) == ASPECT_WORK));
    g_autofree char *title = metric_title(metric->head);
    g_autofree char *budget = format_duration(judgement->settling_budget_ms);
    g_autofree char *advice = g_strdup_printf("; --budget %s should settle it", budget);
    change_say(change, "The verdict on %s is %s: %s%s.", title, verdict_name(judgement->verdict),
               judgement->reason, would_help ? advice : "");
}

void findings_add(BenchmarkChange *change)
{
    tell_disagreement(change);
    tell_of_model(change);
    for (size_t i = 0; i < change->metrics->len; i++) {
        tell_of_rare_runs(change, change_metric_at(change, i));
        tell_doubt(change, change_metric_at(change, i));
    }
    if (change->metrics->len == 0)
        change_say(change, "The two sides have no metric in common.");
}
