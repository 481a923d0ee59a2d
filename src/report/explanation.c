#include "report/explanation.h"

#include "base/text.h"
#include "base/units.h"
#include "model/profile_analysis.h"
#include "report/causes.h"
#include "report/explanation_sentences.h"
#include "report/phrases.h"

#include <string.h>

enum { USUAL_CAUSES = 5, MOST_PARTS = 3 };
// A cause is shown from this share of the first, and a part or the rest from this of its whole.
enum { CAUSE_SHARE = 50, PART_SHARE = 10 };

static char *place_of(const char *module, const char *file, uint32_t line)
{
    if (file)
        return line ? g_strdup_printf("%s:%u", file, line) : g_strdup(file);
    return g_strdup(path_file_name(module ?: ""));
}

char *explanation_place(const FunctionChange *function)
{
    return place_of(function->module, function->file, function->line);
}

// Outer scopes go first, since the end of a name is what tells it from its neighbours.
static char *short_name(const char *name)
{
    enum { LONGEST_NAME = 40, LONGEST_UNSCOPED_NAME = 60 };
    g_autofree char *elided = phrase_function_name(name);
    const char *start = elided;
    for (const char *end = elided + strlen(elided); end - start > LONGEST_NAME;) {
        const char *scope_end = start + strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        if (!g_str_has_prefix(scope_end, "::"))
            break;
        start = scope_end + 2;
    }
    return text_shorten(start, LONGEST_UNSCOPED_NAME);
}

// Where the frames of the start-up and of the harness end.
static size_t find_start(char *const *path)
{
    size_t start = 0;
    for (size_t i = 0; path[i]; i++) {
        if (g_str_equal(path[i], "main") || g_str_has_prefix(path[i], "tare_benchmark_"))
            start = i;
        else if (strstr(path[i], "__codspeed_root_frame__") ||
                 g_str_equal(path[i], "tare_loop_run"))
            start = i + 1;
    }
    return start;
}

// Of size_t, from the innermost: the frames that are somebody's own, and recursion once. A runtime
// that nobody's function called keeps its own.
static GArray *telling_frames(const FunctionChange *function)
{
    GArray *frames = g_array_new(false, false, sizeof(size_t));
    bool keeps_runtime = function->is_runtime && !function->charged_to;
    const char *last = function->name;
    for (size_t i = g_strv_length(function->path), start = find_start(function->path);
         i-- > start;) {
        if ((function->path_marks[i] == PATH_RUNTIME && !keeps_runtime) ||
            g_str_equal(function->path[i], last))
            continue;
        g_array_append_val(frames, i);
        last = function->path[i];
    }
    return frames;
}

char *explanation_path(const FunctionChange *function)
{
    enum { OUTER = 2, INNER = 4 };
    g_autoptr(GArray) frames = telling_frames(function);
    GString *text = g_string_new(NULL);
    bool is_in_gap = false;
    for (size_t i = frames->len; i-- > 0;) {
        size_t at = g_array_index(frames, size_t, i);
        bool is_shown = frames->len <= OUTER + INNER + 1 || i < INNER || i >= frames->len - OUTER ||
                        function->path_marks[at] == PATH_PARTING;
        g_autofree char *name = is_shown ? short_name(function->path[at]) : NULL;
        if (is_shown || !is_in_gap)
            g_string_append_printf(text, "%s%s", text->len ? " > " : "", name ?: "...");
        is_in_gap = !is_shown;
    }
    return g_string_free(text, false);
}

const FunctionChange *explanation_culprit(const GPtrArray *functions, bool improved)
{
    g_autoptr(GPtrArray) causes = functions_causes(functions);
    for (size_t i = 0; i < causes->len; i++) {
        const FunctionChange *function = causes->pdata[i];
        if ((function->blame < 0) == improved)
            return function;
    }
    return NULL;
}

static char *phrase_calls(const int64_t calls[SIDES])
{
    if (calls[SIDE_BASE] == calls[SIDE_HEAD])
        return NULL;
    g_autofree char *before = format_count(calls[SIDE_BASE]);
    g_autofree char *after = format_count(calls[SIDE_HEAD]);
    return g_strdup_printf("%s to %s", before, after);
}

static char *phrase_own_change(const FunctionChange *function)
{
    // Its own cost says nothing where the change arose below it.
    if (llabs(function->delta) <= llabs(function->blame) / PART_SHARE)
        return NULL;
    return !function->base   ? g_strdup("new")
           : !function->head ? g_strdup("gone")
                             : format_change((double)function->head / (double)function->base);
}

static void add_parts(Explanation *explanation, const FunctionChange *function)
{
    for (size_t i = 0; i < MIN(function->parts->len, MOST_PARTS); i++) {
        const Part *part = &g_array_index(function->parts, Part, i);
        if (llabs(part->amount) <= llabs(function->blame) / PART_SHARE)
            break;
        bool is_library = part->kind == PART_LIBRARY;
        ExplanationRow row = {
            function,
            part,
            TONE_FAINT,
            .amount = phrase_delta(part->amount, explanation->column),
            .own_change = g_strdup(part->is_new    ? "new"
                                   : part->is_gone ? "gone"
                                                   : NULL),
            .name = phrase_function_name(part->name),
            .place = is_library && part->file ? g_path_get_basename(part->file)
                                              : place_of(part->module, part->file, part->line),
            .calls = phrase_calls(part->calls),
        };
        g_array_append_val(explanation->rows, row);
    }
}

static void add_cause(Explanation *explanation, const FunctionChange *function)
{
    bool is_of_cycles = g_str_equal(explanation->column->name, METRIC_CYCLES);
    ExplanationRow row = {
        function,
        .tone = function->within_noise ? TONE_FAINT
                : function->blame > 0  ? TONE_BAD
                                       : TONE_GOOD,
        .cause = is_of_cycles ? causes_word(function) : NULL,
        .amount = phrase_delta(function->blame, explanation->column),
        .own_change = phrase_own_change(function),
        .name = phrase_function_name(function->name),
        .place = explanation_place(function),
        .calls = phrase_calls(function->calls),
        .path = explanation_path(function),
    };
    g_array_append_val(explanation->rows, row);
    add_parts(explanation, function);
}

static void add_rows(Explanation *explanation, const GPtrArray *functions, int64_t rest,
                     size_t limit)
{
    int64_t least = 0, notable_rest = llabs(rest) / PART_SHARE;
    size_t causes = 0;
    g_autoptr(GPtrArray) all = functions_causes(functions);
    for (size_t i = 0; i < all->len; i++) {
        const FunctionChange *function = all->pdata[i];
        bool has_room = causes < (limit ?: USUAL_CAUSES) && llabs(function->blame) > least;
        if (!has_room && function != explanation->culprit)
            continue;
        if (!causes++ && !limit)
            least = llabs(function->blame) / CAUSE_SHARE;
        rest = cost_subtract(rest, function->blame);
        add_cause(explanation, function);
    }
    // Rows that add up to only a part of an exact change must not pass for all of it.
    if (causes && causes < functions->len && !explanation->column->samples &&
        llabs(rest) > MAX(notable_rest, (int64_t)causes)) {
        ExplanationRow row = {.tone = TONE_FAINT,
                              .amount = phrase_delta(rest, explanation->column),
                              .name = g_strdup("(all others)")};
        g_array_append_val(explanation->rows, row);
    }
}

static void row_clear(void *data)
{
    ExplanationRow *row = data;
    char *texts[] = {row->amount, row->own_change, row->name, row->place, row->calls, row->path};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
}

Explanation *explanation_new(const GPtrArray *functions, const Column *column, int64_t whole_delta,
                             bool improved, size_t limit)
{
    Explanation *explanation = g_new(Explanation, 1);
    *explanation = (Explanation){column, explanation_culprit(functions, improved),
                                 g_array_new(false, false, sizeof(ExplanationRow)),
                                 g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(explanation->rows, row_clear);
    add_rows(explanation, functions, whole_delta, limit);
    sentences_add(explanation);
    return explanation;
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    g_array_unref(explanation->rows);
    g_ptr_array_unref(explanation->sentences);
    g_free(explanation);
}

Table *explanation_table(const Explanation *explanation, bool with_paths)
{
    const GArray *rows = explanation->rows;
    if (!rows->len)
        return NULL;
    bool with_calls = false, with_causes = false;
    for (size_t i = 0; i < rows->len; i++) {
        with_calls |= g_array_index(rows, ExplanationRow, i).calls != NULL;
        with_causes |= g_array_index(rows, ExplanationRow, i).cause != NULL;
    }
    g_autofree char *heading = g_strconcat(">", explanation->column->name, NULL);
    const char *headings[8] = {heading, ">of its own", "function", "where", "cause"};
    headings[4 + with_causes] = "calls";
    headings[4 + with_causes + with_calls] = with_paths ? "called from" : NULL;
    Table *table = table_new(headings);
    for (size_t i = 0; i < rows->len; i++) {
        const ExplanationRow *row = &g_array_index(rows, ExplanationRow, i);
        Tone plain = row->function && !row->part ? TONE_PLAIN : TONE_FAINT;
        table_add(table, row->tone, row->amount);
        table_add(table, plain, row->own_change);
        table_add_take(table, i == 0 ? TONE_STRONG : plain,
                       g_strconcat(row->part ? "└ " : "", row->name, NULL));
        table_add(table, plain, row->place);
        if (with_causes)
            table_add(table, plain, row->cause);
        if (with_calls)
            table_add(table, plain, row->calls);
        if (with_paths)
            table_add(table, TONE_FAINT, row->path);
    }
    return table;
}
