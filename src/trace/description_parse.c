#include "base/error.h"
#include "base/text.h"
#include "trace/description.h"
#include "trace/form.h"

#include <string.h>

typedef struct {
    const char *word;
    Description meaning;
    bool is_reserved; // the others give way to a set of the same name
} Word;

static const Word WORDS[] = {
    {"in", {.direction = DIRECTION_IN}, true},
    {"out", {.direction = DIRECTION_OUT}, true},
    {"new", {.life = LIFE_BEGINS}, true},
    {"released", {.life = LIFE_MAY_END}, true},
    {"number", {.kind = SHAPE_INTEGER}, true},
    {"hex", {.kind = SHAPE_HEX}, true},
    {"boolean", {.kind = SHAPE_BOOLEAN}, true},
    {"handle", {.kind = SHAPE_HANDLE}, true},
    {"buffer", {.kind = SHAPE_BUFFER}, true},
    {"string", {.kind = SHAPE_STRING}, true},
    {"bytes", {.kind = SHAPE_BYTES}, true},
    {"octal", {.kind = SHAPE_OCTAL}},
    {"data", {.kind = SHAPE_DATA}},
    {"utf16", {.kind = SHAPE_UTF16}},
    {"utf16be", {.kind = SHAPE_UTF16_BE}},
    {"untyped", {.kind = SHAPE_UNTYPED}},
    {"struct", {.reading = READ_STRUCT}},
    {"object", {.reading = READ_OBJECT}},
    {"chain", {.reading = READ_CHAIN}},
    {"printf", {.reading = READ_PRINTF}},
    {"secret", {.secrecy = SECRECY_WHOLE}},
    {"redacted", {.secrecy = SECRECY_PARTS}},
    {"timed", {.is_timed = true}},
    {"omitted", {.is_omitted = true}},
    {"list", {.is_list = true}},
    {"inline", {.is_list = true, .is_inline = true}},
    {"indirect", {.is_indirect = true}},
};

static const Word *find_word(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        if (g_str_equal(WORDS[i].word, word))
            return &WORDS[i];
    return NULL;
}

bool description_reserves(const char *word)
{
    return find_word(word) && find_word(word)->is_reserved;
}

static void case_free(void *data)
{
    Case *option = data;
    g_ptr_array_unref(option->constants);
    g_array_unref(option->rules);
    g_free(option);
}

Choice *choice_new(Api *api, const char *name)
{
    Choice *choice = g_new(Choice, 1);
    *choice = (Choice){api_intern(api, name), g_ptr_array_new_with_free_func(case_free),
                       api_add_set(api, SET_ENUM)};
    g_ptr_array_add(api->forms->choices, choice);
    return choice;
}

void choice_free(Choice *choice)
{
    if (choice)
        g_ptr_array_unref(choice->cases);
    g_free(choice);
}

Case *choice_add_case(Choice *choice, const char *name)
{
    Case *option = g_new(Case, 1);
    *option = (Case){name, g_ptr_array_new(), .rules = g_array_new(false, false, sizeof(Rule))};
    g_ptr_array_add(choice->cases, option);
    return option;
}

static bool refuse_word(const Vocabulary *vocabulary, const char *word, GError **error)
{
    if (!error)
        return false;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(WORDS); i++)
        g_strv_builder_add(builder, WORDS[i].word);
    g_autofree void *sets = g_hash_table_get_keys_as_array(vocabulary->sets, NULL);
    g_autofree void *choices = g_hash_table_get_keys_as_array(vocabulary->choices, NULL);
    g_strv_builder_addv(builder, sets);
    g_strv_builder_addv(builder, choices);
    g_auto(GStrv) known = g_strv_builder_end(builder);
    g_autofree char *suggestion = text_suggest(word, (const char *const *)known);
    return fail(error, TARE_ERROR_USAGE, "'%s' is not under enums, flags or choices; %s", word,
                suggestion);
}

static bool add_word(Api *api, const Vocabulary *vocabulary, const char *text,
                     Description *description, GError **error)
{
    if ((description->kind == SHAPE_HANDLE || description->kind == SHAPE_BUFFER ||
         description->reading == READ_PRINTF) &&
        !description->handle) {
        description->handle = api_intern(api, text);
        return is_plain_name(text) ||
               fail(error, TARE_ERROR_USAGE, "a name or a unit is made of letters, digits and _");
    }
    if (description->kind || description->constants || description->reading || description->choice)
        return fail(error, TARE_ERROR_USAGE,
                    "unexpected '%s'; the kind goes after words such as out, new and list, and "
                    "before (LENGTH), within, filled, each, until and as",
                    text);
    const Word *word = find_word(text);
    if (!word || !vocabulary->prefers_words) {
        description->choice = g_hash_table_lookup(vocabulary->choices, text);
        description->constants =
            description->choice ? NULL : g_hash_table_lookup(vocabulary->sets, text);
        if (description->choice || description->constants)
            return true;
    }
    if (!word)
        return refuse_word(vocabulary, text, error);
    const Description *meaning = &word->meaning;
    description->direction = meaning->direction ?: description->direction;
    description->life = meaning->life ?: description->life;
    description->secrecy = meaning->secrecy ?: description->secrecy;
    description->is_timed |= meaning->is_timed;
    description->is_omitted |= meaning->is_omitted;
    description->is_list |= meaning->is_list;
    description->is_inline |= meaning->is_inline;
    description->is_indirect |= meaning->is_indirect;
    description->kind = meaning->kind;
    description->reading = meaning->reading;
    return true;
}

// Where the word after this one goes, if it starts a clause.
static const char **find_clause(Description *description, const char *word)
{
    return g_str_equal(word, "within")   ? &description->room
           : g_str_equal(word, "filled") ? &description->filled
           : g_str_equal(word, "each")   ? &description->each
           : g_str_equal(word, "until")  ? &description->end
                                         : NULL;
}

// Blanks out the brackets and what is in them.
static bool take_length(Api *api, char *text, Description *description, GError **error)
{
    char *open = strchr(text, '('), *close = open ? strchr(open, ')') : NULL;
    if (!close)
        return !open || fail(error, TARE_ERROR_USAGE, "a bracket is never closed");
    g_autofree char *length = g_strndup(open + 1, close - open - 1);
    description->length = api_intern(api, g_strstrip(length));
    memset(open, ' ', close + 1 - open);
    return true;
}

static bool take_type(Api *api, char **words, Description *description, GError **error)
{
    g_autofree char *text = g_strstrip(g_strjoinv(" ", words));
    description->type = declarations_parse_type(api->declarations, text);
    return description->type ||
           fail(error, TARE_ERROR_UNSUPPORTED,
                "the header has no type '%s'; write one such as long, size_t * or struct point *",
                text);
}

bool description_parse(Api *api, const Vocabulary *vocabulary, const char *text,
                       Description *description, GError **error)
{
    *description = (Description){0};
    g_autofree char *copy = g_strstrip(g_strdup(text));
    if (!*copy)
        return fail(error, TARE_ERROR_USAGE, "expected a description, such as 'string' or 'out'");
    if (!take_length(api, copy, description, error))
        return false;
    g_auto(GStrv) words = split_words(copy, " \t\n");
    for (char **word = words; *word; word++) {
        const char **clause = word[1] ? find_clause(description, *word) : NULL;
        if (word[1] && g_str_equal(*word, "as")) {
            if (!take_type(api, word + 1, description, error))
                return false;
            break;
        }
        if (clause)
            *clause = api_intern(api, *++word);
        else if (!add_word(api, vocabulary, *word, description, error))
            return false;
    }
    description->is_list |= description->end || description->each;
    return true;
}

const Constant *description_constant(Api *api, const char *text, GError **error)
{
    if (is_number(text) || names_contain(api_constant_names(api), text))
        return api_constant(api, text);
    fail(error, TARE_ERROR_USAGE, "the header has no constant '%s'", text);
    return NULL;
}
