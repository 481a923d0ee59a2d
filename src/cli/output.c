#include "cli/output.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "compare/gate.h"
#include "git/ci.h"
#include "report/comparison_text.h"
#include "report/github.h"
#include "report/html.h"
#include "report/results_json.h"
#include "report/run_text.h"
#include "workspace/sources.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

bool output_check_writable(const char *path, GError **error)
{
    if (!path || g_str_equal(path, "-"))
        return true;
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, TARE_ERROR_USAGE, "cannot write %s: it is a directory", path);
    g_autofree char *directory = g_path_get_dirname(path);
    return access(path, W_OK) == 0 || access(directory, W_OK) == 0 ||
           fail_errno(error, "cannot write %s", path);
}

static bool read_view_options(const Arguments *arguments, ViewOptions *options, GError **error)
{
    const char *limit_text = arguments_value(arguments, "limit");
    guint64 limit = 0;
    if (limit_text && !g_ascii_string_to_unsigned(limit_text, 10, 0, G_MAXINT, &limit, NULL))
        return fail(error, TARE_ERROR_USAGE, "--limit takes a number of functions, or 0 for all");
    *options = (ViewOptions){arguments_value(arguments, "metric"),
                             limit_text && limit == 0 ? G_MAXINT : limit,
                             arguments_has(arguments, "rank"), arguments_has(arguments, "all")};
    return true;
}

bool output_style(const Arguments *arguments, Style *style, GError **error)
{
    static const char *const NAMES[] = {"text", "json", "markdown", "html", "github", NULL};
    int markup =
        text_choose(arguments_value(arguments, "format") ?: "text", "format", NAMES, error);
    const char *path = arguments_value(arguments, "output") ?: "-";
    bool on_stdout = g_str_equal(path, "-");
    *style = (Style){MAX(markup, 0), on_stdout && terminal_has_colour(STDOUT_FILENO),
                     on_stdout ? terminal_width(STDOUT_FILENO) : 0};
    ViewOptions options;
    return markup >= 0 && read_view_options(arguments, &options, error) &&
           output_check_writable(path, error);
}

// The verdict must not be lost to a summary that cannot be written.
static void append_summary(const GString *summary)
{
    const char *path = g_getenv("GITHUB_STEP_SUMMARY");
    if (!path || !*path)
        return;
    FILE *file = fopen(path, "ae");
    bool written = file && fprintf(file, "%s\n", summary->str) >= 0;
    if (!file || fclose(file) != 0 || !written)
        terminal_say("warning: cannot append to the step summary %s: %s", path, g_strerror(errno));
}

static void hint_at_format(const char *path)
{
    static const char *const ENDINGS[][2] = {
        {".html", "html"}, {".json", "json"}, {".md", "markdown"}};
    for (size_t i = 0; i < G_N_ELEMENTS(ENDINGS); i++) {
        if (g_str_has_suffix(path, ENDINGS[i][0]))
            terminal_say("warning: %s gets plain text; add --format %s", path, ENDINGS[i][1]);
    }
}

bool output_write(const Arguments *arguments, const Style *style, const GString *report,
                  const GString *summary, const Diagnostics *diagnostics, GError **error)
{
    terminal_progress(NULL);
    if (style->markup == STYLE_TEXT)
        terminal_warn(diagnostics);
    if (style->markup == STYLE_GITHUB && summary)
        append_summary(summary);
    const char *path = arguments_value(arguments, "output") ?: "-";
    if (!arguments_has(arguments, "format"))
        hint_at_format(path);
    return file_write(path, report->str, report->len, error);
}

GString *output_json_take(json_t *document)
{
    GString *text = g_string_new(NULL);
    json_append(text, document);
    json_decref(document);
    return text;
}

bool output_plain_style(const Arguments *arguments, Style *style, GError **error)
{
    return output_style(arguments, style, error) &&
           (style->markup == STYLE_TEXT || style->markup == STYLE_JSON ||
            fail(error, TARE_ERROR_USAGE, "this command's formats are text and json"));
}

int output_plain(const Arguments *arguments, const Style *style, const GString *text,
                 const char *key, json_t *value, const Diagnostics *diagnostics, GError **error)
{
    g_autoptr(GString) document = NULL;
    if (style->markup == STYLE_JSON) {
        json_t *object = json_document(diagnostics);
        json_object_set(object, key, value);
        document = output_json_take(object);
    }
    return output_write(arguments, style, document ?: text, text, diagnostics, error) ? EXIT_DONE
                                                                                      : EXIT_UNABLE;
}

static GString *render_run(const Run *run, const View *view, const Style *style, bool detailed)
{
    if (style->markup == STYLE_JSON)
        return output_json_take(run_json(run, view));
    if (style->markup == STYLE_HTML)
        return html_run(run, view);
    if (style->markup != STYLE_GITHUB)
        return run_text(run, view, style, detailed);
    GString *log = run_text(run, view, &(Style){STYLE_TEXT}, detailed);
    github_append_run(run, log);
    return log;
}

int output_run(const Arguments *arguments, const Run *run, bool detailed, GError **error)
{
    Style style;
    ViewOptions options;
    if (!output_style(arguments, &style, error) || !read_view_options(arguments, &options, error))
        return EXIT_UNABLE;
    g_autoptr(View) view = view_of_record(&(Record){{(Run *)run}, 1}, options);
    g_autoptr(GString) report = render_run(run, view, &style, detailed);
    g_autoptr(GString) summary =
        style.markup == STYLE_GITHUB ? run_text(run, view, &style, false) : NULL;
    if (!output_write(arguments, &style, report, summary, run->diagnostics, error))
        return EXIT_UNABLE;
    for (size_t i = 0; i < run->benchmarks->len; i++) {
        if (((const Benchmark *)run->benchmarks->pdata[i])->status != STATUS_OK)
            return EXIT_BENCHMARK_FAILED;
    }
    return gate_run_is_over_limit(run) ? EXIT_REGRESSED : EXIT_DONE;
}

static GString *render_view(const View *view, const Style *style)
{
    if (style->markup == STYLE_JSON)
        return output_json_take(view_json(view));
    if (style->markup == STYLE_HTML)
        return html_view(view);
    if (style->markup == STYLE_MARKDOWN)
        return view_markdown(view, MARKDOWN_COMMENT_BYTES);
    if (style->markup == STYLE_TEXT)
        return view_text(view, style);
    GString *log = view_text(view, &(Style){STYLE_TEXT});
    github_append_view(view, ci_pull_request_line, log);
    return log;
}

static int output_view(const Arguments *arguments, const View *view, GError **error)
{
    Style style;
    if (!output_style(arguments, &style, error))
        return EXIT_UNABLE;
    g_autoptr(GString) report = render_view(view, &style);
    g_autoptr(GString) summary =
        style.markup == STYLE_GITHUB ? view_markdown(view, MARKDOWN_SUMMARY_BYTES) : NULL;
    if (!output_write(arguments, &style, report, summary, view->diagnostics, error))
        return EXIT_UNABLE;
    return view->verdict == VERDICT_FAILED      ? EXIT_BENCHMARK_FAILED
           : view->verdict == VERDICT_REGRESSED ? EXIT_REGRESSED
                                                : EXIT_DONE;
}

int output_comparison(const Arguments *arguments, const Comparison *comparison, GError **error)
{
    g_autoptr(View) view = view_of_comparison(comparison);
    return output_view(arguments, view, error);
}

int output_record(const Arguments *arguments, const Record *record, GError **error)
{
    sources_find_edits(record);
    bool is_page = g_strcmp0(arguments_value(arguments, "format"), "html") == 0;
    for (size_t i = 0; is_page && i < record->run_count; i++)
        sources_read(record->runs[i]);
    if (!record_base(record))
        return output_run(arguments, record_head(record), false, error);
    ViewOptions options;
    if (!read_view_options(arguments, &options, error))
        return EXIT_UNABLE;
    g_autoptr(View) view = view_of_record(record, options);
    return output_view(arguments, view, error);
}
