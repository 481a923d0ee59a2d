// tare annotate
#include "base/error.h"
#include "cli/output.h"
#include "cli/profile_choice.h"
#include "compare/attribution.h"
#include "compare/comparison.h"
#include "compare/functions_names.h"
#include "model/profile_edit.h"
#include "model/runtime_code.h"
#include "report/listing.h"
#include "report/table.h"
#include "workspace/sources.h"

#include <math.h>

// Unasked, a function is listed from this share of the first one's cost or change.
enum { USUAL_FUNCTIONS = 3, MOST_FUNCTIONS = 20, NOTABLE_SHARE = 10 };

// One operand that names no run and no file is the function.
static Source *load(const Arguments *arguments, const char **pattern, GError **error)
{
    const char *const *words = arguments_operands(arguments);
    *pattern = words[0] ? words[1] : NULL;
    if (!words[0] || words[1] || g_file_test(words[0], G_FILE_TEST_IS_REGULAR))
        return source_load(arguments, words[0], error);
    g_autoptr(GError) cause = NULL;
    Source *source = source_load(arguments, words[0], &cause);
    if (!source && (source = source_load(arguments, NULL, NULL)))
        *pattern = words[0];
    if (!source)
        g_propagate_error(error, g_steal_pointer(&cause));
    return source;
}

// Sets `*base` to what the source is compared with, if anything.
static bool load_base(const Arguments *arguments, Source *head, Source **base, GError **error)
{
    const char *word = arguments_value(arguments, "base");
    if (word)
        return (*base = source_load(arguments, word, error)) != NULL;
    if (!arguments_has(arguments, "alone"))
        *base = source_take_base(arguments, head);
    return true;
}

static bool has_function(const Profile *profile, const char *pattern)
{
    g_autofree bool *selected = profile_select_functions(profile, pattern, NULL);
    for (FunctionId id = 0; selected && id < profile_function_count(profile); id++) {
        if (selected[id])
            return true;
    }
    return false;
}

static double total_of(const Profile *profile)
{
    return profile_column_count(profile)
               ? (double)profile_total(profile, profile_default_column(profile))
               : 0;
}

// Of the benchmarks that ran the function: the one that changed most or, without a base, the first.
static const char *likeliest_benchmark(const Run *base, const Run *head, const char *pattern)
{
    const char *name = NULL;
    double most = -1;
    for (size_t i = 0; head && (base || pattern) && i < head->benchmarks->len; i++) {
        const Benchmark *after = head->benchmarks->pdata[i];
        const Benchmark *before = base ? run_find(base, after->name) : after;
        const Profile *old = before ? benchmark_first_profile(before) : NULL;
        const Profile *new = benchmark_first_profile(after);
        if (!old || !new || (pattern && !has_function(new, pattern) && !has_function(old, pattern)))
            continue;
        double change = fabs(log((fabs(total_of(new)) + 1) / (fabs(total_of(old)) + 1)));
        name = change > most ? after->name : name;
        most = fmax(change, most);
    }
    return name;
}

// Unless the flags choose, the profiles are those that explain the benchmark's verdict. They are
// put first, which is where a choice looks.
static void follow_verdict(const Arguments *arguments, const Run *const runs[SIDES],
                           const char *name)
{
    if (!name || !runs[SIDE_BASE] || arguments_has(arguments, "mode") ||
        arguments_has(arguments, "metric") || arguments_has(arguments, "service"))
        return;
    Benchmark *sides[SIDES] = {run_find(runs[SIDE_BASE], name), run_find(runs[SIDE_HEAD], name)};
    g_autoptr(BenchmarkChange) change = sides[SIDE_BASE] && sides[SIDE_HEAD]
                                            ? comparison_judge(sides[SIDE_BASE], sides[SIDE_HEAD])
                                            : NULL;
    if (!change || !attribution_choose(change, NULL) || change->profiles_service)
        return;
    const Profile *chosen[SIDES] = {change->base_profile, change->head_profile};
    for (int side = 0; side < SIDES; side++) {
        if (chosen[side] != sides[side]->profiles[0])
            benchmark_take_profile(sides[side], 0, profile_copy(chosen[side]));
        profile_set_default_column(sides[side]->profiles[0],
                                   side == SIDE_HEAD ? change->columns.head : change->columns.base);
    }
}

typedef struct {
    uint32_t match;
    int64_t weight;
} Choice;

static int heavier_first(const void *left, const void *right)
{
    int64_t first = ((const Choice *)left)->weight, second = ((const Choice *)right)->weight;
    return (first < second) - (first > second);
}

// By match: whether the pattern selects it, by its name on either side or by the one in reports.
static bool *select_matches(const Sides *sides, const char *pattern, GError **error)
{
    g_autoptr(Profile) names = profile_new();
    g_autoptr(GArray) matches = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t match = 0; match < sides->match_count; match++) {
        const Function *function = sides_function(sides, match);
        const char *name = sides->matching->names->pdata[match];
        g_autofree char *bare = function_bare_name(name), *key = g_strdup_printf("%u", match);
        const char *all[] = {name, bare, sides->matching->base_names[match]};
        for (size_t i = 0; function && i < G_N_ELEMENTS(all); i++) {
            if (all[i] && profile_intern_function(names, (Function){all[i], key}) == matches->len)
                g_array_append_val(matches, match);
        }
    }
    g_autofree bool *selected = profile_select_functions(names, pattern, error);
    if (!selected && matches->len)
        return NULL;
    bool *by_match = g_new0(bool, sides->match_count + 1);
    for (size_t i = 0; i < matches->len; i++)
        by_match[g_array_index(matches, uint32_t, i)] |= selected[i];
    return by_match;
}

// What each function cost or, against a base, caused. Runtimes count only if nothing else does.
static GArray *weigh(const Subject *subject, const bool *selected)
{
    const Sides *sides = subject->sides;
    GArray *choices = g_array_new(false, false, sizeof(Choice));
    for (uint32_t match = 0; match < sides->match_count; match++) {
        Choice choice = {match, llabs(cost_subtract(sides->sides[SIDE_HEAD].usage[match].self,
                                                    sides->sides[SIDE_BASE].usage[match].self))};
        const Function *function = sides_function(sides, match);
        if (selected ? selected[match] : choice.weight && !function_is_runtime(function))
            g_array_append_val(choices, choice);
    }
    g_array_sort(choices, heavier_first);
    return choices;
}

static GArray *weigh_causes(const Subject *subject)
{
    const Side *sides = subject->sides->sides;
    g_autoptr(GPtrArray) changes = functions_explain(
        sides[SIDE_BASE].original, sides[SIDE_HEAD].original,
        &(FunctionQuery){
            .columns = &subject->columns, subject->sides->edits, USUAL_FUNCTIONS, true},
        NULL);
    GArray *choices = g_array_new(false, false, sizeof(Choice));
    for (size_t i = 0; i < changes->len; i++) {
        const FunctionChange *change = changes->pdata[i];
        g_array_append_vals(choices, &(Choice){change->match, llabs(change->blame)}, 1);
    }
    g_array_sort(choices, heavier_first);
    return choices;
}

static GArray *choose(const Subject *subject, const char *pattern, GError **error)
{
    g_autofree bool *selected = pattern ? select_matches(subject->sides, pattern, error) : NULL;
    if (pattern && !selected)
        return NULL;
    g_autoptr(GArray) choices =
        pattern || subject->stand_in ? weigh(subject, selected) : weigh_causes(subject);
    size_t count = MIN(choices->len, pattern ? MOST_FUNCTIONS : USUAL_FUNCTIONS);
    const Choice *all = (const Choice *)choices->data;
    while (!pattern && count && all[count - 1].weight <= all[0].weight / NOTABLE_SHARE)
        count--;
    if (pattern && !count) {
        fail(error, TARE_ERROR_USAGE,
             "no run, file or function that ran is named '%s'; `tare show --functions` lists the "
             "functions",
             pattern);
        return NULL;
    }
    return g_array_set_size(g_steal_pointer(&choices), count);
}

static bool check_assembly(const Subject *subject, GError **error)
{
    return profile_instruction_count(subject->sides->sides[SIDE_HEAD].original) ||
           fail(error, TARE_ERROR_USAGE,
                "this profile has no instructions; tare's own engine records them, with "
                "--mode instructions on x86-64");
}

static GString *render(const Subject *subject, const GArray *choices, const char *benchmark,
                       bool as_assembly, const Style *style, const Diagnostics *diagnostics)
{
    g_autoptr(json_t) functions = json_array();
    g_autoptr(GString) text = g_string_new(NULL);
    if (benchmark) {
        g_autofree char *title = g_strconcat("benchmark  ", benchmark, NULL);
        style_append(style, TONE_FAINT, title, text);
        g_string_append_c(text, '\n');
    }
    if (!choices->len)
        g_string_append(text, subject->stand_in ? "All cost is in libraries; name a function.\n"
                                                : "No function changed in cost; name one.\n");
    for (size_t i = 0; i < choices->len; i++) {
        g_autoptr(Listing) listing = listing_new(subject, g_array_index(choices, Choice, i).match,
                                                 0, as_assembly ? SIZE_MAX : 0);
        if (style->markup == STYLE_JSON)
            json_array_append_new(functions, listing_json(listing, as_assembly));
        else
            listing_append_text(listing, as_assembly, style,
                                g_string_append(text, text->len ? "\n" : ""));
    }
    if (style->markup != STYLE_JSON)
        return g_steal_pointer(&text);
    json_t *document = json_document(diagnostics);
    json_object_update_new(document,
                           json_pack("{s:o, s:o, s:o, s:b, s:O}", "benchmark", json_text(benchmark),
                                     "metric", json_text(subject->column->name), "unit",
                                     json_text(subject->column->unit), "paired", !subject->stand_in,
                                     "functions", functions));
    return output_json_take(document);
}

static int report(const Arguments *arguments, const Style *style, const Subject *subject,
                  const char *pattern, const char *benchmark, const Diagnostics *diagnostics,
                  GError **error)
{
    bool as_assembly = arguments_has(arguments, "asm");
    g_autoptr(GArray) choices =
        !as_assembly || check_assembly(subject, error) ? choose(subject, pattern, error) : NULL;
    if (!choices)
        return EXIT_UNABLE;
    g_autoptr(GString) text = render(subject, choices, benchmark, as_assembly, style, diagnostics);
    return output_write(arguments, style, text, text, diagnostics, error) ? EXIT_DONE : EXIT_UNABLE;
}

static int annotate(const Arguments *arguments, GError **error)
{
    Style style = {0};
    if (!output_style(arguments, &style, error))
        return EXIT_UNABLE;
    if (style.markup == STYLE_HTML) {
        fail(error, TARE_ERROR_USAGE,
             "`tare show --format html` writes the page, which has these listings");
        return EXIT_UNABLE;
    }
    const char *pattern = NULL;
    g_autoptr(Source) head = load(arguments, &pattern, error), base = NULL;
    if (!head || !load_base(arguments, head, &base, error))
        return EXIT_UNABLE;
    Source *sources[SIDES] = {base, head};
    const Run *runs[SIDES] = {base ? base->run : NULL, head->run};
    if (runs[SIDE_BASE] && head->run)
        sources_find_edits(&(Record){{base->run, head->run}, SIDES});
    const char *benchmark = likeliest_benchmark(runs[SIDE_BASE], head->run, pattern);
    if (head->run)
        follow_verdict(arguments, runs, arguments_value(arguments, "benchmark") ?: benchmark);
    g_autoptr(Profile) before = NULL, after = NULL;
    Profile **profiles[SIDES] = {&before, &after};
    for (int side = SIDES; side-- > 0 && sources[side];) {
        if (sources[side]->run)
            sources_read(sources[side]->run);
        if (!(*profiles[side] = profile_choice_take(arguments, sources[side], &benchmark, error)))
            return EXIT_UNABLE;
    }
    ColumnPair columns = {0};
    if (base && !functions_pair_columns(before, after, arguments_value(arguments, "metric"),
                                        &columns, error))
        return EXIT_UNABLE;
    g_autoptr(Subject) subject =
        base ? subject_of_pair((const Profile *[]){before, after}, columns, runs)
             : subject_of_profile(after, profile_default_column(after), head->run);
    return report(arguments, &style, subject, pattern, benchmark, head->diagnostics, error);
}

static const Flag FLAGS[] = {
    {"asm", NULL, "list machine instructions, and how often each ran"},
    {"base", "RUN|FILE", "compare with this (default: the base that the run was measured with)"},
    {"alone", NULL, "compare with nothing"},
    PROFILE_CHOICE_FLAGS,
    {0},
};

const Subcommand SUBCOMMAND_ANNOTATE = {
    .name = "annotate",
    .summary = "show source lines or machine code with their costs",
    .examples =
        "tare annotate                      what the latest comparison changed, line by line\n"
        "tare annotate parse --asm          the instructions of parse, as a diff\n"
        "tare annotate 12 parse --alone     its lines in one stored run\n"
        "tare annotate results.tare         a saved run or comparison\n",
    .usage = "[RUN|FILE] [FUNCTION]",
    .details =
        "FUNCTION is a name, with or without parameters, or else a regular expression. Without\n"
        "it, the functions that caused the change are listed, or else the costliest.\n",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_PROFILE,
    .flags = FLAGS,
    .max_operands = 2,
    .run = annotate,
};
