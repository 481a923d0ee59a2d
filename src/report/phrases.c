#include "report/phrases.h"

#include "base/text.h"
#include "base/units.h"
#include "compare/findings.h"

#include <math.h>
#include <string.h>

Tone verdict_tone(Verdict verdict)
{
    static const Tone TONES[VERDICT_FAILED + 1] = {[VERDICT_REGRESSED] = TONE_BAD,
                                                   [VERDICT_FAILED] = TONE_BAD,
                                                   [VERDICT_IMPROVED] = TONE_GOOD,
                                                   [VERDICT_INCONCLUSIVE] = TONE_UNSURE,
                                                   [VERDICT_INCOMPARABLE] = TONE_UNSURE};
    return TONES[verdict];
}

char *phrase_run(const Run *run)
{
    const char *label = run->label ?: run->source;
    if (!run->commit)
        return g_strdup(label);
    if (strlen(label) >= 7 && g_str_has_prefix(run->commit, label))
        return g_strndup(run->commit, 7);
    return g_strdup_printf("%s (%.7s%s)", label, run->commit, run->dirty ? " with changes" : "");
}

char *phrase_tally(const Comparison *comparison)
{
    static const Verdict ORDER[] = {VERDICT_FAILED,       VERDICT_REGRESSED,    VERDICT_IMPROVED,
                                    VERDICT_INCONCLUSIVE, VERDICT_INCOMPARABLE, VERDICT_ADDED,
                                    VERDICT_REMOVED,      VERDICT_UNCHANGED};
    size_t tolerated = 0;
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = comparison->benchmarks->pdata[i];
        tolerated += change->verdict == VERDICT_REGRESSED && !change->gates;
    }
    GString *tally = g_string_new(comparison->benchmarks->len ? "" : "no benchmarks");
    for (size_t i = 0; i < G_N_ELEMENTS(ORDER); i++) {
        size_t count = comparison_count(comparison, ORDER[i]);
        if (count)
            g_string_append_printf(tally, "%s%zu %s", tally->len ? ", " : "", count,
                                   verdict_name(ORDER[i]));
        if (ORDER[i] == VERDICT_REGRESSED && tolerated)
            g_string_append_printf(tally, " (%zu allowed to)", tolerated);
    }
    return g_string_free(tally, false);
}

char *phrase_interval(const Judgement *judgement)
{
    if (judgement->verdict == VERDICT_INCOMPARABLE)
        return g_strdup("");
    if (g_str_equal(judgement->method, "exact") || isnan(judgement->low) || isnan(judgement->high))
        return g_strdup(judgement->method);
    // Two or three rounds give bounds that say nothing.
    if (judgement->high / judgement->low > 100)
        return g_strdup_printf("very wide, %s", judgement->method);
    g_autofree char *low = format_change(judgement->low);
    g_autofree char *high = format_change(judgement->high);
    return g_strdup_printf("%s to %s, %s", low, high, judgement->method);
}

// Empties the brackets that follow a name: "<>" for template arguments, "()" for parameters.
static char *elide(const char *name, const char brackets[2])
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (depth)
            depth += (*at == brackets[0]) - (*at == brackets[1] && at[-1] != '-');
        if (depth)
            continue;
        const char *last_word = text->str + text->len - MIN(text->len, strlen("operator"));
        bool after_name = at > name && (g_ascii_isalnum(at[-1]) || strchr("_>)", at[-1])) &&
                          !g_str_equal(last_word, "operator");
        g_string_append_c(text, *at);
        if (*at == brackets[0] && after_name && at[1] != brackets[1]) {
            g_string_append(text, "…");
            depth = 1;
        }
    }
    return g_strdup(depth ? name : text->str);
}

char *phrase_function_name(const char *name)
{
    enum { LONGEST_WHOLE_NAME = 56 };
    if (strlen(name) <= LONGEST_WHOLE_NAME)
        return g_strdup(name);
    g_auto(GStrv) pieces = g_strsplit(name, "(anonymous namespace)::", -1);
    g_autofree char *plain = g_strjoinv("", pieces);
    g_autofree char *shorter = elide(plain, "<>");
    return strlen(shorter) <= LONGEST_WHOLE_NAME ? g_steal_pointer(&shorter) : elide(shorter, "()");
}

// Outer scopes go first, since the end of a name is what tells it from its neighbours.
static char *name_in_path(const char *name)
{
    enum { LONGEST_NAME = 40, LONGEST_UNSCOPED_NAME = 60 };
    g_autofree char *elided = phrase_function_name(name);
    const char *end = elided + strlen(elided);
    const char *start = elided;
    while (end - start > LONGEST_NAME) {
        const char *scope_end = start + strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        if (strncmp(scope_end, "::", 2) != 0)
            break;
        start = scope_end + 2;
    }
    return text_shorten(start, LONGEST_UNSCOPED_NAME);
}

char *phrase_place(const FunctionChange *function)
{
    if (function->file && function->line)
        return g_strdup_printf("%s:%u", function->file, function->line);
    if (function->file)
        return g_strdup(function->file);
    return function->module ? g_path_get_basename(function->module) : g_strdup("");
}

char *phrase_delta(int64_t delta, const Column *column)
{
    g_autofree char *size = format_quantity(delta, column->unit);
    return g_strconcat(delta > 0 ? "+" : "", size, NULL);
}

char *phrase_path(const FunctionChange *function)
{
    enum { OUTER = 2, INNER = 4 };
    char **path = function->path;
    for (char **name = path; name && *name; name++) {
        if (g_str_equal(*name, "main") || g_str_has_prefix(*name, "tare_benchmark_"))
            path = name;
        else if (strstr(*name, "__codspeed_root_frame__") || g_str_equal(*name, "tare_loop_run"))
            path = name + 1;
    }
    size_t length = path ? g_strv_length(path) : 0;
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < length; i++) {
        if (i == OUTER && length > OUTER + INNER + 1) {
            g_string_append(text, " > ...");
            i = length - INNER;
        }
        g_autofree char *name = name_in_path(path[i]);
        g_string_append_printf(text, "%s%s", i ? " > " : "", name);
    }
    return g_string_free(text, false);
}

char *phrase_metric_change(const MetricChange *metric)
{
    g_autofree char *title = metric_title(metric->head);
    g_autofree char *change = format_change(metric->judgement.ratio);
    g_autofree char *base = format_quantity(metric->judgement.base, metric->head->unit);
    g_autofree char *head = format_quantity(metric->judgement.head, metric->head->unit);
    return g_strdup_printf("%s %s (%s to %s)", title, change, base, head);
}

char *phrase_failure(const BenchmarkChange *change)
{
    if (change->verdict != VERDICT_FAILED)
        return NULL;
    const char *base = change->base ? change->base->failure : NULL;
    const char *head = change->head ? change->head->failure : NULL;
    if (!base || !head)
        return g_strdup_printf("On the %s side: %s", head ? "head" : "base", head ?: base);
    if (strncmp(base, head, strcspn(head, "\n") + 1) == 0)
        return g_strdup_printf("On both sides: %s", head);
    return g_strdup_printf("On the head side: %s\nOn the base side: %s", head, base);
}

static bool is_only_time_in_doubt(const BenchmarkChange *change, const MetricChange *metric)
{
    return change->verdict == VERDICT_UNCHANGED && !metric->head->informative &&
           metric->judgement.verdict == VERDICT_INCONCLUSIVE && metric->judgement.reason;
}

char *phrase_names(const GPtrArray *names)
{
    enum { MOST_NAMED = 3 };
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(names->len, MOST_NAMED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (char *)names->pdata[i]);
    if (names->len > MOST_NAMED)
        g_string_append_printf(list, " and %u more", names->len - MOST_NAMED);
    return g_string_free(list, false);
}

const char *phrase_paired_changes(const Comparison *comparison)
{
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = comparison->benchmarks->pdata[i];
        for (size_t j = 0; j < change->metrics->len; j++) {
            const MetricChange *metric = &g_array_index(change->metrics, MetricChange, j);
            const Judgement *judgement = &metric->judgement;
            double of_medians = judgement->head / judgement->base;
            if (!metric->head->informative && metric->head->sampling >= SAMPLING_IN_TURN &&
                (of_medians < judgement->low || of_medians > judgement->high))
                return "A change in time comes from the pairs of runs, so it can differ from that "
                       "between the two medians.";
        }
    }
    return NULL;
}

char *phrase_time_doubts(const Comparison *comparison)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    int64_t budget_ms = 0;
    const char *reason = NULL;
    for (size_t i = 0; i < comparison->benchmarks->len; i++) {
        const BenchmarkChange *change = comparison->benchmarks->pdata[i];
        bool in_doubt = false;
        for (size_t j = 0; j < change->metrics->len; j++) {
            const MetricChange *metric = &g_array_index(change->metrics, MetricChange, j);
            if (!is_only_time_in_doubt(change, metric))
                continue;
            in_doubt = true;
            budget_ms = MAX(budget_ms, metric->judgement.settling_budget_ms);
            reason = metric->judgement.reason;
        }
        if (in_doubt)
            g_ptr_array_add(names, (void *)change->name);
    }
    if (names->len == 0)
        return NULL;
    g_autofree char *list = phrase_names(names);
    g_autofree char *budget = format_duration(budget_ms);
    g_autofree char *advice = g_strdup_printf("--budget %s should settle that", budget);
    return g_strdup_printf("Time is inconclusive for %s, whose instructions are unchanged; %s.",
                           list, budget_ms ? advice : reason);
}

bool change_needs_explaining(const BenchmarkChange *change)
{
    size_t doubts = 0;
    for (size_t i = 0; i < change->metrics->len; i++)
        doubts += is_only_time_in_doubt(change, &g_array_index(change->metrics, MetricChange, i));
    return change->functions->len > 0 || change->findings->len > doubts;
}

const FunctionChange *change_own_culprit(const BenchmarkChange *change)
{
    for (size_t i = 0; i < change->functions->len; i++) {
        const FunctionChange *function = change->functions->pdata[i];
        bool ours = function->file && !strchr("/.", function->file[0]) &&
                    (!function->module || !g_path_is_absolute(function->module));
        if (ours && function->delta &&
            (function->delta < 0) == (change->verdict == VERDICT_IMPROVED))
            return function;
    }
    return NULL;
}

size_t phrase_function_count(const Comparison *comparison, const BenchmarkChange *change)
{
    enum { USUAL = 5, FOR_PROFILES = 30, NEGLIGIBLE_SHARE = 50 };
    const GPtrArray *functions = change->functions;
    if (comparison->of_profiles)
        return MIN(functions->len, FOR_PROFILES);
    size_t count = 0;
    while (count < MIN(functions->len, USUAL) &&
           llabs(((FunctionChange *)functions->pdata[count])->delta) >=
               MAX(llabs(((FunctionChange *)functions->pdata[0])->delta) / NEGLIGIBLE_SHARE, 1))
        count++;
    return count;
}
