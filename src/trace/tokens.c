#include "trace/tokens.h"

#include "base/error.h"

#include <stdint.h>
#include <string.h>

enum { LONGEST_COMMENT = 400 };

typedef struct {
    Tokens *result;
    const char *at, *end;
    const SourceFile *file;
    GHashTable *files_by_path, *macros_by_name;
    GArray *open_brackets;             // of token indices
    const char *marks[UINT8_MAX + 1];  // the text of each mark of one byte, once it is seen
    const char *comment, *comment_end; // the last one since a token or a macro
} Lexer;

static const char *intern(Lexer *lexer, const char *start, const char *end)
{
    return interner_add_part(lexer->result->strings, start, end - start);
}

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || byte & 0x80;
}

bool is_plain_name(const char *text)
{
    const char *at = text;
    while (is_word_byte(*at) && *at != '$')
        at++;
    return !*at && g_utf8_validate(text, -1, NULL);
}

// gcc writes a letter outside ASCII as \U000000e9. Returns the length of that spelling, or 0.
static size_t read_escaped_letter(const char *at, const char *end, gunichar *letter)
{
    if (end - at < 2 || at[0] != '\\' || g_ascii_tolower(at[1]) != 'u')
        return 0;
    ptrdiff_t length = at[1] == 'u' ? 6 : 10;
    *letter = 0;
    for (ptrdiff_t i = 2; i < length; i++) {
        if (i == end - at || !g_ascii_isxdigit(at[i]))
            return 0;
        *letter = *letter << 4 | g_ascii_xdigit_value(at[i]);
    }
    return *letter >= 0xa0 && g_unichar_validate(*letter) ? length : 0;
}

static const char *word_end(const char *at, const char *end)
{
    for (;;) {
        while (at < end && is_word_byte(*at))
            at++;
        size_t length = at < end && *at == '\\' ? read_escaped_letter(at, end, &(gunichar){0}) : 0;
        if (!length)
            return at;
        at += length;
    }
}

static const char *intern_word(Lexer *lexer, const char *start, const char *end)
{
    if (!memchr(start, '\\', end - start))
        return intern(lexer, start, end);
    g_autoptr(GString) word = g_string_new("");
    for (const char *escape; (escape = memchr(start, '\\', end - start));) {
        gunichar letter = 0;
        g_string_append_len(word, start, escape - start);
        start = escape + read_escaped_letter(escape, end, &letter);
        g_string_append_unichar(word, letter);
    }
    g_string_append_len(word, start, end - start);
    return interner_add(lexer->result->strings, word->str);
}

static const char *blanks_end(const char *at, const char *end)
{
    while (at < end && g_ascii_isspace(*at))
        at++;
    return at;
}

static const char *line_end(const char *at, const char *end)
{
    return memchr(at, '\n', end - at) ?: end;
}

// Just after the closing quote, or at the end of the line if there is none.
static const char *quoted_end(const char *at, const char *end)
{
    char quote = *at++;
    while (at < end && *at != quote && *at != '\n')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at < end && *at == quote ? at + 1 : at;
}

static bool starts_with(const char *at, const char *end, const char *prefix)
{
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static void enter_file(Lexer *lexer, const char *path, bool is_system)
{
    SourceFile *file = g_hash_table_lookup(lexer->files_by_path, path);
    if (!file) {
        file = g_new(SourceFile, 1);
        *file = (SourceFile){interner_add(lexer->result->strings, path), lexer->file, is_system};
        g_ptr_array_add(lexer->result->files, file);
        g_hash_table_insert(lexer->files_by_path, (char *)file->path, file);
    }
    if (lexer->file != file)
        lexer->comment = NULL;
    lexer->file = file;
}

// # LINE "PATH" FLAGS, where the flag 3 marks a system header.
static void read_line_marker(Lexer *lexer, const char *at, const char *end)
{
    const char *open = memchr(at, '"', end - at);
    const char *close = open ? quoted_end(open, end) : NULL;
    if (!open || close - open < 3 || close[-1] != '"' || memchr(open, 0, close - open))
        return;
    g_autofree char *escaped = g_strndup(open + 1, close - open - 2);
    g_autofree char *path = g_str_has_suffix(escaped, "\\") ? NULL : g_strcompress(escaped);
    enter_file(lexer, path ?: escaped, memchr(close, '3', end - close));
}

static void read_definition(Lexer *lexer, const char *at, const char *end, bool is_undefined)
{
    const char *after = word_end(at, end);
    const char *name = intern_word(lexer, at, after);
    Macro *earlier = g_hash_table_lookup(lexer->macros_by_name, name);
    if (earlier)
        earlier->may_be_number = false;
    if (is_undefined || !*name)
        return;

    Macro *macro = g_new(Macro, 1);
    *macro = (Macro){name, lexer->file, lexer->result->tokens->len};
    macro->may_be_number =
        blanks_end(after, end) < end && *after != '(' && !memchr(after, '"', end - after);
    if (lexer->comment)
        macro->comment = interner_copy(lexer->result->strings, lexer->comment,
                                       MIN(lexer->comment_end - lexer->comment, LONGEST_COMMENT));
    lexer->comment = NULL;
    g_ptr_array_add(lexer->result->macros, macro);
    g_hash_table_insert(lexer->macros_by_name, (char *)name, macro);
}

static void read_directive(Lexer *lexer)
{
    const char *end = line_end(lexer->at, lexer->end), *at = blanks_end(lexer->at + 1, end);
    lexer->at = end;
    if (at < end && g_ascii_isdigit(*at))
        read_line_marker(lexer, at, end);
    else if (starts_with(at, end, "define ") || starts_with(at, end, "undef "))
        read_definition(lexer, blanks_end(word_end(at, end), end), end, *at == 'u');
}

static void read_comment(Lexer *lexer)
{
    const char *start = lexer->at + 2, *end = lexer->end;
    bool is_block = lexer->at[1] == '*';
    lexer->comment = start;
    lexer->comment_end =
        is_block ? memmem(start, end - start, "*/", 2) ?: end : line_end(start, end);
    lexer->at = lexer->comment_end + (is_block && lexer->comment_end < end ? 2 : 0);
}

static const char *take_comment_word(Lexer *lexer)
{
    const char *comment = g_steal_pointer(&lexer->comment), *end = lexer->comment_end;
    if (!comment)
        return NULL;
    const char *start = blanks_end(comment, end), *after = word_end(start, end);
    bool is_name = after > start && !g_ascii_isdigit(*start) && blanks_end(after, end) == end;
    const char *word = is_name ? intern_word(lexer, start, after) : NULL;
    return word && is_plain_name(word) ? word : NULL;
}

static bool pair_bracket(Lexer *lexer, char mark, GError **error)
{
    GArray *open = lexer->open_brackets, *tokens = lexer->result->tokens;
    if (mark == '(' || mark == '[' || mark == '{') {
        g_array_append_val(open, tokens->len);
        return open->len <= TOKENS_DEEPEST ||
               fail(error, TARE_ERROR_BAD_DATA,
                    "%s: brackets are nested more than the limit of %d deep", lexer->file->path,
                    TOKENS_DEEPEST);
    }
    if (mark != ')' && mark != ']' && mark != '}')
        return true;
    if (!open->len)
        return fail(error, TARE_ERROR_BAD_DATA, "%s: '%c' closes nothing", lexer->file->path, mark);
    g_array_index(tokens, Token, g_array_index(open, guint, open->len - 1)).partner = tokens->len;
    g_array_set_size(open, open->len - 1);
    return true;
}

static void read_text(Lexer *lexer, Token *token)
{
    const char *start = lexer->at;
    lexer->at = word_end(start, lexer->end);
    if (lexer->at > start) {
        token->kind = g_ascii_isdigit(*start) ? TOKEN_NUMBER : TOKEN_WORD;
        token->text = intern_word(lexer, start, lexer->at);
    } else if (*start == '"' || *start == '\'') {
        token->kind = TOKEN_STRING;
        lexer->at = quoted_end(start, lexer->end);
        token->text = intern(lexer, start, lexer->at);
    } else if (starts_with(start, lexer->end, "...")) {
        lexer->at += strlen("...");
        token->text = "...";
    } else {
        const char **mark = &lexer->marks[(uint8_t)*lexer->at++];
        token->text = *mark = *mark ?: intern(lexer, start, lexer->at);
    }
}

static bool read_token(Lexer *lexer, GError **error)
{
    if (lexer->result->tokens->len == TOKENS_MOST)
        return fail(error, TARE_ERROR_BAD_DATA,
                    "%s: the headers expand to more than the limit of %d million tokens; name one "
                    "that includes less",
                    lexer->file->path, TOKENS_MOST / 1000000);
    Token token = {.kind = TOKEN_MARK, .file = lexer->file, .comment = take_comment_word(lexer)};
    read_text(lexer, &token);
    if (!pair_bracket(lexer, *token.text, error))
        return false;
    g_array_append_val(lexer->result->tokens, token);
    return true;
}

static bool read_all(Lexer *lexer, GError **error)
{
    enter_file(lexer, "<input>", false);
    while ((lexer->at = blanks_end(lexer->at, lexer->end)) < lexer->end) {
        const char *at = lexer->at;
        if (*at == '#')
            read_directive(lexer);
        else if (*at == '/' && at + 1 < lexer->end && (at[1] == '*' || at[1] == '/'))
            read_comment(lexer);
        else if (!read_token(lexer, error))
            return false;
    }
    Token last = {.kind = TOKEN_END, .text = "", .file = lexer->file};
    g_array_append_val(lexer->result->tokens, last);
    return !lexer->open_brackets->len ||
           fail(error, TARE_ERROR_BAD_DATA, "%s: a bracket is never closed", lexer->file->path);
}

Tokens *tokens_read(const char *text, size_t length, GError **error)
{
    g_autoptr(Tokens) tokens = g_new(Tokens, 1);
    *tokens = (Tokens){
        .tokens = g_array_new(false, false, sizeof(Token)),
        .macros = g_ptr_array_new_with_free_func(g_free),
        .files = g_ptr_array_new_with_free_func(g_free),
        .strings = interner_new(),
    };
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) macros = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(guint));
    Lexer lexer = {tokens, text, text + length, NULL, files, macros, open};
    return read_all(&lexer, error) ? g_steal_pointer(&tokens) : NULL;
}

void tokens_free(Tokens *tokens)
{
    if (!tokens)
        return;
    g_array_unref(tokens->tokens);
    g_ptr_array_unref(tokens->macros);
    g_ptr_array_unref(tokens->files);
    interner_free(tokens->strings);
    g_free(tokens);
}
