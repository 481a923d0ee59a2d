// The sections `choices` and `structs` of a mapping file.
#include "trace/form.h"
#include "trace/mapper.h"

static bool read_rule(Mapper *mapper, const char *name, const Node *node, Rule *rule,
                      GError **error)
{
    *rule = (Rule){api_intern(mapper->api, name), .node = mapper->is_lenient ? NULL : node};
    return is_plain_name(name) ? mapper_read_description(mapper, node, &rule->description, error)
                               : node_fail(node, error, "'%s' is not a name", name);
}

// One description, or for variadic arguments any number with their names.
static bool read_rules(Mapper *mapper, const Node *body, GArray *rules, GError **error)
{
    bool are_named = body->kind == NODE_MAPPING;
    g_array_set_size(rules, are_named ? body->items->len : body->kind != NODE_NULL);
    for (guint i = 0; i < rules->len; i++)
        if (!read_rule(mapper, are_named ? ((Node *)body->keys->pdata[i])->text : "value",
                       are_named ? body->items->pdata[i] : body, &g_array_index(rules, Rule, i),
                       error))
            return false;
    return true;
}

static bool read_case(Mapper *mapper, Choice *choice, const Node *key, const Node *body,
                      GError **error)
{
    g_auto(GStrv) patterns = split_words(key->text, KEY_SEPARATORS);
    Case *option = choice_add_case(choice, api_intern(mapper->api, patterns[0] ?: ""));
    option->is_lenient = mapper->is_lenient;
    for (char **pattern = patterns; *pattern; pattern++)
        if (g_str_equal(*pattern, "default"))
            option->is_default = true;
        else if (is_number(*pattern))
            g_ptr_array_add(option->constants, api_constant(mapper->api, *pattern));
        else if (!mapper_add_constants(mapper, option->constants, key, *pattern, error))
            return false;
    for (guint i = 0; i < option->constants->len; i++)
        if (!is_number(((Constant *)option->constants->pdata[i])->expression))
            g_ptr_array_add(choice->keys->members, option->constants->pdata[i]);
    bool is_used = option->constants->len || option->is_default;
    bool is_sound =
        (!is_used && mapper->is_lenient) || read_rules(mapper, body, option->rules, error);
    if (!is_used || !is_sound)
        g_ptr_array_set_size(choice->cases, choice->cases->len - 1);
    return is_sound || mapper_forgive(mapper, error);
}

// A later file adds to a choice of the same name.
bool mapper_read_choice(Mapper *mapper, const Node *key, const Node *body, GError **error)
{
    if (description_reserves(key->text))
        return node_fail(key, error, "'%s' has a meaning already; choose another name", key->text);
    if (body->kind != NODE_MAPPING)
        return node_fail(body, error, "expected lines such as 'OPTION_NAME OPTION_PATH: string'");
    Choice *choice = g_hash_table_lookup(mapper->vocabulary.choices, key->text)
                         ?: choice_new(mapper->api, key->text);
    g_hash_table_insert(mapper->vocabulary.choices, key->text, choice);
    for (guint i = 0; i < body->keys->len; i++)
        if (!read_case(mapper, choice, body->keys->pdata[i], body->items->pdata[i], error))
            return false;
    return true;
}

// By its tag, or by a typedef for it or for a pointer to it.
static Subject find_struct(Api *api, const char *name)
{
    g_autofree char *tagged = g_strconcat("struct ", name, NULL);
    const Type *type = declarations_parse_type(api->declarations, name)
                           ?: declarations_parse_type(api->declarations, tagged);
    if (!type || !type_pointee(type))
        return (Subject){type};
    g_autofree char *lvalue = g_strdup_printf("(*(%s)0)", name);
    return (Subject){type_pointee(type), api_intern(api, lvalue)};
}

static bool read_member(Mapper *mapper, const Type *record, const Node *key, const Node *value,
                        GError **error)
{
    if (!struct_find_member(record, key->text))
        return mapper->is_lenient || node_fail(key, error, "it has no member '%s'", key->text);
    Rule rule;
    if (!read_rule(mapper, key->text, value, &rule, error))
        return mapper_forgive(mapper, error);
    GHashTable *all = mapper->api->forms->rules, *rules = g_hash_table_lookup(all, record);
    if (!rules) {
        rules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
        g_hash_table_insert(all, (void *)record, rules);
    }
    g_hash_table_insert(rules, (char *)rule.name, g_memdup2(&rule, sizeof rule));
    return true;
}

bool mapper_read_struct(Mapper *mapper, const Node *key, const Node *body, GError **error)
{
    if (body->kind != NODE_MAPPING)
        return node_fail(body, error, "expected members, such as {name: string, flags: mode}");
    Subject subject = find_struct(mapper->api, key->text);
    if (!subject.type || !form_of_struct(mapper->api, subject, false)) {
        if (mapper_count_miss(mapper))
            mapper_tell_miss(mapper, key, "struct with members", key->text, (const char *[]){NULL});
        return true;
    }
    for (guint i = 0; i < body->keys->len; i++)
        if (!read_member(mapper, subject.type->real, body->keys->pdata[i], body->items->pdata[i],
                         error))
            return false;
    return true;
}
