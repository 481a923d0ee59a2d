// The output of `go test -json`: an event a line. Results are only text in "output" events, and one
// line of that text may be split among several.
#include "format/results/readers.h"

bool go_events_recognise(const char *text)
{
    // What the go command prints to standard error, such as downloads, may come first.
    const char *event = text[0] == '{' ? text : strstr(text, "\n{");
    if (!event)
        return false;
    event += *event == '\n';
    g_autofree char *line = g_strndup(event, strcspn(event, "\n"));
    return results_has_key(line, "Action");
}

static void text_free(void *text)
{
    g_string_free(text, true);
}

char *go_events_output(char *text)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(text_free);
    g_autoptr(GHashTable) by_package = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (text) {
        const char *line = strsep(&text, "\n");
        g_autoptr(json_t) event = json_parse(line, strlen(line), NULL);
        const char *piece = json_text_member(event, "Output");
        if (!piece)
            continue;
        const char *package = json_text_member(event, "Package") ?: "";
        GString *output = g_hash_table_lookup(by_package, package);
        if (!output) {
            output = g_string_new("\n");
            g_ptr_array_add(outputs, output);
            g_hash_table_insert(by_package, g_strdup(package), output);
        }
        g_string_append(output, piece);
    }
    GString *whole = g_string_new(NULL);
    for (size_t i = 0; i < outputs->len; i++)
        g_string_append(whole, ((GString *)outputs->pdata[i])->str);
    return g_string_free(whole, false);
}
