#include "check/dump.h"

#include <stdint.h>

const char INPUT_DUMP_HELP[] =
    "The input dump follows the messages on standard error. It shows lines of the input, each\n"
    "after its number, with a mark under each place that concerns a directive:\n"
    "\n"
    "      2 | mov r1, 7\n"
    "        | ^~~ CHECK-NOT, line 5: error: the excluded text is here\n"
    "\n"
    "\"line 5\" is in the check file. A mark that goes on past its line says where it ends.\n"
    "A search that found nothing is marked over the text that was searched, and the text\n"
    "most like the pattern is marked as the nearest miss. \"...\" stands for what is left out.\n"
    "\n"
    "  --dump-input=always|fail|never   when to dump; the default is fail\n"
    "  --dump-input-filter=error        lines where an error's marks start (default on failure)\n"
    "                     =annotation   lines where any mark starts\n"
    "                     =annotation-full   every line that a mark covers\n"
    "                     =all          every line (default with --dump-input=always)\n"
    "  --dump-input-context=N           lines shown around those; the default is 5\n"
    "  -v                               mark good matches too\n"
    "  -vv                              also -NOT searches and discarded -DAG matches\n"
    "  --color                          errors in red, notes in cyan, good matches in green\n";

typedef struct {
    Span where;
    Severity severity;
    char *label;
    DocumentPosition start, end; // found only if the dump is printed
} Annotation;

typedef struct {
    size_t first, last;
} LineRange;

struct InputDump {
    Origin input;
    GArray *annotations;
    size_t printed; // how many annotations lie before the next line to print
};

static void clear_annotation(void *annotation)
{
    g_free(((Annotation *)annotation)->label);
}

InputDump *input_dump_new(Origin input)
{
    InputDump *dump = g_new0(InputDump, 1);
    dump->input = input;
    dump->annotations = g_array_new(false, false, sizeof(Annotation));
    g_array_set_clear_func(dump->annotations, clear_annotation);
    return dump;
}

void input_dump_free(InputDump *dump)
{
    if (!dump)
        return;
    g_array_unref(dump->annotations);
    g_free(dump);
}

void input_dump_annotate(InputDump *dump, Span where, Severity severity, const char *label)
{
    g_array_append_vals(dump->annotations, &(Annotation){where, severity, g_strdup(label)}, 1);
}

static Annotation *annotation_at(const InputDump *dump, size_t index)
{
    return index < dump->annotations->len ? &g_array_index(dump->annotations, Annotation, index)
                                          : NULL;
}

static int compare_starts(const void *left, const void *right)
{
    const char *first = ((const Annotation *)left)->where.start;
    const char *second = ((const Annotation *)right)->where.start;
    return (first > second) - (first < second);
}

static void locate_annotations(InputDump *dump)
{
    g_array_sort(dump->annotations, compare_starts);
    for (size_t i = 0; i < dump->annotations->len; i++) {
        Annotation *annotation = annotation_at(dump, i);
        Span where = annotation->where;
        where.end -= span_ends_with(where, "\n");
        annotation->start = document_locate(dump->input.document, where.start);
        annotation->end = document_locate(dump->input.document, where.end);
    }
}

// Sorted, and with gaps between them.
static GArray *choose_lines(const InputDump *dump, DumpFilter filter, size_t context)
{
    GArray *ranges = g_array_new(false, false, sizeof(LineRange));
    if (filter == FILTER_ALL)
        return g_array_append_vals(ranges, &(LineRange){1, SIZE_MAX}, 1);
    for (size_t i = 0; i < dump->annotations->len; i++) {
        const Annotation *annotation = annotation_at(dump, i);
        if (filter == FILTER_ERROR && annotation->severity == SEVERITY_REMARK)
            continue;
        size_t first = annotation->start.line;
        size_t last = filter == FILTER_ANNOTATION_FULL ? annotation->end.line : first;
        LineRange range = {first > context ? first - context : 1, last + context};
        LineRange *previous =
            ranges->len ? &g_array_index(ranges, LineRange, ranges->len - 1) : NULL;
        if (previous && range.first <= previous->last + 1)
            previous->last = MAX(previous->last, range.last);
        else
            g_array_append_val(ranges, range);
    }
    return ranges;
}

static void print_mark(const InputDump *dump, const Annotation *annotation, Span line, Span excerpt)
{
    g_autofree char *label =
        annotation->end.line == annotation->start.line
            ? g_strdup(annotation->label)
            : g_strdup_printf("%s (to input line %zu)", annotation->label, annotation->end.line);
    excerpt_print_mark(dump->input.messages, line, excerpt,
                       (Span){annotation->start.at, annotation->end.at}, annotation->severity,
                       label);
}

// The next annotation to print, if it starts on this line.
static const Annotation *due_annotation(InputDump *dump, size_t line_number)
{
    const Annotation *annotation;
    while ((annotation = annotation_at(dump, dump->printed)) &&
           annotation->start.line < line_number)
        dump->printed++;
    return annotation && annotation->start.line == line_number ? annotation : NULL;
}

// A very long line is shown in as many excerpts as its marks need.
static void print_line(InputDump *dump, size_t number, Span line)
{
    const Annotation *annotation = due_annotation(dump, number);
    do {
        Span excerpt = excerpt_around(line, annotation ? annotation->start.at : line.start);
        excerpt_print(dump->input.messages, number, line, excerpt);
        while (annotation && annotation->start.at <= excerpt.end) {
            print_mark(dump, annotation, line, excerpt);
            dump->printed++;
            annotation = due_annotation(dump, number);
        }
    } while (annotation);
}

// Returns whether the input goes on after these lines.
static bool print_lines(InputDump *dump, LineRange range)
{
    Span rest = document_written_from(dump->input.document, range.first);
    for (size_t number = range.first; number <= range.last; number++) {
        if (span_is_empty(rest) && !due_annotation(dump, number))
            break;
        Span line = span_take_line(&rest);
        line.end -= span_ends_with(line, "\r");
        print_line(dump, number, line);
    }
    return !span_is_empty(rest);
}

void input_dump_print(InputDump *dump, DumpFilter filter, size_t context_lines)
{
    static const char GAP[] = "    ... |\n";
    const Messages *messages = dump->input.messages;
    fputc('\n', messages->stream);
    message_plain(messages, SEVERITY_NOTE, "the input, %s, follows (--dump-input=help explains)",
                  document_name(dump->input.document));
    locate_annotations(dump);
    g_autoptr(GArray) ranges = choose_lines(dump, filter, context_lines);
    bool goes_on = !span_is_empty(document_text(dump->input.document));
    for (guint i = 0; i < ranges->len; i++) {
        LineRange range = g_array_index(ranges, LineRange, i);
        if (range.first > 1)
            fputs(GAP, messages->stream);
        goes_on = print_lines(dump, range);
    }
    if (goes_on)
        fputs(GAP, messages->stream);
}
