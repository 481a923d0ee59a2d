#include "compare/attribution.h"

#include "compare/account.h"

#include <math.h>

// A count that moved by less than this part of what the clock did is not the whole story.
static const double TELLING_PART = 1.0 / 3;
// A system call is worth naming from this share of the change in cycles.
enum { NOTABLE_SHARE = 10 };

static bool has_column(const Profile *profile, const char *name)
{
    return profile_find_column(profile, name, &(size_t){0}, NULL);
}

static bool adopt_profiles(BenchmarkChange *change, Mode mode, bool of_service, const char *column)
{
    const Profile *base = change_profile(change->base, mode, of_service);
    const Profile *head = change_profile(change->head, mode, of_service);
    if (!base || !head || !functions_pair_columns(base, head, column, &change->columns, NULL))
        return false;
    change->base_profile = base;
    change->head_profile = head;
    change->profiles_service = of_service;
    change->column = profile_column(head, change->columns.head);
    return true;
}

// A profile of something that moved against the verdict would explain the wrong thing. So would the
// model's, where it saw nothing of the change.
static bool would_mislead(const BenchmarkChange *change, Mode mode, bool of_service)
{
    for (size_t i = 0; verdict_is_change(change->verdict) && i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        Verdict own = metric->judgement.verdict;
        bool is_model = mode == MODE_CYCLES && metric_aspect(metric->head) == ASPECT_WORK;
        if (metric->head->mode == mode && metric_is_of_service(metric->head) == of_service &&
            own != change->verdict &&
            (is_model || (!metric->head->informative && verdict_is_change(own))))
            return true;
    }
    return false;
}

// A profile's column is named after the metric that it breaks down, where it has one for each.
static const char *column_for(const BenchmarkChange *change, Mode mode, bool of_service)
{
    // A file's growth is mostly its debug information's, which only follows the code's.
    const MetricChange *code = change_metric(change, METRIC_CODE_BYTES);
    const MetricChange *ground =
        code && code->judgement.verdict == change->verdict ? code : change->ground;
    const Profile *profile = change_profile(change->head, mode, of_service);
    if (!ground || !profile)
        return NULL;
    const char *name = ground->head->name;
    name += metric_is_of_service(ground->head) ? strlen(METRIC_OF_SERVICE) : 0;
    return has_column(profile, name) ? name : NULL;
}

static bool adopt_mode(BenchmarkChange *change, Mode mode, bool of_service, const char *column)
{
    return adopt_profiles(change, mode, of_service, column ?: column_for(change, mode, of_service));
}

// The clock that gave the verdict, or that saw much more than the count that did; or NULL.
static const MetricChange *clock_to_explain(const BenchmarkChange *change)
{
    const MetricChange *ground = change->ground, *clock = change->clock;
    if (!ground || metric_aspect(ground->head) != ASPECT_WORK)
        return ground;
    return clock && clock->judgement.verdict == change->verdict &&
                   log(ground->judgement.ratio) / log(clock->judgement.ratio) < TELLING_PART
               ? clock
               : NULL;
}

static bool adopt_model(BenchmarkChange *change, bool of_service, const char *column)
{
    const MetricChange *clock = clock_to_explain(change);
    Account account = clock ? account_for(change, clock, of_service) : ACCOUNT_NONE;
    const char *own = account == ACCOUNT_WAITING ? METRIC_SYSTEM_CALLS : METRIC_CYCLES;
    return account != ACCOUNT_NONE &&
           adopt_profiles(change, MODE_CYCLES, of_service, column ?: own);
}

bool attribution_choose(BenchmarkChange *change, const char *column)
{
    const Metric *ground = change->ground ? change->ground->head : NULL;
    if (change->verdict == VERDICT_INCOMPARABLE)
        return false;
    if (ground && metric_aspect(ground) == ASPECT_MEMORY && !column)
        return adopt_mode(change, MODE_MEMORY, metric_is_of_service(ground), NULL);
    // The time that a client waits is its service's.
    bool service_first =
        ground && (metric_is_of_service(ground) || metric_aspect(ground) == ASPECT_TIME);
    bool prefers_count = change->verdict == VERDICT_UNCHANGED;
    for (int attempt = 0; attempt < 2; attempt++) {
        bool of_service = service_first == (attempt == 0);
        if (ground && !prefers_count &&
            (adopt_model(change, of_service, column) ||
             adopt_mode(change, ground->mode, of_service, column)))
            return true;
        for (Mode mode = 0; mode < (Mode)MODE_COUNT; mode++) {
            if ((column || !would_mislead(change, mode, of_service)) &&
                adopt_mode(change, mode, of_service, column))
                return true;
        }
    }
    return false;
}

static void copy_figures(GPtrArray *functions, const GPtrArray *modelled)
{
    for (size_t i = 0; i < functions->len; i++) {
        FunctionChange *function = functions->pdata[i];
        for (size_t k = 0; k < modelled->len && !function->figures; k++) {
            const FunctionChange *same = modelled->pdata[k];
            if (g_str_equal(same->name, function->name) &&
                g_strcmp0(same->module, function->module) == 0)
                function->figures = g_memdup2(same->figures, sizeof(Figures));
        }
    }
}

static void keep_notable_calls(BenchmarkChange *change, const Profile *base, const Profile *head)
{
    const MetricChange *wall =
        account_is_of_waiting(change) ? change_metric(change, METRIC_WALL_TIME) : NULL;
    bool are_the_subject = change->column && g_str_equal(change->column->name, METRIC_SYSTEM_CALLS);
    double whole = (double)change->cycles[SIDE_HEAD] - (double)change->cycles[SIDE_BASE];
    g_autoptr(GArray) all = system_calls_compare(base, head);
    for (const SystemCall *call = (SystemCall *)all->data;
         call < (SystemCall *)all->data + all->len; call++) {
        double own = (double)call->cycles[SIDE_HEAD] - (double)call->cycles[SIDE_BASE];
        bool is_notable = are_the_subject || own / whole * NOTABLE_SHARE >= 1 ||
                          (wall && account_has_call(call, wall->judgement.ratio > 1));
        if (is_notable && call->calls[SIDE_BASE] != call->calls[SIDE_HEAD])
            g_array_append_vals(change->system_calls, call, 1);
    }
}

static void explain_by_model(BenchmarkChange *change, FunctionQuery query)
{
    const Profile *base = change->base_profile, *head = change->head_profile;
    bool is_of_speed = !change->ground || metric_aspect(change->ground->head) == ASPECT_WORK ||
                       metric_aspect(change->ground->head) == ASPECT_TIME;
    if (!figures_are_in(head) && is_of_speed) {
        base = change_profile(change->base, MODE_CYCLES, change->profiles_service);
        head = change_profile(change->head, MODE_CYCLES, change->profiles_service);
    }
    ColumnPair pair;
    if (!figures_are_in(base) || !figures_are_in(head) ||
        !functions_pair_columns(base, head, METRIC_CYCLES, &pair, NULL))
        return;
    query.columns = &pair;
    change->cycles[SIDE_BASE] = profile_total(base, pair.base);
    change->cycles[SIDE_HEAD] = profile_total(head, pair.head);
    change->modelled = change->column == profile_column(head, pair.head)
                           ? g_ptr_array_ref(change->functions)
                           : functions_explain(base, head, &query, NULL);
    copy_figures(change->functions, change->modelled);
    keep_notable_calls(change, base, head);
}

void attribution_explain(BenchmarkChange *change, FunctionQuery query)
{
    const Profile *base = change->base_profile, *head = change->head_profile;
    query.columns = &change->columns;
    double before = (double)profile_total(base, query.columns->base) * query.columns->base_factor;
    change->whole_delta =
        cost_subtract(profile_total(head, query.columns->head), cost_round(before));
    g_ptr_array_unref(change->functions);
    change->functions = functions_explain(base, head, &query, NULL);
    if (change->ground && verdict_is_change(change->verdict) && change->column->samples &&
        change->functions->len == 0)
        change_say(change, "No one function changed by more than the noise of sampling.");
    explain_by_model(change, query);
}

ModeSet attribution_modes(const BenchmarkChange *change, bool of_service)
{
    const MetricChange *count = change_metric(
        change, of_service ? METRIC_OF_SERVICE METRIC_INSTRUCTIONS : METRIC_INSTRUCTIONS);
    ModeSet modes = 0;
    for (size_t i = 0; i < change->metrics->len; i++) {
        const MetricChange *metric = change_metric_at(change, i);
        Verdict verdict = metric->judgement.verdict;
        Aspect aspect = metric_aspect(metric->head);
        bool concerns = metric_is_of_service(metric->head) == of_service ||
                        (aspect == ASPECT_TIME && of_service);
        if (!concerns || !verdict_is_change(verdict) || metric->head->informative)
            continue;
        if (aspect == ASPECT_TIME || aspect == ASPECT_WORK)
            modes |= 1U << MODE_CYCLES;
        // An exact profile explains the same change better than a sampled one would.
        bool needs_no_samples =
            metric->head->mode == MODE_TIME &&
            (aspect == ASPECT_MEMORY || (count && count->judgement.verdict == verdict) ||
             account_for(change, metric, false) != ACCOUNT_NONE ||
             account_for(change, metric, true) != ACCOUNT_NONE);
        modes |= needs_no_samples ? 0 : 1U << metric->head->mode;
    }
    return modes;
}
