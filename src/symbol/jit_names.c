#include "symbol/jit_names.h"

#include "symbol/demangle.h"

#include <string.h>

static const char *const V8_KINDS[] = {
    "JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"};
// Interpreted, baseline, and the two optimising compilers; a quote marks specialised code.
#define V8_TIER_MARKS "~^+*'"

// Cuts ":123" off the end.
static bool take_number(char *text, uint32_t *number)
{
    char *colon = strrchr(text, ':');
    guint64 value = 0;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, G_MAXUINT32, &value, NULL))
        return false;
    *colon = '\0';
    *number = value;
    return true;
}

// Both the name ("get size") and the path may hold spaces.
static char *find_v8_location(char *text)
{
    char *space = strstr(text, " file://") ?: strstr(text, " /");
    return space ? space : strrchr(text, ' ');
}

static JitName describe_v8(char *text, Scripts *scripts, GStringChunk *strings)
{
    SourceFrame frame = {0};
    uint32_t column = 0;
    text += strspn(text, V8_TIER_MARKS);
    char *space = find_v8_location(text);
    if (space && take_number(space, &column)) {
        if (!take_number(space, &frame.function_line)) {
            frame.function_line = column;
            column = 0;
        }
        *space = '\0';
        g_autofree char *path = g_filename_from_uri(space + 1, NULL, NULL);
        if (space[1])
            frame.function_file = g_string_chunk_insert_const(strings, path ? path : space + 1);
    }
    frame.function = g_string_chunk_insert_const(strings, *text ? text : "(anonymous)");
    const char *script = frame.function_file;
    bool has_true_lines = scripts_place_javascript(scripts, &frame, column);
    return (JitName){frame, has_true_lines ? script : NULL};
}

static SourceFrame describe_python(char *text, Scripts *scripts, GStringChunk *strings)
{
    SourceFrame frame = {0};
    char *colon = strchr(text + strlen(PYTHON_FUNCTION_PREFIX), ':');
    if (colon) {
        *colon = '\0';
        frame.function_file = g_string_chunk_insert_const(strings, colon + 1);
    }
    frame.function = g_string_chunk_insert_const(strings, text);
    scripts_place_python(scripts, &frame);
    return frame;
}

// What follows the kind in a name of V8's, or NULL.
static const char *after_v8_kind(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(V8_KINDS); i++) {
        if (g_str_has_prefix(name, V8_KINDS[i]))
            return name + strlen(V8_KINDS[i]);
    }
    return NULL;
}

bool jit_name_is_optimised_v8(const char *name)
{
    const char *tier = after_v8_kind(name);
    return tier && (*tier == '*' || *tier == '+');
}

JitName jit_name_describe(const char *name, Scripts *scripts, GStringChunk *strings)
{
    g_autofree char *text = g_strdup(after_v8_kind(name) ?: name);
    if (after_v8_kind(name))
        return describe_v8(text, scripts, strings);
    if (g_str_has_prefix(text, PYTHON_FUNCTION_PREFIX))
        return (JitName){describe_python(text, scripts, strings)};
    g_autofree char *plain = demangle(*name ? name : "(anonymous)");
    SourceFrame frame = {.function = g_string_chunk_insert_const(strings, plain)};
    if (g_str_has_suffix(plain, ")"))
        scripts_place_java(scripts, &frame);
    return (JitName){frame};
}
