#include "report/explanation.h"

#include "report/causes.h"

static json_t *line_json(uint32_t line)
{
    return line ? json_integer(line) : json_null();
}

static void set_calls(json_t *object, const int64_t calls[SIDES])
{
    static const char *const KEYS[SIDES] = {"base_calls", "head_calls"};
    for (int side = 0; side < SIDES; side++)
        json_object_set_new(object, KEYS[side],
                            calls[side] == CALLS_UNKNOWN ? json_null() : json_integer(calls[side]));
}

static json_t *part_json(const Part *part)
{
    static const char *const KINDS[] = {[PART_CALLS] = "calls",
                                        [PART_WORK] = "work",
                                        [PART_INLINING] = "inlining",
                                        [PART_LIBRARY] = "library",
                                        [PART_OFFSET] = "offset"};
    json_t *object = json_pack("{s:o, s:s, s:I, s:o, s:o}", "name", json_text(part->name), "kind",
                               KINDS[part->kind], "delta", (json_int_t)part->amount, "file",
                               json_text(part->file), "line", line_json(part->line));
    set_calls(object, part->calls);
    return object;
}

static json_t *changed_lines_json(const ChangedLines *lines)
{
    return json_pack("{s:o, s:o, s:I, s:I}", "function", json_text(lines->function), "file",
                     json_text(lines->file), "line", (json_int_t)lines->first, "count",
                     (json_int_t)lines->count);
}

static void append_to(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

static json_t *function_json(const FunctionChange *function)
{
    json_t *object =
        json_pack("{s:o, s:o, s:o, s:I, s:I, s:I, s:I, s:o, s:o}", "name",
                  json_text(function->name), "file", json_text(function->file), "line",
                  line_json(function->line), "base", (json_int_t)function->base, "head",
                  (json_int_t)function->head, "delta", (json_int_t)function->delta, "blame",
                  (json_int_t)function->blame, "module", json_text(function->module), "path",
                  json_texts(function->path, g_strv_length(function->path)));
    set_calls(object, function->calls);
    if (function->calls[SIDE_HEAD] != CALLS_UNKNOWN)
        json_object_set_new(object, "delta_from_calls", json_integer(function->from_calls));
    if (function->figures)
        causes_add_to_function(function->figures, object);
    const char *const texts[][2] = {{"renamed_from", function->renamed_from},
                                    {"charged_to", function->charged_to}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i][1])
            json_object_set_new(object, texts[i][0], json_text(texts[i][1]));
    }
    for (size_t i = 0; i < function->parts->len; i++)
        append_to(object, "parts", part_json(&g_array_index(function->parts, Part, i)));
    for (size_t i = 0; function->has_edited_path && i < function->changed_lines->len; i++)
        append_to(object, "changed_lines",
                  changed_lines_json(&g_array_index(function->changed_lines, ChangedLines, i)));
    return object;
}

json_t *explanation_json(const GPtrArray *functions)
{
    json_t *list = json_array();
    for (size_t i = 0; i < functions->len; i++)
        json_array_append_new(list, function_json(functions->pdata[i]));
    return list;
}
