#include "symbol/source_map.h"

#include "base/files.h"
#include "base/json.h"
#include "symbol/keyed_array.h"

#include <string.h>

enum { LARGEST_MAP = 64 << 20, NONE = -1 };
enum { COLUMN, SOURCE, SOURCE_LINE, SOURCE_COLUMN, NAME, FIELDS };

typedef struct {
    uint64_t position; // its generated line, then column, from 0
    int32_t source, line, name;
} Segment;

struct SourceMap {
    GPtrArray *sources, *names;
    GArray *segments;
};

void source_map_free(SourceMap *map)
{
    if (!map)
        return;
    g_ptr_array_unref(map->sources);
    g_ptr_array_unref(map->names);
    g_array_unref(map->segments);
    g_free(map);
}

// Base 64, five bits a digit from the lowest, with the sign in the first bit.
static bool read_number(const char **text, int64_t *number)
{
    static const char DIGITS[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/";
    enum { BITS = 5, MORE = 1 << BITS, MOST_BITS = 35 };
    int64_t value = 0;
    for (int shift = 0; shift < MOST_BITS && **text; shift += BITS) {
        const char *digit = strchr(DIGITS, *(*text)++);
        if (!digit)
            return false;
        value |= (int64_t)((digit - DIGITS) & (MORE - 1)) << shift;
        if (digit - DIGITS < MORE) {
            *number = value & 1 ? -(value >> 1) : value >> 1;
            return true;
        }
    }
    return false;
}

// Each field is a difference from the last segment's; only the column starts afresh on each line.
static bool read_mappings(SourceMap *map, const char *text)
{
    int64_t fields[FIELDS] = {0};
    for (uint64_t line = 0; *text;) {
        if (*text == ';' || *text == ',') {
            line += *text == ';';
            fields[COLUMN] = *text++ == ';' ? 0 : fields[COLUMN];
            continue;
        }
        int count = 0;
        for (int64_t change = 0; *text && *text != ';' && *text != ','; count++) {
            if (count == FIELDS || !read_number(&text, &change) || (fields[count] += change) < 0 ||
                fields[count] >= INT32_MAX)
                return false;
        }
        bool has_source = count > SOURCE_COLUMN && fields[SOURCE] < map->sources->len;
        bool has_name = count > NAME && fields[NAME] < map->names->len;
        Segment segment = {line << 32 | fields[COLUMN], has_source ? (int32_t)fields[SOURCE] : NONE,
                           (int32_t)fields[SOURCE_LINE], has_name ? (int32_t)fields[NAME] : NONE};
        g_array_append_val(map->segments, segment);
    }
    keyed_array_sort(map->segments);
    return true;
}

static char *find_in_package(const char *name, const char *directory)
{
    g_autofree char *folder = g_strdup(directory);
    for (char *slash = folder + strlen(folder); slash; slash = strrchr(folder, '/')) {
        *slash = '\0';
        g_autofree char *path = g_strconcat(folder, "/", name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

// Webpack writes "webpack://PACKAGE/./src/a.ts", relative to the package and not to the map.
static char *source_path(const char *root, const char *source, const char *directory)
{
    if (!source)
        return NULL;
    g_autofree char *whole = *root && !strstr(source, "://") && *source != '/'
                                 ? g_build_path("/", root, source, NULL)
                                 : g_strdup(source);
    if (!strstr(whole, "://"))
        return g_canonicalize_filename(whole, directory);
    const char *in_package = g_str_has_prefix(whole, "webpack://") ? strstr(whole, "/./") : NULL;
    if (in_package)
        return find_in_package(in_package + strlen("/./"), directory);
    return g_filename_from_uri(whole, NULL, NULL);
}

SourceMap *source_map_parse(const char *text, size_t size, const char *directory)
{
    g_autoptr(json_t) document = json_parse(text, size, NULL);
    const char *mappings = json_text_member(document, "mappings");
    if (!mappings)
        return NULL;
    g_autoptr(SourceMap) map = g_new(SourceMap, 1);
    *map =
        (SourceMap){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free),
                    g_array_new(false, false, sizeof(Segment))};
    const json_t *sources = json_object_get(document, "sources");
    const json_t *names = json_object_get(document, "names");
    for (size_t i = 0; i < json_array_size(sources); i++)
        g_ptr_array_add(map->sources,
                        source_path(json_text_member(document, "sourceRoot") ?: "",
                                    json_string_value(json_array_get(sources, i)), directory));
    for (size_t i = 0; i < json_array_size(names); i++)
        g_ptr_array_add(map->names, g_strdup(json_string_value(json_array_get(names, i))));
    return read_mappings(map, mappings) ? g_steal_pointer(&map) : NULL;
}

SourceMap *source_map_open(const char *script_path, const char *script)
{
    static const char MARK[] = "//# sourceMappingURL=", ENCODING[] = ";base64,";
    const char *comment = g_strrstr(script, MARK);
    if (!comment)
        return NULL;
    comment += strlen(MARK);
    g_autofree char *address = g_strndup(comment, strcspn(comment, " \t\r\n"));
    g_autofree char *beside = g_path_get_dirname(script_path);
    const char *encoded = g_str_has_prefix(address, "data:") ? strstr(address, ENCODING) : NULL;
    if (encoded) {
        gsize size = 0;
        g_autofree guchar *text = g_base64_decode(encoded + strlen(ENCODING), &size);
        return size ? source_map_parse((char *)text, size, beside) : NULL;
    }
    g_autofree char *name = g_uri_unescape_string(address, NULL);
    g_autofree char *path = g_canonicalize_filename(name ?: address, beside);
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_text(path, LARGEST_MAP, NULL) : NULL;
    return text ? source_map_parse(text, strlen(text), directory) : NULL;
}

// Whether the line that starts with that piece holds much more than one line of one source.
static bool is_minified(const SourceMap *map, size_t first)
{
    enum { MOST_PIECES = 100 };
    const Segment *segments = (const Segment *)map->segments->data;
    for (size_t i = first;
         i < map->segments->len && segments[i].position >> 32 == segments[first].position >> 32;
         i++) {
        if (i - first == MOST_PIECES ||
            (segments[i].source != NONE && segments[i].source != segments[first].source))
            return true;
    }
    return false;
}

bool source_map_find(const SourceMap *map, uint32_t line, uint32_t column, Origin *origin)
{
    uint64_t position = (uint64_t)(line - 1) << 32 | (MAX(column, 1) - 1);
    size_t count = keyed_array_count_up_to(map->segments, position);
    const Segment *segments = (const Segment *)map->segments->data;
    // Before the first piece of a line is only its indentation.
    size_t at = count && segments[count - 1].position >> 32 == line - 1 ? count - 1 : count;
    if (at == map->segments->len || segments[at].position >> 32 != line - 1 ||
        segments[at].source == NONE || (column == 0 && is_minified(map, at)))
        return false;
    const Segment *segment = &segments[at];
    *origin = (Origin){map->sources->pdata[segment->source], segment->line + 1,
                       segment->name == NONE ? NULL : map->names->pdata[segment->name],
                       (uint32_t)segment->position + 1};
    return origin->file != NULL;
}
