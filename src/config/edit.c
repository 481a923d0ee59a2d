#include "config/edit.h"

#include "base/error.h"
#include "base/text.h"
#include "config/config.h"
#include "config/yaml.h"

#include <math.h>

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
static const double SAME_THRESHOLD = 1e-9;

// The file as UTF-8 with its own line ends. Edits go from its end to its start, so that the
// positions of the nodes before them stay true.
typedef struct {
    GString *text;
    GArray *line_starts; // of size_t
    const char *line_end;
} Page;

static size_t next_line(const Page *page, size_t offset)
{
    const char *at = page->text->str + offset;
    at += strcspn(at, "\r\n");
    at += at[0] == '\r' && at[1] == '\n' ? 2 : at[0] != '\0';
    return (size_t)(at - page->text->str);
}

static void index_lines(Page *page)
{
    const char *text = page->text->str;
    size_t offset = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (; text[offset]; offset = next_line(page, offset))
        g_array_append_val(page->line_starts, offset);
    const char *first_end = text + strcspn(text, "\r\n");
    page->line_end = first_end[0] != '\r' ? "\n" : first_end[1] == '\n' ? "\r\n" : "\r";
}

static size_t offset_of(const Page *page, const Node *node)
{
    if (node->line > page->line_starts->len)
        return page->text->len;
    size_t offset = g_array_index(page->line_starts, size_t, node->line - 1);
    for (size_t column = 1; column < node->column && offset < page->text->len; column++)
        offset += g_utf8_skip[(guchar)page->text->str[offset]];
    return MIN(offset, page->text->len);
}

G_GNUC_PRINTF(4, 5)
static void splice(Page *page, size_t offset, size_t length, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *piece = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_erase(page->text, (gssize)offset, (gssize)length);
    g_string_insert(page->text, (gssize)offset, piece);
}

// What comes from an alias or a merge was written earlier in the file.
static bool is_before(const Node *node, const Node *other)
{
    return node->line < other->line || (node->line == other->line && node->column < other->column);
}

// The key as it is written in the mapping itself, or NULL.
static const Node *own_key(const Node *mapping, const char *name)
{
    for (size_t i = 0; i < mapping->keys->len; i++) {
        const Node *key = mapping->keys->pdata[i];
        if (g_str_equal(key->text, name) && !is_before(key, mapping))
            return key;
    }
    return NULL;
}

static const Node *last_own_key(const Node *mapping)
{
    const Node *last = NULL;
    for (size_t i = 0; i < mapping->keys->len; i++) {
        const Node *key = mapping->keys->pdata[i];
        if (!is_before(key, mapping) && (!last || is_before(last, key)))
            last = key;
    }
    return last;
}

// Past any anchor and tag.
static size_t content_offset(const Page *page, const Node *node)
{
    const char *at = page->text->str + offset_of(page, node);
    while (*at == '&' || *at == '!') {
        at += strcspn(at, " \t\r\n");
        at += strspn(at, " \t\r\n");
    }
    return (size_t)(at - page->text->str);
}

// The offset of the scalar or alias that follows `key`, and its length.
static size_t find_value(const Page *page, const Node *key, size_t *length)
{
    const char *at = page->text->str + offset_of(page, key);
    at += strcspn(at, ":");
    at += strspn(at, ": \t\r\n");
    *length = strcspn(at, ",}#\r\n");
    while (*length > 0 && g_ascii_isspace(at[*length - 1]))
        (*length)--;
    return (size_t)(at - page->text->str);
}

// The end of the last line that is indented as far as `key`, from the key's own line on.
static size_t block_end(const Page *page, const Node *key)
{
    const char *text = page->text->str;
    size_t last = offset_of(page, key);
    for (size_t line = next_line(page, last); text[line]; line = next_line(page, line)) {
        size_t indent = strspn(text + line, " ");
        char first = text[line + strspn(text + line, " \t")];
        if (strchr("\r\n", first) || (first == '#' && indent + 1 < key->column))
            continue;
        if (indent + 1 < key->column)
            break;
        last = line;
    }
    return last + strcspn(text + last, "\r\n");
}

static void add_member(Page *page, const Node *mapping, const char *member)
{
    size_t start = content_offset(page, mapping);
    const Node *last = last_own_key(mapping);
    if (page->text->str[start] != '{' && last)
        splice(page, block_end(page, last), 0, "%s%*s%s", page->line_end, (int)last->column - 1, "",
               member);
    else if (last)
        splice(page, offset_of(page, last), 0, "%s, ", member);
    else if (page->text->str[start] == '{')
        splice(page, start + 1, 0, "%s%s", member, mapping->keys->len ? ", " : "");
}

static void append_flow_members(GString *out, const Node *mapping, const char *left_out)
{
    for (size_t i = 0; mapping && i < mapping->keys->len; i++) {
        const Node *key = mapping->keys->pdata[i];
        const Node *value = mapping->items->pdata[i];
        if (g_strcmp0(key->text, left_out) == 0)
            continue;
        g_autoptr(GString) name = g_string_new(key->text);
        g_string_replace(name, "'", "''", 0);
        const char *quote = left_out ? "" : "'";
        g_string_append_printf(out, "%s%s%s%s: %s", g_str_has_suffix(out->str, "{") ? "" : ", ",
                               quote, name->str, quote, value->text);
        if (value->kind == NODE_MAPPING) {
            g_string_append_c(out, '{');
            append_flow_members(out, value, NULL);
            g_string_append_c(out, '}');
        }
    }
}

static void set_threshold(Page *page, const Node *entry, double fraction)
{
    g_autofree char *member = g_strdup_printf("time: %g%%", fraction * 100);
    const Node *thresholds = node_get(entry, "thresholds");
    const Node *key = own_key(entry, "thresholds");
    size_t length = 0;
    if (!key) {
        // A key of its own hides a merged one, so that one's members are repeated.
        g_autoptr(GString) line = g_string_new("thresholds: {");
        g_string_append(line, member);
        append_flow_members(line, thresholds, "time");
        add_member(page, entry, g_string_append_c(line, '}')->str);
    } else if (is_before(thresholds, key)) {
        size_t alias = find_value(page, key, &length);
        splice(page, alias, length, "{<<: %.*s, %s}", (int)length, page->text->str + alias, member);
    } else if (own_key(thresholds, "time")) {
        size_t value = find_value(page, own_key(thresholds, "time"), &length);
        splice(page, value, length, "%g%%", fraction * 100);
    } else {
        add_member(page, thresholds, member);
    }
}

static size_t count_combinations(const Node *entry)
{
    const Node *matrix = node_get(entry, "matrix");
    size_t count = 1;
    for (size_t i = 0; matrix && i < matrix->items->len; i++)
        count *= ((const Node *)matrix->items->pdata[i])->items->len;
    return count;
}

static double time_threshold(const Config *config, size_t index)
{
    return spec_threshold(config->specs->pdata[index], "time", MODE_TIME);
}

// Fills `expected` with the threshold that each of the specs should then have.
static void edit_entries(Page *page, const Node *entries, const Config *config,
                         GHashTable *thresholds, double *expected)
{
    size_t end = config->specs->len;
    for (size_t i = entries->items->len; i-- > 0;) {
        const Node *entry = entries->items->pdata[i];
        size_t start = end - count_combinations(entry);
        double largest = NAN;
        for (size_t j = start; j < end; j++) {
            const Spec *spec = config->specs->pdata[j];
            const double *threshold = g_hash_table_lookup(thresholds, spec->name);
            largest = threshold ? fmax(largest, *threshold) : largest;
        }
        for (size_t j = start; j < end; j++)
            expected[j] = isnan(largest) ? time_threshold(config, j) : largest;
        if (!isnan(largest))
            set_threshold(page, entry, largest);
        end = start;
    }
}

static bool has_expected_meaning(const Page *page, const Config *before, const double *expected)
{
    g_autofree char *text = text_decode(page->text->str, page->text->len, NULL);
    g_autoptr(Config) after = config_parse(text, "", NULL);
    if (!after || after->specs->len != before->specs->len)
        return false;
    for (size_t i = 0; i < after->specs->len; i++) {
        const Spec *old_spec = before->specs->pdata[i];
        const Spec *new_spec = after->specs->pdata[i];
        if (!g_str_equal(old_spec->name, new_spec->name) ||
            fabs(time_threshold(after, i) - expected[i]) > SAME_THRESHOLD)
            return false;
    }
    return true;
}

// NULL for UTF-8.
static const char *wide_encoding(const guchar *data, size_t size)
{
    if (size >= 2 && data[0] == 0xff && data[1] == 0xfe)
        return "UTF-16LE";
    return size >= 2 && data[0] == 0xfe && data[1] == 0xff ? "UTF-16BE" : NULL;
}

static GString *recode(const char *data, size_t size, const char *from, const char *to,
                       GError **error)
{
    if (!from || !to)
        return g_string_new_len(data, (gssize)size);
    g_autofree char *recoded = g_convert(data, (gssize)size, to, from, NULL, &size, error);
    return recoded ? g_string_new_len(recoded, (gssize)size) : NULL;
}

GBytes *config_set_time_thresholds(GBytes *contents, const char *file, GHashTable *thresholds,
                                   GError **error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(contents, &size);
    const char *encoding = wide_encoding(data, size);
    g_autofree char *decoded = text_decode(data, size, NULL);
    g_autoptr(Config) config = config_parse(decoded, file, error);
    g_autoptr(Yaml) yaml = config ? yaml_parse(decoded, file, error) : NULL;
    g_autoptr(GString) text = yaml ? recode(data, size, encoding, "UTF-8", error) : NULL;
    if (!text)
        return NULL;

    g_autoptr(GArray) line_starts = g_array_new(false, false, sizeof(size_t));
    Page page = {text, line_starts};
    index_lines(&page);
    g_autofree double *expected = g_new0(double, config->specs->len);
    edit_entries(&page, node_get(yaml_root(yaml), "benchmarks"), config, thresholds, expected);
    if (!has_expected_meaning(&page, config, expected)) {
        fail(error, TARE_ERROR_UNSUPPORTED,
             "%s is unchanged: a threshold written there would reach other benchmarks, as through "
             "an anchor, or has no place to go; add `thresholds: {time: ...}` by hand",
             file);
        return NULL;
    }
    GString *encoded = recode(text->str, text->len, "UTF-8", encoding, error);
    return encoded ? g_string_free_to_bytes(encoded) : NULL;
}
