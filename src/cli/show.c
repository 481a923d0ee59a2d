#include "base/error.h"
#include "cli/output.h"
#include "cli/profile_choice.h"
#include "model/profile_edit.h"
#include "report/html.h"
#include "report/profile_view.h"
#include "workspace/sources.h"

enum { DEFAULT_TABLE_ROWS = 30 };

static bool asks_for_profile(const Arguments *arguments)
{
    static const char *const views[] = {"functions", "cumulative", "lines",
                                        "callers",   "callees",    "limit"};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
        if (arguments_has(arguments, views[i]))
            return true;
    return profile_choice_made(arguments);
}

static bool read_query(const Arguments *arguments, const Style *style, ProfileQuery *query,
                       GError **error)
{
    const char *limit = arguments_value(arguments, "limit");
    guint64 rows = style->markup == STYLE_JSON ? 0 : DEFAULT_TABLE_ROWS;
    if (limit && !g_ascii_string_to_unsigned(limit, 10, 0, G_MAXUINT32, &rows, NULL))
        return fail(error, TARE_ERROR_USAGE, "--limit takes a number of rows, not '%s'", limit);
    *query = (ProfileQuery){
        .by_total = arguments_has(arguments, "cumulative"),
        .lines = arguments_has(arguments, "lines"),
        .callers = arguments_value(arguments, "callers"),
        .callees = arguments_value(arguments, "callees"),
        .limit = rows,
    };
    return true;
}

static bool report_profile(const Arguments *arguments, const Style *style, const Profile *profile,
                           const ProfileQuery *query, const Source *source, GError **error)
{
    const Diagnostics *diagnostics = source->diagnostics;
    if (style->markup == STYLE_HTML) {
        g_autoptr(GString) page = html_profile(profile, query->title, source->run, diagnostics);
        return output_write(arguments, style, page, NULL, diagnostics, error);
    }

    g_autoptr(GString) report = g_string_new(NULL);
    g_autoptr(ProfileView) view = profile_view_new(profile, query, error);
    if (!view)
        return false;
    if (style->markup == STYLE_JSON)
        profile_view_append_json(view, diagnostics, report);
    else
        profile_view_append_tables(view, style, diagnostics, report);
    return output_write(arguments, style, report, report, diagnostics, error);
}

static int show(const Arguments *arguments, GError **error)
{
    Style style = {0};
    ProfileQuery query = {0};
    if (!output_style(arguments, &style, error) || !read_query(arguments, &style, &query, error))
        return EXIT_UNABLE;
    const char *word = arguments_operands(arguments)[0];
    g_autoptr(Source) source = source_load(arguments, word, error);
    if (!source)
        return EXIT_UNABLE;
    if (!source->profile && !asks_for_profile(arguments))
        return source_show_results(arguments, source, error);

    if (source->run && style.markup == STYLE_HTML)
        sources_read(source->run);
    const char *benchmark = NULL;
    g_autoptr(Profile) profile = profile_choice_take(arguments, source, &benchmark, error);
    if (!profile)
        return EXIT_UNABLE;
    query.title = benchmark ?: g_str_equal(word, "-") ? "standard input" : word;
    if (profile_is_estimated(profile))
        profile_warn_estimated(source->diagnostics);
    bool reported = report_profile(arguments, &style, profile, &query, source, error);
    return reported ? EXIT_DONE : EXIT_UNABLE;
}

static const Flag FLAGS[] = {
    {"functions", NULL, "list functions by self cost (the default for a profile file)"},
    {"cumulative", NULL, "sort by total cost, which includes what a function calls"},
    {"lines", NULL, "list source lines"},
    {"callers", "PATTERN", "list what calls the functions that match"},
    {"callees", "PATTERN", "list what they call"},
    {"limit", "N", "rows in each list; 0 for all (default: 30, and all in JSON)"},
    PROFILE_CHOICE_FLAGS,
    OUTPUT_FLAG_RANK,
    OUTPUT_FLAG_ALL,
    {0},
};

const Subcommand SUBCOMMAND_SHOW = {
    .name = "show",
    .summary = "show a run, a profile file or another tool's results",
    .examples = "tare show                                the latest stored run\n"
                "tare show --benchmark parse              where that benchmark's cost went\n"
                "tare show cpu.pprof --cumulative         functions by total cost\n"
                "tare show perf.data --callers malloc     who calls it, at what cost\n"
                "tare show callgrind.out.12 --lines       the costliest source lines\n"
                "tare show out.folded --focus '^parse'    only stacks through those functions\n",
    .usage = "[RUN|FILE]",
    .details =
        "RUN is a stored run's number or a revision. FILE is recognised by content, gzipped or "
        "not:\npprof, Callgrind, folded stacks, perf.data, perf script text, V8 cpuprofile, a "
        "saved run, or\nresults of Google Benchmark, hyperfine, go test or pytest-benchmark.\n\n"
        "A PATTERN is a function's whole name, or else a regular expression.\n",
    .groups = FLAGS_OUTPUT | FLAGS_STORE | FLAGS_SELECT | FLAGS_PROFILE,
    .flags = FLAGS,
    .max_operands = 1,
    .run = show,
};
