#include "trace/declarations.h"

#include "trace/names.h"
#include "trace/parser.h"

enum { LONGEST_TYPE = 16 }; // in words and stars

static void type_free(void *data)
{
    Type *type = data;
    g_clear_pointer(&type->enumerators, g_ptr_array_unref);
    g_clear_pointer(&type->fields, g_array_unref);
    g_free(type);
}

static void add_typedef(Parser *parser, Field field)
{
    Type *alias = parser_new_type(parser, TYPE_ALIAS, field.type);
    alias->name = field.name;
    alias->file = parser->at->file;
    g_hash_table_insert(parser->result->typedefs, (char *)field.name, alias);

    const Type *real = field.type->real;
    Type *labelled = (Type *)(real->kind == TYPE_POINTER ? real->target->real : real);
    if (!labelled->label)
        labelled->label = field.name;
}

static bool names_parameters(const Type *function)
{
    return function->fields->len && g_array_index(function->fields, Field, 0).name;
}

static void add_prototype(Parser *parser, Field field, const Traits *traits)
{
    Prototype *prototype = g_hash_table_lookup(parser->prototypes, field.name);
    if (!prototype) {
        prototype = g_new(Prototype, 1);
        *prototype = (Prototype){field.name, field.name, field.type->real, parser->at->file};
        g_ptr_array_add(parser->result->prototypes, prototype);
        g_hash_table_insert(parser->prototypes, (char *)field.name, prototype);
    }
    if (!names_parameters(prototype->type) && field.type->real->fields->len)
        prototype->type = field.type->real;
    if (parser->at->file->is_own)
        prototype->file = parser->at->file;
    prototype->symbol = traits->label ?: prototype->symbol;
    prototype->format_position = traits->format_position ?: prototype->format_position;
    prototype->is_unusual |= traits->is_unusual;
    // An inline function that is not static also has a definition in the library.
    prototype->is_local |= traits->is_static || (token_is(parser->at, '{') && !traits->is_inline);
}

// Ends at the `;`, or at a function's body.
static void read_declaration(Parser *parser)
{
    Traits shared = {0};
    const Type *base = parser_read_specifiers(parser, &shared);
    for (bool has_initializer = false; parser->at->kind != TOKEN_END; parser_skip(parser)) {
        Traits traits = shared;
        Field field = base ? parser_read_declarator(parser, base, &traits) : (Field){0};
        if (field.name && traits.is_typedef)
            add_typedef(parser, field);
        else if (field.name && field.type->real->kind == TYPE_FUNCTION)
            add_prototype(parser, field, &traits);

        for (; !token_is(parser->at, ','); parser_skip(parser)) {
            has_initializer |= token_is(parser->at, '=');
            if (parser->at->kind == TOKEN_END || token_is(parser->at, ';') ||
                (token_is(parser->at, '{') && !has_initializer))
                return;
        }
    }
}

static Parser parser_at(Declarations *declarations, const Token *first, GHashTable *prototypes)
{
    return (Parser){
        declarations,       first,     first, declarations->strings, declarations->keywords,
        declarations->tags, prototypes};
}

Declarations *declarations_read(Tokens *tokens)
{
    Declarations *declarations = g_new(Declarations, 1);
    *declarations = (Declarations){
        .prototypes = g_ptr_array_new_with_free_func(g_free),
        .typedefs = g_hash_table_new(g_str_hash, g_str_equal),
        .enumerators = g_ptr_array_new(),
        .types = g_ptr_array_new_with_free_func(type_free),
        .tags = g_hash_table_new(NULL, NULL),
        .keywords = keywords_new(tokens->strings),
        .strings = tokens->strings,
    };
    g_autoptr(GHashTable) prototypes = g_hash_table_new(NULL, NULL);
    Parser parser = parser_at(declarations, &g_array_index(tokens->tokens, Token, 0), prototypes);
    for (; parser.at->kind != TOKEN_END; parser_skip(&parser))
        read_declaration(&parser);
    return declarations;
}

void declarations_free(Declarations *declarations)
{
    if (!declarations)
        return;
    g_ptr_array_unref(declarations->prototypes);
    g_hash_table_unref(declarations->typedefs);
    g_ptr_array_unref(declarations->enumerators);
    g_ptr_array_unref(declarations->types);
    g_hash_table_unref(declarations->tags);
    g_hash_table_unref(declarations->keywords);
    g_free(declarations);
}

// The parser would declare a tag that it has not seen.
static bool is_known_tag(Declarations *declarations, const char *keyword, const char *tag)
{
    if (!g_strv_contains((const char *[]){"struct", "union", "enum", NULL}, keyword))
        return true;
    g_autofree char *spelling = g_strconcat(keyword, " ", tag, NULL);
    return g_hash_table_contains(declarations->tags, interner_add(declarations->strings, spelling));
}

const Type *declarations_parse_type(Declarations *declarations, const char *text)
{
    g_autoptr(GString) spaced = g_string_new(text);
    g_string_replace(spaced, "*", " * ", 0);
    g_auto(GStrv) words = split_words(spaced->str, " ");
    Token tokens[LONGEST_TYPE + 2] = {0};
    size_t count = 0;
    for (; words[count]; count++) {
        bool is_word = is_plain_name(words[count]);
        if (count == LONGEST_TYPE || !(is_word || g_str_equal(words[count], "*")) ||
            !is_known_tag(declarations, words[count], words[count + 1] ?: ""))
            return NULL;
        tokens[count] = (Token){is_word ? TOKEN_WORD : TOKEN_MARK,
                                .text = interner_add(declarations->strings, words[count])};
    }
    tokens[count].text = tokens[count + 1].text = "";
    Parser parser = parser_at(declarations, tokens, NULL);
    Traits traits = {0};
    const Type *base = parser_read_specifiers(&parser, &traits);
    Field field = base ? parser_read_declarator(&parser, base, &traits) : (Field){0};
    return field.name || parser.at->kind != TOKEN_END ? NULL : field.type;
}
