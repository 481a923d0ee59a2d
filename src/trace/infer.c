#include "trace/infer.h"

#include "trace/form.h"

#include <string.h>

enum { MAX_MEMBERS = 16, MAX_LISTED_ELEMENTS = 4, DEEPEST_MEMBER = 4 };

static SetStyle style_by_name(const char *name)
{
    const char *const words[] = {"flag", "flags", "mask", "bits", "bitfield", "bitmask", NULL};
    return name && name_has_word(name, words) ? SET_FLAGS : SET_EITHER;
}

static Shape number_shape(const Type *real)
{
    ShapeKind kind = real->kind == TYPE_REAL ? SHAPE_REAL
                     : real->is_boolean      ? SHAPE_BOOLEAN
                     : real->is_character    ? SHAPE_CHARACTER
                                             : SHAPE_INTEGER;
    return (Shape){kind, real->size, real->is_signed};
}

// The integer typedefs that a comment mentions, leaving out common ones such as size_t.
static GPtrArray *mentioned_types(const Api *api, const char *comment)
{
    GPtrArray *types = g_ptr_array_new();
    g_autofree char *text = g_strdup(comment);
    for (char *rest = text, *word; (word = strsep(&rest, " \t\r\n*/,.:;()-`'"));) {
        const Type *type = *word ? g_hash_table_lookup(api->declarations->typedefs, word) : NULL;
        if (type && type->real->kind == TYPE_INTEGER && !type->real->enumerators &&
            type->file->is_own && !g_ptr_array_find(types, type, NULL))
            g_ptr_array_add(types, (void *)type);
    }
    return types;
}

static bool share_two_words(const char *name, const char *other)
{
    const char *first = strchr(name, '_'), *second = first ? strchr(first + 1, '_') : NULL;
    return second && strncmp(name, other, second + 1 - name) == 0;
}

// A comment inside a group, such as "reserved", does not end it if the names go on alike.
static guint group_end(const Api *api, guint start)
{
    const GPtrArray *macros = api->tokens->macros;
    const Macro *first = macros->pdata[start];
    guint end = start + 1;
    for (; end < macros->len; end++) {
        const Macro *macro = macros->pdata[end];
        g_autoptr(GPtrArray) types = mentioned_types(api, macro->comment);
        if (macro->file != first->file || macro->position != first->position || types->len ||
            (macro->comment && !share_two_words(first->name, macro->name)))
            break;
    }
    return end;
}

static void link_group(Api *api, const GPtrArray *types, guint start, guint end)
{
    Macro **macros = (Macro **)api->tokens->macros->pdata;
    bool is_flags = style_by_name(macros[start]->comment) == SET_FLAGS;
    ConstantSet *set = api_add_set(api, is_flags ? SET_FLAGS : SET_EITHER);
    for (guint i = start; i < end; i++)
        if (macros[i]->may_be_number && !g_str_has_suffix(macros[i]->name, "_H")) // a guard
            g_ptr_array_add(set->members, api_constant(api, macros[i]->name));
    for (guint i = 0; set->members->len && i < types->len; i++) {
        const Type *type = types->pdata[i];
        Shape shape = number_shape(type->real);
        shape.constants = set;
        if (!g_hash_table_contains(api->type_shapes, type->name))
            g_hash_table_insert(api->type_shapes, (char *)type->name,
                                g_memdup2(&shape, sizeof shape));
    }
}

void infer_commented_constants(Api *api)
{
    for (guint i = 0; i < api->tokens->macros->len; i++) {
        const Macro *macro = api->tokens->macros->pdata[i];
        if (!macro->comment || !macro->file->is_own)
            continue;
        g_autoptr(GPtrArray) types = mentioned_types(api, macro->comment);
        guint end = types->len ? group_end(api, i) : i;
        if (end > i + 1)
            link_group(api, types, i, end);
    }
}

static Shape enum_shape(Api *api, const Type *type)
{
    const Type *real = type->real;
    ConstantSet *set = g_hash_table_lookup(api->sets_by_enum, real);
    if (!set) {
        set = api_add_set(api,
                          real->has_shifts ? SET_FLAGS : style_by_name(real->label ?: real->name));
        for (guint i = 0; i < real->enumerators->len; i++)
            g_ptr_array_add(set->members, api_constant(api, real->enumerators->pdata[i]));
        g_hash_table_insert(api->sets_by_enum, (void *)real, set);
    }
    Shape shape = number_shape(real);
    shape.constants = set;
    if (type_spelling(type)) {
        g_autofree char *size = g_strdup_printf("sizeof(%s)", type_spelling(type));
        shape.enum_size = api_constant(api, size);
    }
    return shape;
}

static const char *last_alias(const Type *type)
{
    const char *name = NULL;
    for (; type->kind == TYPE_ALIAS; type = type->target)
        name = type->name ?: name;
    return name;
}

static const char *handle_kind(const Type *type)
{
    const Type *pointee = type_pointee(type);
    if (!pointee)
        return last_alias(type);
    const Type *real = pointee->real;
    if (real->kind == TYPE_FUNCTION)
        return "function";
    if (real->kind == TYPE_STRUCT || real->kind == TYPE_OPAQUE) {
        const char *tag = real->name ? strrchr(real->name, ' ') : NULL;
        return real->label ?: tag ? tag + 1 : NULL;
    }
    // `typedef void *session` names a kind of thing, but gpointer and voidp do not.
    const char *const generic[] = {"void", "voidp", "voidpf", "pointer", NULL};
    const char *alias = real->kind == TYPE_VOID ? last_alias(type) ?: last_alias(pointee) : NULL;
    return alias && !name_has_word(alias, generic) ? alias : NULL;
}

Shape infer_handle(Api *api, const Type *type)
{
    const char *kind = handle_kind(type) ?: "ptr";
    kind += kind[strspn(kind, "_")] ? strspn(kind, "_") : 0;
    size_t length = strlen(kind);
    length -= length > 2 && g_str_equal(kind + length - 2, "_t") ? 2 : 0;
    bool is_integer = type->real->kind == TYPE_INTEGER;
    return (Shape){SHAPE_HANDLE, is_integer ? type->real->size : sizeof(void *),
                   .handle = interner_add_part(api->tokens->strings, kind, length)};
}

// Also libxml2's xmlChar and the like, which are unsigned.
static bool is_text(const Type *element)
{
    const char *alias = last_alias(element);
    return element->real->is_character ||
           (element->real->kind == TYPE_INTEGER && element->real->size == 1 && alias &&
            strstr(alias, "Char"));
}

const Shape *infer_find_mapped(const Api *api, const Type *type)
{
    const Shape *shape = NULL;
    for (; !shape && type->kind == TYPE_ALIAS; type = type->target)
        shape = type->name ? g_hash_table_lookup(api->type_shapes, type->name) : NULL;
    return shape;
}

Shape infer_shape(Api *api, const Type *type)
{
    const Shape *mapped = infer_find_mapped(api, type);
    if (mapped)
        return *mapped;
    const Type *real = type->real, *pointee = type_pointee(type);
    if (pointee || type_is_called(type, "uintptr_t")) {
        Shape shape = infer_handle(api, type);
        shape.kind = pointee && is_text(pointee) ? SHAPE_STRING : SHAPE_HANDLE;
        return shape;
    }
    if (real->enumerators)
        return enum_shape(api, type);
    if (real->kind == TYPE_INTEGER || real->kind == TYPE_REAL)
        return number_shape(real);
    return (Shape){real->kind == TYPE_VOID ? SHAPE_VOID : SHAPE_STRUCT};
}

static unsigned value_count_of(const Parameter *parameter)
{
    const GArray *members = parameter->members;
    if (!members || !members->len)
        return members ? 0 : shape_value_count(&parameter->shape);
    const Member *last = &g_array_index(members, Member, members->len - 1);
    return last->first_value + shape_value_count(&last->shape);
}

static const Rule *find_rule(const Api *api, const Type *record, const char *member)
{
    GHashTable *rules = g_hash_table_lookup(api->forms->rules, record);
    return rules && member ? g_hash_table_lookup(rules, member) : NULL;
}

// `rule` may be NULL.
static void add_members(Api *api, Parameter *parameter, const char *path, const Type *type,
                        const Rule *rule, unsigned depth)
{
    const Type *real = type->real;
    if (real->kind == TYPE_INTEGER || real->kind == TYPE_REAL || real->kind == TYPE_POINTER) {
        Member member = {api_intern(api, path), type, infer_shape(api, type),
                         value_count_of(parameter)};
        if (rule && description_is_shape(&rule->description))
            description_shape(&rule->description, api, type, &member.shape, NULL);
        if (member.shape.kind == SHAPE_STRING)
            member.shape.kind = SHAPE_HANDLE;
        if (*path)
            g_array_append_val(parameter->members, member);
        return;
    }
    bool is_array = real->kind == TYPE_ARRAY && real->size <= MAX_LISTED_ELEMENTS;
    unsigned count = depth == DEEPEST_MEMBER                     ? 0
                     : is_array                                  ? real->size
                     : real->kind == TYPE_STRUCT && real->fields ? real->fields->len
                                                                 : 0;
    unsigned i = 0;
    for (; i < MIN(count, MAX_MEMBERS) && parameter->members->len < MAX_MEMBERS; i++) {
        Field field =
            is_array ? (Field){NULL, real->target} : g_array_index(real->fields, Field, i);
        g_autofree char *inner = is_array ? g_strdup_printf("%s[%u]", path, i)
                                 : field.name
                                     ? g_strconcat(path, *path ? "." : "", field.name, NULL)
                                     : g_strdup(path);
        if (is_array || field.name || field.type->real->fields)
            add_members(api, parameter, inner, field.type, find_rule(api, real, field.name),
                        depth + 1);
    }
    parameter->has_more_members |= !count || i < count;
}

bool infer_is_length(const Field *length, const char *string)
{
    const char *const lengths[] = {"len", "length", "nbyte", "nbytes", NULL};
    const char *const sizes[] = {"size", "count", NULL};
    const char *const data[] = {"buf", "buffer", "data", "bytes", "src", "input", NULL};
    return length->type->real->kind == TYPE_INTEGER &&
           (name_has_word(length->name, lengths) || g_str_equal(length->name, "n") ||
            (name_has_word(length->name, sizes) && name_has_word(string, data)));
}

static void infer_pointer(Api *api, ApiFunction *function, unsigned position)
{
    Parameter *parameter = &function->parameters[position];
    const Type *pointee = type_pointee(parameter->type), *declared = parameter->type->real;
    if (parameter->shape.kind == SHAPE_STRING) {
        if (!pointee->is_const) { // it may be a buffer with nothing in it yet
            parameter->shape.kind = SHAPE_HANDLE;
        } else if (position + 1 < function->parameter_count &&
                   infer_is_length(&(Field){parameter[1].name, parameter[1].type},
                                   parameter->name)) {
            parameter->length_kind = LENGTH_VALUE;
            parameter->length = position + 1;
        }
        return;
    }
    const Type *element = pointee->real;
    bool is_numeric = (element->kind == TYPE_INTEGER || element->kind == TYPE_REAL) &&
                      (element->size > 1 || element->is_boolean) &&
                      element->size <= sizeof(uint64_t);
    bool is_array = declared->kind == TYPE_ARRAY,
         is_const = pointee->is_const || (is_array && parameter->type->is_const);
    if ((!is_numeric && element->kind != TYPE_POINTER) || (is_array ? !declared->size : is_const))
        return;
    parameter->shape = infer_shape(api, pointee);
    parameter->is_indirect = true;
    parameter->is_output = !is_const;
    if (is_array) {
        parameter->length_kind = LENGTH_FIXED;
        parameter->length = declared->size;
    }
}

// This decides only whether an address that is used again keeps its number.
static Life life_by_name(const char *function, bool is_from_library)
{
    const char *const beginnings[] = {"create", "new", "alloc", "open", "dup", "clone", NULL};
    const char *const endings[] = {"free",     "destroy", "close",   "release", "delete",
                                   "finalize", "unref",   "dispose", NULL};
    if (!name_has_word(function, is_from_library ? beginnings : endings) ||
        name_has_word(function, (const char *[]){"get", NULL}))
        return LIFE_CONTINUES;
    return is_from_library ? LIFE_BEGINS : LIFE_MAY_END;
}

static void infer_function(Api *api, ApiFunction *function)
{
    unsigned value_count = 0;
    Life taken = life_by_name(function->name, false), given = life_by_name(function->name, true);
    for (unsigned i = 0; i <= function->parameter_count; i++) {
        Parameter *parameter = &function->parameters[i];
        bool is_argument = i < function->parameter_count;
        parameter->shape = infer_shape(api, parameter->type);
        if (is_argument && type_pointee(parameter->type) &&
            !infer_find_mapped(api, parameter->type))
            infer_pointer(api, function, i);
        if (!parameter->shape.life)
            parameter->shape.life = !is_argument || parameter->is_output ? given : taken;
        if (parameter->shape.kind == SHAPE_STRUCT) {
            parameter->members = g_array_new(false, false, sizeof(Member));
            add_members(api, parameter, "", parameter->type, NULL, 0);
        }
        parameter->first_value = value_count;
        value_count += value_count_of(parameter);
    }
    if (value_count > CALLS_MAX_VALUES)
        function->refusal = "too many arguments";
    function->plan.argument_count = function_result(function)->first_value;
    function->plan.result_count = value_count - function->plan.argument_count;
}

void infer_parameters(Api *api)
{
    for (guint i = 0; i < api->functions->len; i++) {
        ApiFunction *function = api->functions->pdata[i];
        if (!function->refusal)
            infer_function(api, function);
    }
}
