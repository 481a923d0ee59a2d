#include "trace/parser.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Types are walked by loops over their aliases, so chains of them are kept short.
enum { LONGEST_ALIAS_CHAIN = 100 };

Type *parser_new_type(Parser *parser, TypeKind kind, const Type *target)
{
    Type *type = g_new(Type, 1);
    *type = (Type){.kind = kind, .target = target, .real = type};
    if (kind == TYPE_ALIAS) {
        type->target =
            target->kind == kind && target->size == LONGEST_ALIAS_CHAIN ? target->real : target;
        type->size = type->target->kind == kind ? type->target->size + 1 : 0;
        type->real = target->real;
        type->is_const = target->is_const;
    }
    g_ptr_array_add(parser->result->types, type);
    return type;
}

static const Type *constant(Parser *parser, const Type *type)
{
    if (!type->constant) {
        ((Type *)type)->constant = parser_new_type(parser, TYPE_ALIAS, type);
        type->constant->is_const = true;
    }
    return type->constant;
}

static const Type *pointer_to(Parser *parser, const Type *type)
{
    if (!type->pointer)
        ((Type *)type)->pointer = parser_new_type(parser, TYPE_POINTER, type);
    return type->pointer;
}

void parser_skip(Parser *parser)
{
    if (parser->at->partner)
        parser->at = parser->first + parser->at->partner;
    parser->at += parser->at->kind != TOKEN_END;
}

static Keyword keyword_at(const Parser *parser, const Token *token)
{
    if (token->kind != TOKEN_WORD)
        return KEYWORD_NONE;
    return GPOINTER_TO_INT(g_hash_table_lookup(parser->keywords, token->text));
}

static const Type *typedef_at(const Parser *parser, const Token *token)
{
    return token->kind == TOKEN_WORD ? g_hash_table_lookup(parser->result->typedefs, token->text)
                                     : NULL;
}

// Returns the closing bracket.
static const Token *enter_brackets(Parser *parser)
{
    return parser->first + parser->at++->partner;
}

static void skip_to(Parser *parser, const Token *end, char mark, char other_mark)
{
    while (parser->at < end && !token_is(parser->at, mark) && !token_is(parser->at, other_mark))
        parser_skip(parser);
}

static bool is_attribute(const char *word, const char *name)
{
    while (*word == '_')
        word++;
    return *word == *name && g_str_has_prefix(word, name) &&
           strspn(word + strlen(name), "_") == strlen(word + strlen(name));
}

static void read_attribute(Parser *parser, Traits *traits)
{
    if (!parser->at->partner)
        return;
    const Token *end = enter_brackets(parser);
    for (; parser->at < end; parser->at++) {
        const char *word = parser->at->text;
        if (parser->at->kind != TOKEN_WORD)
            continue;
        traits->is_unusual |= is_attribute(word, "returns_twice") || is_attribute(word, "ms_abi") ||
                              is_attribute(word, "vectorcall") || is_attribute(word, "regcall");
        if (is_attribute(word, "format") && end - parser->at > 4 &&
            (is_attribute(parser->at[2].text, "printf") ||
             is_attribute(parser->at[2].text, "gnu_printf")))
            traits->format_position = strtoul(parser->at[4].text, NULL, 10);
        traits->is_resized |= is_attribute(word, "vector_size") || is_attribute(word, "mode") ||
                              is_attribute(word, "ext_vector_type");
    }
    parser->at++;
}

static void read_asm_label(Parser *parser, Traits *traits)
{
    if (!parser->at->partner)
        return;
    g_autoptr(GString) label = g_string_new("");
    for (const Token *end = enter_brackets(parser); parser->at < end; parser->at++)
        if (parser->at->kind == TOKEN_STRING && strlen(parser->at->text) > 2)
            g_string_append_len(label, parser->at->text + 1, strlen(parser->at->text) - 2);
    parser->at++;
    traits->label = interner_add(parser->strings, label->str);
}

// Reads all that names no type and declares nothing, and returns whether `const` was among it.
static bool read_qualifiers(Parser *parser, Traits *traits)
{
    for (bool is_const = false;;) {
        if (token_is(parser->at, '[') && token_is(parser->at + 1, '[')) {
            read_attribute(parser, traits);
            continue;
        }
        Keyword keyword = keyword_at(parser, parser->at);
        bool is_qualifier = keyword == KEYWORD_ATOMIC ? !token_is(parser->at + 1, '(')
                                                      : keyword && keyword <= KEYWORD_ASM;
        if (!is_qualifier)
            return is_const;
        parser->at++;
        is_const |= keyword == KEYWORD_CONST;
        traits->is_typedef |= keyword == KEYWORD_TYPEDEF;
        traits->is_static |= keyword == KEYWORD_STATIC;
        traits->is_inline |= keyword == KEYWORD_INLINE;
        if (keyword == KEYWORD_ATTRIBUTE)
            read_attribute(parser, traits);
        else if (keyword == KEYWORD_ASM)
            read_asm_label(parser, traits);
    }
}

static void read_enumerators(Parser *parser, Type *type)
{
    if (!type->enumerators)
        type->enumerators = g_ptr_array_new();
    const Token *end = enter_brackets(parser);
    for (const Token *token = parser->at; token < end; token++)
        type->has_shifts |= token_is(token, '<') && token_is(token + 1, '<');
    for (; parser->at < end; parser->at++) {
        if (parser->at->kind == TOKEN_WORD) {
            g_ptr_array_add(type->enumerators, (char *)parser->at->text);
            g_ptr_array_add(parser->result->enumerators, (char *)parser->at->text);
        }
        skip_to(parser, end, ',', ',');
    }
    parser->at = end + 1;
}

// After a bit-field's declarator: the text up to the next member or an attribute.
static const char *read_width(Parser *parser, const Token *end)
{
    const Token *token = ++parser->at;
    skip_to(parser, end, ',', ';');
    g_autoptr(GString) width = g_string_new("");
    for (; token < parser->at && keyword_at(parser, token) != KEYWORD_ATTRIBUTE; token++)
        g_string_append_printf(width, "%s%s", token->text, token->kind == TOKEN_MARK ? "" : " ");
    return interner_add(parser->strings, width->str);
}

static void read_members(Parser *parser, Type *type)
{
    if (!type->fields)
        type->fields = g_array_new(false, false, sizeof(Field));
    type->file = parser->at->file;
    const Token *end = enter_brackets(parser);
    for (; parser->at < end; parser->at++) {
        Traits traits = {0};
        const Type *base = parser_read_specifiers(parser, &traits);
        while (base && parser->at < end) {
            Field member = parser_read_declarator(parser, base, &traits);
            if (parser->at < end && token_is(parser->at, ':'))
                member.width = read_width(parser, end);
            g_array_append_val(type->fields, member);
            skip_to(parser, end, ',', ';');
            if (!token_is(parser->at, ','))
                break;
            parser->at++;
        }
        skip_to(parser, end, ';', ';');
    }
    parser->at = end + 1;
}

static const Type *read_tagged(Parser *parser, Keyword keyword)
{
    const char *word = parser->at++->text, *name = NULL;
    read_qualifiers(parser, &(Traits){0});
    if (parser->at->kind == TOKEN_WORD) {
        g_autofree char *spelling = g_strconcat(word, " ", parser->at++->text, NULL);
        name = interner_add(parser->strings, spelling);
    }
    Type *type = name ? g_hash_table_lookup(parser->tags, name) : NULL;
    if (!type) {
        TypeKind kinds[] = {TYPE_STRUCT, TYPE_OPAQUE, TYPE_INTEGER};
        type = parser_new_type(parser, kinds[keyword - KEYWORD_STRUCT], NULL);
        type->name = name;
        type->size = sizeof(int);
        type->is_signed = true;
        if (name)
            g_hash_table_insert(parser->tags, (char *)name, type);
    }
    if (token_is(parser->at, '{'))
        (keyword == KEYWORD_ENUM ? read_enumerators : read_members)(parser, type);
    return type;
}

// Understands a type or a function's name between the brackets, but no other expression.
static const Type *read_typeof(Parser *parser)
{
    const Type *type = NULL;
    if ((++parser->at)->partner) {
        const Token *end = enter_brackets(parser);
        const Prototype *function = g_hash_table_lookup(parser->prototypes, parser->at->text);
        Traits traits = {0};
        if (function && parser->at + 1 == end)
            type = function->type;
        else if ((type = parser_read_specifiers(parser, &traits)))
            type = parser_read_declarator(parser, type, &traits).type;
        parser->at = end + 1;
    }
    return type ?: parser_new_type(parser, TYPE_UNKNOWN, NULL);
}

static const Type *built_in(Parser *parser, const bool *has, const char *spelling)
{
    char *name = (char *)interner_add(parser->strings, spelling);
    Type *type = g_hash_table_lookup(parser->tags, name);
    if (type)
        return type;
    type = parser_new_type(parser, TYPE_INTEGER, NULL);
    type->name = name;
#ifdef __x86_64__
    if (g_str_equal(name, "__builtin_va_list")) {
        Type *element = parser_new_type(parser, TYPE_OPAQUE, NULL);
        element->name = ARGUMENT_LIST_TAG;
        type->kind = TYPE_ARRAY;
        type->target = element;
        return type;
    }
#endif
    if (has[KEYWORD_EXOTIC] || has[KEYWORD_EXOTIC_NAME]) {
        type->kind = TYPE_OPAQUE;
        return type; // not shared, since it takes its label from a typedef
    }
    g_hash_table_insert(parser->tags, name, type);
    if (has[KEYWORD_VOID]) {
        type->kind = TYPE_VOID;
    } else if (has[KEYWORD_FLOAT] || has[KEYWORD_DOUBLE]) {
        type->kind = TYPE_REAL;
        type->size = has[KEYWORD_FLOAT]  ? sizeof(float)
                     : has[KEYWORD_LONG] ? sizeof(long double)
                                         : sizeof(double);
    } else {
        type->is_boolean = has[KEYWORD_BOOL];
        type->is_character = has[KEYWORD_CHAR] && !has[KEYWORD_SIGNED] && !has[KEYWORD_UNSIGNED];
        type->is_signed = type->is_character ? CHAR_MIN < 0 : !has[KEYWORD_UNSIGNED];
        type->size = has[KEYWORD_CHAR] || has[KEYWORD_BOOL] ? sizeof(char)
                     : has[KEYWORD_SHORT]                   ? sizeof(short)
                     : has[KEYWORD_LONG]                    ? sizeof(long)
                                                            : sizeof(int);
    }
    return type;
}

static const Type *read_named_type(Parser *parser, Keyword keyword)
{
    if (keyword == KEYWORD_TYPEOF || keyword == KEYWORD_ATOMIC)
        return read_typeof(parser);
    if (keyword >= KEYWORD_STRUCT && keyword <= KEYWORD_ENUM)
        return read_tagged(parser, keyword);
    const Type *type = typedef_at(parser, parser->at);
    parser->at += type != NULL;
    return type;
}

const Type *parser_read_specifiers(Parser *parser, Traits *traits)
{
    bool has[KEYWORD_COUNT] = {false}, is_const = false;
    g_autoptr(GString) words = NULL;
    const Type *type = NULL;
    for (;;) {
        is_const |= read_qualifiers(parser, traits);
        Keyword keyword = keyword_at(parser, parser->at);
        bool is_being_defined =
            keyword == KEYWORD_EXOTIC_NAME && words && traits->is_typedef && !has[KEYWORD_EXOTIC];
        if (keyword >= KEYWORD_VOID && !type && !is_being_defined) {
            has[keyword] = true;
            words = words ? g_string_append_c(words, ' ') : g_string_new(NULL);
            g_string_append(words, parser->at++->text);
        } else if (type || words || !(type = read_named_type(parser, keyword))) {
            break;
        }
    }
    if (words)
        type = built_in(parser, has, words->str);
    return type && is_const ? constant(parser, type) : type;
}

static Field read_parameter(Parser *parser, const Token *end)
{
    Traits traits = {0};
    const Type *base = parser_read_specifiers(parser, &traits);
    Field parameter = base ? parser_read_declarator(parser, base, &traits) : (Field){0};
    if (!base || (parser->at != end && !token_is(parser->at, ',')))
        parameter.type = parser_new_type(parser, TYPE_UNKNOWN, NULL);
    skip_to(parser, end, ',', ',');
    parameter.name = parameter.name ?: parser->at->comment;
    return parameter;
}

static Type *read_parameters(Parser *parser)
{
    Type *function = parser_new_type(parser, TYPE_FUNCTION, NULL);
    function->fields = g_array_new(false, false, sizeof(Field));
    const Token *end = enter_brackets(parser);
    function->is_variadic = parser->at == end;
    for (; parser->at < end; parser->at++) {
        if (g_str_equal(parser->at->text, "...")) {
            function->is_variadic = true;
            break;
        }
        Field parameter = read_parameter(parser, end);
        if (parameter.type->real->kind != TYPE_VOID)
            g_array_append_val(function->fields, parameter);
    }
    parser->at = end + 1;
    return function;
}

static Type *read_dimension(Parser *parser)
{
    Type *array = parser_new_type(parser, TYPE_ARRAY, NULL);
    const Token *end = enter_brackets(parser);
    read_qualifiers(parser, &(Traits){0});
    array->has_dimension = parser->at < end;
    if (parser->at + 1 == end && parser->at->kind == TOKEN_NUMBER)
        array->size = MIN(strtoul(parser->at->text, NULL, 0), UINT_MAX);
    parser->at = end + 1;
    return array;
}

// The first suffix is the outermost type: `a[2][3]` is two arrays of three.
static const Type *read_suffixes(Parser *parser, const Type *base)
{
    Type *outermost = NULL, *innermost = NULL;
    while (token_is(parser->at, '(') ||
           (token_is(parser->at, '[') && !token_is(parser->at + 1, '['))) {
        Type *type = token_is(parser->at, '(') ? read_parameters(parser) : read_dimension(parser);
        type->target = base;
        if (innermost)
            innermost->target = type;
        outermost = outermost ?: type;
        innermost = type;
    }
    return outermost ?: base;
}

// Tells `int (*name)` and `int (name)` from `int (void)`.
static bool opens_declarator(Parser *parser)
{
    if (!token_is(parser->at, '('))
        return false;
    const Token *open = parser->at++;
    read_qualifiers(parser, &(Traits){0});
    const Token *next = parser->at;
    parser->at = open;
    return token_is(next, '*') || token_is(next, '(') ||
           (next->kind == TOKEN_WORD && !keyword_at(parser, next) && !typedef_at(parser, next));
}

Field parser_read_declarator(Parser *parser, const Type *base, Traits *traits)
{
    read_qualifiers(parser, traits);
    while (token_is(parser->at, '*')) {
        parser->at++;
        base = pointer_to(parser, base);
        if (read_qualifiers(parser, traits))
            base = constant(parser, base);
    }

    Field field = {0};
    const Token *start = parser->at;
    bool is_nested = opens_declarator(parser);
    field.name = start->kind == TOKEN_WORD ? start->text : NULL;
    if (is_nested || field.name)
        parser_skip(parser);
    field.type = read_suffixes(parser, base);
    read_qualifiers(parser, traits);
    if (is_nested) {
        const Token *after = parser->at;
        parser->at = start + 1;
        field = parser_read_declarator(parser, field.type, traits);
        parser->at = after;
    } else if (traits->is_resized && !type_pointee(field.type)) {
        field.type = parser_new_type(parser, TYPE_OPAQUE, NULL);
    }
    return field;
}
