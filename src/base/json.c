#include "base/json.h"

#include "base/error.h"

#include <math.h>

json_t *json_parse(const char *text, size_t length, GError **error)
{
    json_error_t problem;
    json_t *value = json_loadb(text, length, 0, &problem);
    if (!value)
        fail(error, TARE_ERROR_BAD_DATA, "line %d, column %d: invalid JSON: %s", problem.line,
             problem.column, problem.text);
    return value;
}

static int append_piece(const char *piece, size_t size, void *out)
{
    g_string_append_len(out, piece, size);
    return 0;
}

void json_append(GString *out, const json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_dump_callback(value, append_piece, text,
                       JSON_INDENT(2) | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY);
    // This can occur only inside a string, and a CI log would read it as a command.
    for (const char *at = text->str, *marker; *at; at = marker + 3) {
        if (!(marker = strstr(at, "##["))) {
            g_string_append(out, at);
            break;
        }
        g_string_append_len(out, at, marker - at);
        g_string_append(out, "##\\u005b");
    }
    g_string_append_c(out, '\n');
}

void json_append_exact(GString *out, const json_t *value)
{
    json_dump_callback(value, append_piece, out, JSON_COMPACT | JSON_ENCODE_ANY);
}

json_t *json_texts(char *const *texts, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_text(texts[i]));
    return list;
}

static gboolean add_text(void *key, void *text, void *object)
{
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    json_object_set_new(object, valid, json_text(text));
    return false;
}

json_t *json_text_map(GTree *texts)
{
    json_t *object = json_object();
    g_tree_foreach(texts, add_text, object);
    return object;
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string_nocheck(valid);
}

json_t *json_amount(double value)
{
    if (!isfinite(value))
        return json_null();
    if (value == floor(value) && fabs(value) < 9e18)
        return json_integer((json_int_t)value);
    return json_real(value);
}

const char *json_text_member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

double json_amount_member(const json_t *object, const char *key, double fallback)
{
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : fallback;
}

json_t *json_document(const Diagnostics *diagnostics)
{
    json_t *list = json_array();
    for (size_t i = 0; i < diagnostics_count(diagnostics); i++) {
        const Diagnostic *diagnostic = diagnostics_get(diagnostics, i);
        g_autofree char *message = diagnostic_describe(diagnostic);
        json_array_append_new(
            list, json_pack("{s:o, s:o, s:I}", "code", json_text(diagnostic->code), "message",
                            json_text(message), "count", (json_int_t)diagnostic->count));
    }
    return json_pack("{s:i, s:o}", "schema", 1, "diagnostics", list);
}
