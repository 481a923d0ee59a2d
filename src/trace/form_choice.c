// The forms of values whose type another value selects: by an argument, a member, a tag or a key.
#include "base/error.h"
#include "trace/form.h"
#include "trace/operand.h"

enum { DEEPEST_CHOICE = 8 };

// A case inherits what the choice's user says of the pointer.
static Description inherit(const Description *own, const Description *outer)
{
    Description merged = *own;
    merged.direction = own->direction ?: outer->direction;
    merged.secrecy = own->secrecy ?: outer->secrecy;
    merged.room = own->room ?: outer->room;
    merged.filled = own->filled ?: outer->filled;
    return merged;
}

static Form *build_arguments(const Scope *scope, const GArray *rules, const Description *outer,
                             GError **error)
{
    Form *form = form_new(scope->api, STEP_ARGUMENTS);
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        Description description = inherit(&rule->description, outer);
        Form *member = form_new(scope->api, STEP_MEMBER);
        member->name = rule->name;
        if (!(member->inner = form_build(scope, &description, (Subject){0}, error)))
            return NULL;
        form_add_part(form, member);
    }
    return form;
}

static Form *build_case(const Scope *scope, const Case *option, const Description *outer,
                        Subject subject, GError **error)
{
    if (scope->is_variadic && !scope->is_nested)
        return build_arguments(scope, option->rules, outer, error);
    if (option->rules->len > 1)
        return form_refuse(error, "only '...' can stand for several values");
    if (!option->rules->len)
        return subject.type ? form_build(scope, &(Description){0}, subject, error)
                            : form_new(scope->api, STEP_ARGUMENTS);
    Description description = inherit(&g_array_index(option->rules, Rule, 0).description, outer);
    return form_build(scope, &description, subject, error);
}

static void add_case(Api *api, Form *choice, Form *inner, const Constant *constant)
{
    Form *form = form_new(api, STEP_CASE);
    form->inner = inner;
    form->constant = constant;
    form->step.is_default = !constant;
    form_add_part(choice, form);
}

// What is shown for a selector that no case names.
static Form *build_fallback(const Scope *scope, const Form *choice, const Description *outer,
                            Subject subject)
{
    Description untyped = inherit(&(Description){.kind = SHAPE_UNTYPED}, outer);
    bool has_size = outer->room || choice->step.length.source == OPERAND_KEY;
    return subject.type ? form_build(scope, has_size ? &untyped : &(Description){0}, subject, NULL)
                        : NULL;
}

// The recorder takes the first case that fits, and in a mapping the last one wins.
static bool add_cases(const Scope *outer_scope, Form *form, const Description *description,
                      Subject subject, GError **error)
{
    Api *api = outer_scope->api;
    Scope scope = *outer_scope;
    if (++scope.choice_depth > DEEPEST_CHOICE || api->forms->all->len > FORMS_MOST)
        return fail(error, TARE_ERROR_USAGE,
                    "choices are nested more than the limit of %d deep, or come to more than that "
                    "of %d cases and members",
                    DEEPEST_CHOICE, FORMS_MOST);
    Form *otherwise = NULL;
    const GPtrArray *cases = description->choice->cases;
    for (guint i = cases->len; i-- > 0;) {
        const Case *option = cases->pdata[i];
        g_autoptr(GError) cause = NULL;
        Form *inner = build_case(&scope, option, description, subject, &cause);
        if (!inner && !option->is_lenient) {
            g_propagate_prefixed_error(error, g_steal_pointer(&cause), "for %s: ", option->name);
            return false;
        }
        for (guint j = 0; inner && j < option->constants->len; j++)
            add_case(api, form, inner, option->constants->pdata[j]);
        otherwise = otherwise ?: option->is_default ? inner : NULL;
    }
    if ((otherwise = otherwise ?: build_fallback(&scope, form, description, subject)))
        add_case(api, form, otherwise, NULL);
    return true;
}

static Form *choice_form(Api *api, const Choice *choice)
{
    Form *form = form_new(api, STEP_CHOICE);
    form->name = choice->name;
    form->shape.constants = choice->keys;
    return form;
}

Form *form_build_choice(const Scope *scope, const Description *description, Subject subject,
                        GError **error)
{
    if (!description->length)
        return form_refuse(error,
                           "a choice needs what selects from it, as in option(name), or 'until'");
    // In a chain of tagged structs, every struct leads to the same choice.
    GHashTable *tagged = scope->api->forms->tagged;
    bool is_tagged = g_str_equal(description->length, "*");
    if (is_tagged && (!subject.type || !type_pointee(subject.type)))
        return form_refuse(error, "(*) needs a pointer");
    if (is_tagged && g_hash_table_contains(tagged, description->choice))
        return g_hash_table_lookup(tagged, description->choice);
    Form *form = choice_form(scope->api, description->choice);
    Scope alone = {scope->api, .is_nested = true, .choice_depth = scope->choice_depth};
    if (is_tagged)
        g_hash_table_insert(tagged, (void *)description->choice, form);
    return operand_resolve_selector(scope, description->length, form, error) &&
                   add_cases(is_tagged ? &alone : scope, form, description, subject, error)
               ? form
               : NULL;
}

Form *form_build_pair(const Scope *scope, const Description *description, Subject key,
                      GError **error)
{
    if (key.type->real->kind != TYPE_INTEGER)
        return form_refuse(error,
                           "the keys of a list of pairs are integers; name their type with 'as'");
    Form *pair = form_new(scope->api, STEP_PAIR);
    Form *choice = choice_form(scope->api, description->choice);
    Description keys = {.constants = description->choice->keys};
    pair->inner = form_build(scope, &keys, key, error);
    pair->step.next = choice->number;
    choice->step.length = (Operand){OPERAND_KEY, key.type->real->size};
    return add_cases(scope, choice, description, scope->is_variadic ? (Subject){0} : key, error)
               ? pair
               : NULL;
}

Form *form_build_variadic(const Scope *scope, const Description *description, GError **error)
{
    Scope variadic = *scope;
    variadic.is_variadic = true;
    if (description->reading == READ_PRINTF || (description->choice && !description->is_list))
        return form_build(&variadic, description, (Subject){0}, error);
    g_autoptr(GArray) rules = g_array_new(false, false, sizeof(Rule));
    Rule rule = {description->is_list ? "values" : "value", *description};
    g_array_append_val(rules, rule);
    return build_arguments(&variadic, rules, &(Description){0}, error);
}
