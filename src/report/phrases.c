#include "report/phrases.h"

#include "base/text.h"
#include "base/units.h"
#include "compare/speed.h"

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

static char *tally_of(const Comparison *const *comparisons, size_t comparison_total)
{
    static const Verdict ORDER[] = {VERDICT_FAILED,       VERDICT_REGRESSED,    VERDICT_IMPROVED,
                                    VERDICT_INCONCLUSIVE, VERDICT_INCOMPARABLE, VERDICT_ADDED,
                                    VERDICT_REMOVED,      VERDICT_UNCHANGED};
    size_t counts[G_N_ELEMENTS(ORDER)] = {0};
    size_t tolerated = 0;
    for (size_t side = 0; side < comparison_total; side++) {
        for (size_t i = 0; i < comparisons[side]->benchmarks->len; i++) {
            const BenchmarkChange *change = comparisons[side]->benchmarks->pdata[i];
            counts[change->verdict]++;
            tolerated += change->verdict == VERDICT_REGRESSED && !change->gates;
        }
    }
    GString *tally = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ORDER); i++) {
        size_t count = counts[ORDER[i]];
        if (count)
            g_string_append_printf(tally, "%s%zu %s", tally->len ? ", " : "", count,
                                   verdict_name(ORDER[i]));
        if (ORDER[i] == VERDICT_REGRESSED && tolerated)
            g_string_append_printf(tally, " (%zu allowed to)", tolerated);
    }
    return g_string_free(g_string_append(tally, tally->len ? "" : "no benchmarks"), false);
}

char *phrase_tally(const Comparison *comparison)
{
    return tally_of(&comparison, 1);
}

char *phrase_tally_of_sides(const GPtrArray *comparisons)
{
    g_autofree char *tally = tally_of((const Comparison **)comparisons->pdata, comparisons->len);
    return g_strdup_printf("%u sides against the first: %s", comparisons->len, tally);
}

bool phrase_is_very_wide(double low, double high)
{
    return high / low > 100;
}

char *phrase_interval(const Judgement *judgement)
{
    if (judgement->verdict == VERDICT_INCOMPARABLE)
        return g_strdup("");
    if (g_str_equal(judgement->method, "exact") || isnan(judgement->low) || isnan(judgement->high))
        return g_strdup(judgement->method);
    if (phrase_is_very_wide(judgement->low, judgement->high))
        return g_strdup_printf("very wide, %s", judgement->method);
    g_autofree char *low = format_change(judgement->low);
    g_autofree char *high = format_change(judgement->high);
    if (g_str_equal(low, high))
        return g_strdup(judgement->method);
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

char *phrase_delta(int64_t delta, const Column *column)
{
    g_autofree char *size = format_quantity(delta, column->unit);
    return g_strconcat(delta > 0 ? "+" : "", size, NULL);
}

char *phrase_metric_change(const MetricChange *metric)
{
    g_autofree char *title = metric_title(metric->head);
    g_autofree char *change = format_change(metric->judgement.ratio);
    g_autofree char *base = format_quantity(metric->judgement.base, metric->head->unit);
    g_autofree char *head = format_quantity(metric->judgement.head, metric->head->unit);
    return g_strdup_printf("%s %s (%s to %s)", title, change, base, head);
}

static char *failure_of(const Benchmark *benchmark)
{
    return benchmark && benchmark->failure ? phrase_without_colour(benchmark->failure) : NULL;
}

char *phrase_failure(const BenchmarkChange *change)
{
    g_autofree char *base = failure_of(change->base);
    g_autofree char *head = failure_of(change->head);
    if (change->verdict != VERDICT_FAILED || (!base && !head))
        return NULL;
    if (!base || !head)
        return g_strdup_printf("On the %s side: %s", head ? "head" : "base", head ?: base);
    if (strncmp(base, head, strcspn(head, "\n") + 1) == 0)
        return g_strdup_printf("On both sides: %s", head);
    return g_strdup_printf("On the head side: %s\nOn the base side: %s", head, base);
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

char *phrase_metric(const Benchmark *benchmark, const Metric *metric)
{
    const MetricKind *kind = metric_kind(metric->name);
    bool has_service = false;
    for (size_t i = 0; i < benchmark->metrics->len; i++)
        has_service |= metric_is_of_service(benchmark->metrics->pdata[i]);
    if (!has_service || !kind)
        return metric_title(metric);
    return g_strconcat(metric_is_of_service(metric) ? "service " : "client ", kind->title, NULL);
}

void phrase_add_notes(const Benchmark *benchmark, GPtrArray *notes)
{
    for (size_t i = 0; i < benchmark->metrics->len; i++) {
        const Metric *metric = benchmark->metrics->pdata[i];
        if (!metric->varies_because || metric->sampling == SAMPLING_EXACT)
            continue;
        g_autofree char *note = g_strdup_printf("The %scount is not exact, because of %s.",
                                                metric_is_of_service(metric) ? "service's " : "",
                                                metric->varies_because);
        if (!g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL))
            g_ptr_array_add(notes, g_steal_pointer(&note));
    }
    for (size_t i = 0; i < benchmark->notes->len; i++)
        g_ptr_array_add(notes, g_strdup(benchmark->notes->pdata[i]));
}

bool phrase_is_method(const char *note)
{
    return strstr(note, METHOD_NOTE_WORDS) != NULL;
}

bool phrase_is_command(const Run *run, const Benchmark *benchmark)
{
    return run->benchmarks->len == 1 && !run->commit && !benchmark->suite;
}

char *phrase_without_colour(const char *output)
{
    GString *plain = g_string_new(NULL);
    while (*output) {
        size_t length =
            g_str_has_prefix(output, "\033[") ? 2 + strspn(output + 2, "0123456789;") : 0;
        if (length && (output[length] == 'm' || output[length] == 'K'))
            output += length + 1;
        else
            g_string_append_c(plain, *output++);
    }
    return g_string_free(plain, false);
}
