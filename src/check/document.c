#include "check/document.h"

#include "base/error.h"

#include <stdint.h>

enum { LINES_PER_LANDMARK = 32 };

// Where one line starts in both forms of the text.
typedef struct {
    const char *text, *written;
} Landmark;

// The position that was last asked for. The next is often further along the same line, which may be
// very long.
typedef struct {
    Span line; // in the text; starts at NULL at first
    const char *at;
    DocumentPosition position;
} Bookmark;

struct Document {
    char *name;
    GBytes *bytes;
    char *rewritten; // NULL if the text needed no change
    Span written, text;
    bool keep_blanks;
    GArray *landmarks; // of Landmark; grows as far as positions are asked for
    Bookmark bookmark;
};

static bool needs_rewriting(Span text, bool keep_blanks)
{
    typedef char Block __attribute__((vector_size(16)));
    const char *at = text.start;
    char blanks_matter = keep_blanks ? 0 : -1;
    for (; text.end - at > (ptrdiff_t)sizeof(Block); at += sizeof(Block)) {
        Block bytes, next;
        memcpy(&bytes, at, sizeof bytes);
        memcpy(&next, at + 1, sizeof next);
        Block loose = (Block)((bytes == '\t') | ((bytes == ' ') & (next == ' ')));
        Block found = (Block)(bytes == '\r') | (loose & blanks_matter);
        uint64_t halves[2];
        memcpy(halves, &found, sizeof halves);
        if (halves[0] | halves[1])
            return true;
    }
    Span tail = {at, text.end};
    return span_contains(tail, "\r") ||
           (!keep_blanks && (span_contains(tail, "\t") || span_contains(tail, "  ")));
}

// Returns the end of what it wrote. Blanks come in no pattern that a branch could predict, so each
// byte is stored and then either kept or overwritten.
static char *rewrite(Span text, bool keep_blanks, char *out)
{
    bool after_blank = false;
    for (const char *at = text.start; at < text.end; at++) {
        if (G_UNLIKELY(*at == '\r') && at + 1 < text.end && at[1] == '\n')
            continue;
        bool blank = ((*at == ' ') | (*at == '\t')) & !keep_blanks;
        *out = blank ? ' ' : *at;
        out += !(blank & after_blank);
        after_blank = blank;
    }
    return out;
}

static Document *document_new_unchanged(const char *name, GBytes *bytes)
{
    Document *document = g_new0(Document, 1);
    size_t size = g_bytes_get_size(bytes);
    const char *data = size ? g_bytes_get_data(bytes, NULL) : "";
    document->name = g_strdup(name);
    document->bytes = g_bytes_ref(bytes);
    document->written = document->text = (Span){data, data + size};
    document->landmarks = g_array_new(false, false, sizeof(Landmark));
    return document;
}

Document *document_new(const char *name, GBytes *bytes, bool keep_blanks, GError **error)
{
    g_autoptr(Document) document = document_new_unchanged(name, bytes);
    document->keep_blanks = keep_blanks;
    if (!needs_rewriting(document->written, keep_blanks))
        return g_steal_pointer(&document);
    document->rewritten = g_try_malloc(span_length(document->written));
    if (!document->rewritten) {
        fail(
            error, TARE_ERROR_SYSTEM,
            "%s: there is not enough memory for a copy with its blanks and line ends made uniform; "
            "check it in parts",
            name);
        return NULL;
    }
    document->text.start = document->rewritten;
    document->text.end = rewrite(document->written, keep_blanks, document->rewritten);
    return g_steal_pointer(&document);
}

Document *document_new_argument(const char *name, const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    return document_new_unchanged(name, bytes);
}

void document_free(Document *document)
{
    if (!document)
        return;
    g_free(document->name);
    g_bytes_unref(document->bytes);
    g_free(document->rewritten);
    g_array_unref(document->landmarks);
    g_free(document);
}

const char *document_name(const Document *document)
{
    return document->name;
}

Span document_text(const Document *document)
{
    return document->text;
}

// Fails on the last line, which is the one without a newline and may be empty.
static bool move_to_next_line(const Document *document, Landmark *line)
{
    const char *newline = memchr(line->text, '\n', document->text.end - line->text);
    if (!newline)
        return false;
    line->text = newline + 1;
    line->written = document->rewritten
                        ? span_find((Span){line->written, document->written.end}, "\n") + 1
                        : line->text;
    return true;
}

static Landmark landmark(const Document *document, size_t index)
{
    return g_array_index(document->landmarks, Landmark, index);
}

static bool add_landmark(Document *document)
{
    Landmark line = {document->text.start, document->written.start};
    if (document->landmarks->len > 0) {
        line = landmark(document, document->landmarks->len - 1);
        for (int i = 0; i < LINES_PER_LANDMARK; i++) {
            if (!move_to_next_line(document, &line))
                return false;
        }
    }
    g_array_append_val(document->landmarks, line);
    return true;
}

static size_t last_landmark_before(Document *document, const char *at)
{
    GArray *landmarks = document->landmarks;
    while (landmarks->len == 0 || landmark(document, landmarks->len - 1).text < at) {
        if (!add_landmark(document))
            break;
    }
    size_t low = 0;
    for (size_t high = landmarks->len; high - low > 1;) {
        size_t middle = (low + high) / 2;
        if (landmark(document, middle).text <= at)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static const char *written_position(const Document *document, Span line, size_t offset)
{
    if (!document->rewritten || document->keep_blanks)
        return line.start + MIN(offset, span_length(line));
    for (; offset > 0 && !span_is_empty(line); offset--) {
        if (span_is_empty(span_take_while(&line, is_blank)))
            line.start++;
    }
    return line.start;
}

// At the start of the line that holds `at`.
static Bookmark find_line(Document *document, const char *at)
{
    size_t index = last_landmark_before(document, at);
    DocumentPosition position = {.line = index * LINES_PER_LANDMARK + 1};
    Landmark line = landmark(document, index);
    for (Landmark next = line; move_to_next_line(document, &next) && next.text <= at; line = next)
        position.line++;

    position.line_text = span_take_line(&(Span){line.written, document->written.end});
    position.line_text.end -= span_ends_with(position.line_text, "\r");
    position.at = position.line_text.start;
    return (Bookmark){span_take_line(&(Span){line.text, document->text.end}), line.text, position};
}

DocumentPosition document_locate(Document *document, const char *at)
{
    Bookmark *mark = &document->bookmark;
    if (!mark->line.start || at < mark->at || at > mark->line.end)
        *mark = find_line(document, at);
    Span rest = {mark->position.at, mark->position.line_text.end};
    mark->position.at = written_position(document, rest, at - mark->at);
    mark->at = at;
    return mark->position;
}

Span document_written_from(Document *document, size_t line)
{
    Span none = {document->written.end, document->written.end};
    size_t index = (line - 1) / LINES_PER_LANDMARK;
    while (document->landmarks->len <= index) {
        if (!add_landmark(document))
            return none;
    }
    Landmark start = landmark(document, index);
    for (size_t i = 0; i < (line - 1) % LINES_PER_LANDMARK; i++) {
        if (!move_to_next_line(document, &start))
            return none;
    }
    return (Span){start.written, document->written.end};
}
