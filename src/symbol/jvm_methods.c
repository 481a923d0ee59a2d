#include "symbol/jvm_methods.h"

#include "symbol/scripts.h"

struct JvmMethods {
    GStringChunk *strings;
    Scripts *scripts;
    GHashTable *frames; // of SourceFrame, by description
};

JvmMethods *jvm_methods_new(const char *directory)
{
    GStringChunk *strings = g_string_chunk_new(1 << 12);
    JvmMethods methods = {strings, scripts_new(directory, strings),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return g_memdup2(&methods, sizeof methods);
}

void jvm_methods_free(JvmMethods *methods)
{
    if (!methods)
        return;
    g_hash_table_unref(methods->frames);
    scripts_free(methods->scripts);
    g_string_chunk_free(methods->strings);
    g_free(methods);
}

// Returns what follows the type. A hidden class has a dot where its name has a slash.
static const char *append_type(GString *name, const char *text)
{
    static const char LETTERS[] = "BCDFIJSZV";
    static const char *const PRIMITIVES[] = {"byte", "char",  "double",  "float", "int",
                                             "long", "short", "boolean", "void"};
    size_t dimensions = strspn(text, "[");
    text += dimensions;
    if (*text == 'L') {
        while (*++text && *text != ';')
            g_string_append_c(name, *text == '/' ? '.' : *text == '.' ? '/' : *text);
    } else if (*text && strchr(LETTERS, *text)) {
        g_string_append(name, PRIMITIVES[strchr(LETTERS, *text) - LETTERS]);
    }
    while (dimensions-- > 0)
        g_string_append(name, "[]");
    return *text ? text + 1 : text;
}

static char *name_of(const char *description)
{
    g_autoptr(GString) name = g_string_new(NULL);
    append_type(name, strchr(description, ')') ? strrchr(description, ')') + 1 : "");
    const char *rest = append_type(g_string_append_c(name, ' '), description);
    g_string_append_printf(name, ".%.*s(", (int)strcspn(rest, "("), rest);
    rest = strchr(rest, '(') ? strchr(rest, '(') + 1 : "";
    for (const char *first = rest; *rest && *rest != ')';)
        rest = append_type(g_string_append(name, rest == first ? "" : ", "), rest);
    return g_utf8_make_valid(g_string_append_c(name, ')')->str, -1);
}

const SourceFrame *jvm_methods_find(JvmMethods *methods, const char *description, uint32_t line)
{
    SourceFrame *frame = g_hash_table_lookup(methods->frames, description);
    if (!frame) {
        g_autofree char *name = name_of(description);
        frame = g_new0(SourceFrame, 1);
        frame->function = g_string_chunk_insert(methods->strings, name);
        scripts_place_java(methods->scripts, frame);
        g_hash_table_insert(methods->frames, g_strdup(description), frame);
    }
    // Kotlin and Scala number the lines of inlined code past the end of the file.
    bool has_line = line && frame->function_file && g_str_has_suffix(frame->function_file, ".java");
    frame->file = has_line ? frame->function_file : NULL;
    frame->line = has_line ? line : 0;
    return frame;
}
