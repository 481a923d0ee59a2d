#include "report/notes.h"

#include "base/text.h"
#include "report/phrases.h"
#include "report/view.h"

#include <string.h>

enum { MOST_NOTES = 10, MOST_DIAGNOSTICS = 20, LONGEST_LINE_CHARACTERS = 1000 };

struct Notes {
    GPtrArray *texts;
    GHashTable *benchmarks; // a text to the GPtrArray of names that it concerns
};

Notes *notes_new(void)
{
    Notes *notes = g_new(Notes, 1);
    notes->texts = g_ptr_array_new_with_free_func(g_free);
    notes->benchmarks =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    return notes;
}

void notes_free(Notes *notes)
{
    if (!notes)
        return;
    g_hash_table_unref(notes->benchmarks);
    g_ptr_array_unref(notes->texts);
    g_free(notes);
}

void notes_add(Notes *notes, const char *benchmark, const char *text)
{
    GPtrArray *names = g_hash_table_lookup(notes->benchmarks, text);
    if (!names) {
        char *kept = g_strdup(text);
        g_ptr_array_add(notes->texts, kept);
        g_hash_table_insert(notes->benchmarks, kept, names = g_ptr_array_new());
    }
    g_ptr_array_add(names, (void *)benchmark);
}

Notes *notes_of_sections(const GPtrArray *sections)
{
    Notes *notes = notes_new();
    for (int is_method = 0; is_method <= 1; is_method++) {
        for (size_t i = 0; i < sections->len; i++) {
            const Section *section = sections->pdata[i];
            if (is_method && (section->failure || section->explained_by ||
                              section->change->verdict == VERDICT_UNCHANGED))
                continue;
            for (size_t j = 0; j < section->notes->len; j++) {
                if (phrase_is_method(section->notes->pdata[j]) == is_method)
                    notes_add(notes, section->change->name, section->notes->pdata[j]);
            }
        }
    }
    return notes;
}

void notes_append_lines(const Style *style, const char *indent, const GPtrArray *texts,
                        GString *out)
{
    for (size_t i = 0; i < texts->len; i++)
        notes_append_line(style, TONE_PLAIN, indent, texts->pdata[i], out);
}

void notes_append_line(const Style *style, Tone tone, const char *indent, const char *text,
                       GString *out)
{
    g_autofree char *line = text_shorten(text, LONGEST_LINE_CHARACTERS);
    // The empty element keeps a sentence that starts like a list or a heading from becoming one.
    bool starts_block = !g_ascii_isalpha(*line);
    g_string_append(out, !style_is_markdown(style) ? indent
                         : starts_block            ? "- <span></span>"
                                                   : "- ");
    style_append(style, tone, line, out);
    g_string_append_c(out, '\n');
}

static void append_remainder(const Style *style, size_t total, size_t shown, GString *out)
{
    if (total <= shown)
        return;
    g_autofree char *line = g_strdup_printf("And %zu more; --format json has all.", total - shown);
    notes_append_line(style, TONE_FAINT, "", line, out);
}

void notes_append(const Notes *notes, const Style *style, GString *out)
{
    for (size_t i = 0; i < MIN(notes->texts->len, MOST_NOTES); i++) {
        g_autofree char *names =
            phrase_names(g_hash_table_lookup(notes->benchmarks, notes->texts->pdata[i]));
        g_autofree char *line = g_strconcat(names, ": ", notes->texts->pdata[i], NULL);
        g_string_append(out, i ? "" : "\n");
        notes_append_line(style, TONE_FAINT, "", line, out);
    }
    append_remainder(style, notes->texts->len, MOST_NOTES, out);
}

void notes_append_failures(const Notes *notes, const Style *style, GString *out)
{
    for (size_t i = 0; i < notes->texts->len; i++) {
        const char *text = notes->texts->pdata[i];
        g_autofree char *names = phrase_names(g_hash_table_lookup(notes->benchmarks, text));
        g_string_append_c(out, '\n');
        style_append(style, TONE_STRONG, names, out);
        g_string_append_c(out, ' ');
        style_append(style, TONE_BAD, "failed", out);
        // An indented block is code in Markdown, and nothing within can close it.
        g_string_append(out, style_is_markdown(style) ? "\n\n" : "\n");
        text_append_lines(out, style_is_markdown(style) ? "    " : "  ", text);
    }
}

void notes_append_diagnostics(const Diagnostics *diagnostics, const Style *style, GString *out)
{
    for (size_t i = 0; i < MIN(diagnostics_count(diagnostics), MOST_DIAGNOSTICS); i++) {
        g_autofree char *message = diagnostic_describe_counted(diagnostics_get(diagnostics, i));
        g_autofree char *line = g_strconcat("Warning: ", message, NULL);
        g_string_append(out, i ? "" : "\n");
        notes_append_line(style, TONE_PLAIN, "", line, out);
    }
    append_remainder(style, diagnostics_count(diagnostics), MOST_DIAGNOSTICS, out);
}
