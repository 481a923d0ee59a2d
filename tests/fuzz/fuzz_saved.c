#include "report/comparison_text.h"
#include "report/github.h"
#include "report/html.h"
#include "report/results_json.h"
#include "report/run_text.h"
#include "store/saved.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Whatever opens must also be fit to report on and to save again.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Record) record = saved_parse(data, size, NULL);
    if (!record)
        return 0;
    Style style = {STYLE_TEXT};
    g_autoptr(Comparison) comparison =
        comparison_new(record_base(record) ?: record_head(record), record_head(record), NULL);
    g_autoptr(GString) text = comparison_text(comparison, &style);
    g_autoptr(GString) markdown = comparison_markdown(comparison, MARKDOWN_COMMENT_BYTES);
    g_autoptr(GString) run = run_text(record_head(record), &style, true);
    github_append_comparison(comparison, text);
    g_autoptr(GString) page = html_comparison(comparison);
    g_autoptr(GString) run_page = html_run(record_head(record));
    json_decref(comparison_json(comparison));
    json_decref(run_json(record_head(record)));

    g_autoptr(GString) saved = saved_write(record);
    g_autoptr(Record) again = saved_parse(saved->str, saved->len, NULL);
    g_assert(again && record_head(again)->benchmarks->len == record_head(record)->benchmarks->len);
    return 0;
}
