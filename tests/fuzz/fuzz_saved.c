#include "report/comparison_text.h"
#include "report/github.h"
#include "report/html.h"
#include "report/results_json.h"
#include "report/run_text.h"
#include "store/saved.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static unsigned same_line(G_GNUC_UNUSED const char *file, unsigned line)
{
    return line;
}

// Whatever opens must also be fit to report on and to save again.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Record) record = saved_parse(data, size, NULL);
    if (!record)
        return 0;
    Style style = {STYLE_TEXT};
    g_autoptr(View) view = view_of_record(record, (ViewOptions){0});
    const Run *head = record_head(record);
    if (record_base(record)) {
        g_autoptr(GString) text = view_text(view, &style);
        g_autoptr(GString) markdown = view_markdown(view, MARKDOWN_COMMENT_BYTES);
        g_autoptr(GString) page = html_view(view);
        github_append_view(view, same_line, text);
        json_decref(view_json(view));
    } else {
        g_autoptr(GString) text = run_text(head, view, &style, true);
        g_autoptr(GString) page = html_run(head, view);
        json_decref(run_json(head, view));
    }

    g_autoptr(GString) saved = saved_write(record);
    g_autoptr(Record) again = saved_parse(saved->str, saved->len, NULL);
    g_assert(again && record_head(again)->benchmarks->len == record_head(record)->benchmarks->len);
    return 0;
}
