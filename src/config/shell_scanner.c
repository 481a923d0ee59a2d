#include "config/shell_scanner.h"

#include <string.h>

static const char ENDS_WORD[] = " \t\n|&;<>()";
// Holds the place in the copy for a here-document's text.
static const char PLACE[] = "\x01";

typedef struct {
    bool strips_tabs;
    bool has_place;
    char delimiter[];
} Document;

void scanner_begin(Scanner *scanner, const char *script, void (*read_commands)(Scanner *scanner))
{
    *scanner = (Scanner){.at = script,
                         .copy = g_string_new(NULL),
                         .documents = g_ptr_array_new_with_free_func(g_free),
                         .lost = strstr(script, PLACE) != NULL,
                         .read_commands = read_commands};
}

void scanner_clear(Scanner *scanner)
{
    g_string_free(scanner->copy, true);
    g_ptr_array_unref(scanner->documents);
}

static void take(Scanner *scanner, size_t length)
{
    length = strnlen(scanner->at, length);
    g_string_append_len(scanner->copy, scanner->at, length);
    scanner->at += length;
}

static bool comes(const Scanner *scanner, const char *text)
{
    return strncmp(scanner->at, text, strlen(text)) == 0;
}

static void skip_blanks(Scanner *scanner)
{
    while (comes(scanner, " ") || comes(scanner, "\t") || comes(scanner, "\\\n"))
        take(scanner, *scanner->at == '\\' ? 2 : 1);
    if (*scanner->at == '#')
        take(scanner, strcspn(scanner->at, "\n"));
}

bool scanner_sees(Scanner *scanner, const char *symbol)
{
    skip_blanks(scanner);
    return comes(scanner, symbol);
}

bool scanner_sees_word(Scanner *scanner, const char *word)
{
    return scanner_sees(scanner, word) && strchr(ENDS_WORD, scanner->at[strlen(word)]);
}

bool scanner_replace(Scanner *scanner, const char *symbol, const char *replacement)
{
    if (!scanner_sees(scanner, symbol))
        return false;
    scanner->at += strlen(symbol);
    scanner->token_end = g_string_append(scanner->copy, replacement)->len;
    return true;
}

bool scanner_accept(Scanner *scanner, const char *symbol)
{
    return scanner_replace(scanner, symbol, symbol);
}

bool scanner_accept_word(Scanner *scanner, const char *word)
{
    return scanner_sees_word(scanner, word) && scanner_accept(scanner, word);
}

static void take_piece(Scanner *scanner, bool in_quotes);

static void take_until(Scanner *scanner, char closing, bool in_quotes)
{
    while (*scanner->at && *scanner->at != closing && !scanner->lost) {
        if (closing == '\'')
            take(scanner, 1);
        else if (closing == '`')
            take(scanner, *scanner->at == '\\' ? 2 : 1);
        else
            take_piece(scanner, in_quotes);
    }
    scanner->lost |= !*scanner->at;
    take(scanner, 1);
}

static void take_arithmetic(Scanner *scanner)
{
    take(scanner, strlen("$(("));
    for (int depth = 2; depth > 0 && *scanner->at; take(scanner, 1))
        depth += (*scanner->at == '(') - (*scanner->at == ')');
}

// One character of a word, or all that it opens.
static void take_piece(Scanner *scanner, bool in_quotes)
{
    char first = *scanner->at;
    if (comes(scanner, "$((")) {
        take_arithmetic(scanner);
    } else if (comes(scanner, "$(")) {
        take(scanner, 2);
        scanner->read_commands(scanner);
        scanner->lost |= !scanner_accept(scanner, ")");
    } else if (comes(scanner, "${")) {
        take(scanner, 2);
        take_until(scanner, '}', in_quotes);
    } else {
        take(scanner, first == '\\' ? 2 : 1);
        if (first == '"' || first == '`' || (first == '\'' && !in_quotes))
            take_until(scanner, first, true);
    }
}

bool scanner_read_word(Scanner *scanner)
{
    skip_blanks(scanner);
    if (scanner->lost || strchr(ENDS_WORD, *scanner->at))
        return false;
    while (!scanner->lost && !strchr(ENDS_WORD, *scanner->at))
        take_piece(scanner, false);
    scanner->token_end = scanner->copy->len;
    return true;
}

static void expect_document(Scanner *scanner, const char *word, bool strips_tabs)
{
    Document *document = g_malloc0(sizeof *document + (scanner->at - word) + 1);
    document->strips_tabs = strips_tabs;
    for (char *end = document->delimiter; word < scanner->at; word++) {
        if (!strchr("'\"\\", *word))
            *end++ = *word;
    }
    g_ptr_array_add(scanner->documents, document);
}

bool scanner_read_redirection(Scanner *scanner)
{
    static const char *const SYMBOLS[] = {"<<<", "<<-", "<<", ">>", "<&",
                                          ">&",  "<>",  ">|", "<",  ">"};
    if (scanner_replace(scanner, "&>>", " >>") || scanner_replace(scanner, "&>", " >")) {
        scanner->lost |= !scanner_read_word(scanner);
        scanner_insert(scanner, scanner->token_end, " 2>&1 ");
        return true;
    }
    size_t digits = strspn(scanner->at, G_CSET_DIGITS);
    if (scanner->at[digits] != '<' && scanner->at[digits] != '>')
        return false;
    take(scanner, digits);
    const char *const *symbol = SYMBOLS;
    while (!scanner_accept(scanner, *symbol))
        symbol++;
    skip_blanks(scanner);
    const char *word = scanner->at;
    scanner->lost |= !scanner_read_word(scanner);
    if (g_str_equal(*symbol, "<<") || g_str_equal(*symbol, "<<-"))
        expect_document(scanner, word, g_str_equal(*symbol, "<<-"));
    return true;
}

static void read_document(Scanner *scanner, const Document *document)
{
    const char *start = scanner->at;
    for (bool ended = false; !ended && *scanner->at;) {
        const char *line = scanner->at + (document->strips_tabs ? strspn(scanner->at, "\t") : 0);
        size_t length = strcspn(line, "\n");
        ended =
            length == strlen(document->delimiter) && g_str_has_prefix(line, document->delimiter);
        scanner->at = line + length + (line[length] == '\n');
    }
    g_autofree char *text = g_strndup(start, scanner->at - start);
    g_autofree char *lines = g_strconcat(text, g_str_has_suffix(text, "\n") ? "" : "\n", NULL);
    if (document->has_place)
        g_string_replace(scanner->copy, PLACE, lines, 1);
    else
        g_string_append(scanner->copy, lines);
}

void scanner_skip_newlines(Scanner *scanner)
{
    while (scanner_sees(scanner, "\n")) {
        take(scanner, 1);
        for (size_t i = 0; i < scanner->documents->len; i++)
            read_document(scanner, scanner->documents->pdata[i]);
        g_ptr_array_set_size(scanner->documents, 0);
    }
}

void scanner_insert(Scanner *scanner, size_t position, const char *text)
{
    g_string_insert(scanner->copy, position, text);
    scanner->token_end += strlen(text);
}

void scanner_draw_documents(Scanner *scanner, size_t first)
{
    if (first < scanner->documents->len)
        scanner_insert(scanner, scanner->token_end, "\n");
    for (size_t i = first; i < scanner->documents->len; i++) {
        Document *document = scanner->documents->pdata[i];
        if (!document->has_place)
            scanner_insert(scanner, scanner->token_end, PLACE);
        document->has_place = true;
    }
}
