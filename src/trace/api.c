#include "trace/api.h"

#include "trace/form.h"
#include "trace/ownership.h"

#include <string.h>

enum { REGISTER_ARGUMENTS = 6 };

#ifdef __x86_64__
static const bool FORWARDS_VARIADICS = true;
#else
static const bool FORWARDS_VARIADICS = false;
#endif

static const char DEFINED_IN_HEADER[] = "defined in the header";

// These act on their caller's frame or address, or are what the recorder stands on.
static const char *const UNTOUCHABLE[] = {
    "dlopen",      "dlmopen", "dlsym",          "dlvsym",
    "dlclose",     "setjmp",  "_setjmp",        "__sigsetjmp",
    "sigsetjmp",   "vfork",   "clone",          "getcontext",
    "swapcontext", "alloca",  "backtrace",      "__errno_location",
    "mcount",      "syscall", "__tls_get_addr", NULL,
};

static void function_free(void *data)
{
    ApiFunction *function = data;
    for (unsigned i = 0; i <= function->parameter_count; i++)
        g_clear_pointer(&function->parameters[i].members, g_array_unref);
    g_free(function->parameters);
    g_free(function);
}

static bool fits_register(const Type *type)
{
    return type_pointee(type) || type->real->kind == TYPE_INTEGER || type->real->kind == TYPE_VOID;
}

static bool is_untouchable(const char *symbol)
{
    const char *const *name = UNTOUCHABLE;
    while (*name && (**name != *symbol || !g_str_equal(*name, symbol)))
        name++;
    return *name;
}

static const char *find_refusal(const Prototype *prototype, const ApiFunction *function)
{
    if (prototype->is_local)
        return DEFINED_IN_HEADER;
    if (prototype->is_unusual || is_untouchable(function->symbol) ||
        !is_plain_name(function->symbol))
        return "called in a special way";
    if (function->is_variadic &&
        (!FORWARDS_VARIADICS || function->parameter_count > REGISTER_ARGUMENTS))
        return "variadic";
    for (unsigned i = 0; i <= function->parameter_count; i++) {
        const Type *type = function->parameters[i].type;
        if (function->is_variadic && !fits_register(type))
            return "variadic";
        if (!type_pointee(type) && (type->real->kind == TYPE_UNKNOWN || !type_spelling(type)))
            return "a type is not understood";
    }
    return NULL;
}

// The C library's parameters are all called like __size.
static const char *parameter_name(Api *api, const char *declared, unsigned position)
{
    if (declared && g_str_has_prefix(declared, "__") && g_ascii_isalpha(declared[2]))
        return declared + 2;
    if (declared)
        return declared;
    g_autofree char *numbered = g_strdup_printf("arg%u", position + 1);
    return api_intern(api, numbered);
}

static ApiFunction *function_new(Api *api, const Prototype *prototype)
{
    const GArray *fields = prototype->type->fields;
    ApiFunction *function = g_new(ApiFunction, 1);
    *function =
        (ApiFunction){prototype->name, prototype->symbol, g_new0(Parameter, fields->len + 1),
                      fields->len, prototype->type->is_variadic};
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = &g_array_index(fields, Field, i);
        function->parameters[i] = (Parameter){parameter_name(api, field->name, i), field->type};
    }
    *function_result(function) = (Parameter){"return", prototype->type->target};
    function->variadic = (Parameter){"...", .capture = -1};
    function->format_position = prototype->format_position;
    // The user did not ask for the helpers of a header that theirs includes.
    function->is_private =
        prototype->is_local && prototype->file->includer && prototype->file->includer->is_own;
    function->refusal = find_refusal(prototype, function);
    return function;
}

static int by_symbol(const void *left, const void *right)
{
    return strcmp((*(ApiFunction *const *)left)->symbol, (*(ApiFunction *const *)right)->symbol);
}

static void add_own_functions(Api *api)
{
    g_autoptr(GHashTable) symbols = g_hash_table_new(NULL, NULL);
    const GPtrArray *prototypes = api->declarations->prototypes;
    for (guint i = 0; i < prototypes->len; i++) {
        const Prototype *prototype = prototypes->pdata[i];
        if (prototype->file->is_own && g_hash_table_add(symbols, (char *)prototype->symbol))
            g_ptr_array_add(api->functions, function_new(api, prototype));
    }
    g_ptr_array_sort(api->functions, by_symbol);
}

// Up to the first underscore, or the first capital after a small letter.
static char *prefix_of(const char *name)
{
    size_t length = strspn(name, "_");
    while (name[length] && name[length] != '_' &&
           !(length && g_ascii_isupper(name[length]) && g_ascii_islower(name[length - 1])))
        length++;
    return g_strndup(name, name[length] ? length : 0);
}

bool api_has_prefix_of(const Api *api, const char *name)
{
    g_autofree char *prefix = prefix_of(name);
    return *prefix && g_hash_table_contains(api->prefixes, prefix);
}

static bool looks_private(const Api *api, const char *name)
{
    const char *const words[] = {"internal", "private", "priv",    "impl",      "helper",
                                 "detail",   "autoptr", "cleanup", "unchecked", NULL};
    return *name == '_' || g_str_has_suffix(name, "_") || strstr(name, "__") ||
           name_has_word(name, words) || !api_has_prefix_of(api, name);
}

static void mark_private_functions(Api *api)
{
    for (guint i = 0; i < api->functions->len; i++) {
        const ApiFunction *function = api->functions->pdata[i];
        if (function->refusal != DEFINED_IN_HEADER)
            g_hash_table_add(api->prefixes, prefix_of(function->name));
    }
    for (guint i = 0; i < api->functions->len; i++) {
        ApiFunction *function = api->functions->pdata[i];
        function->is_private |=
            function->refusal == DEFINED_IN_HEADER && looks_private(api, function->name);
    }
}

Api *api_new_take(Tokens *tokens, const char *const *headers)
{
    ownership_assign(tokens, headers);
    Api *api = g_new(Api, 1);
    *api = (Api){
        .tokens = tokens,
        .declarations = declarations_read(tokens),
        .functions = g_ptr_array_new_with_free_func(function_free),
        .constants = g_ptr_array_new_with_free_func(g_free),
        .sets = g_ptr_array_new_with_free_func((GDestroyNotify)constant_set_free),
        .type_shapes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
        .forms = forms_new(),
        .prefixes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .constants_by_expression = g_hash_table_new(g_str_hash, g_str_equal),
        .sets_by_enum = g_hash_table_new(NULL, NULL),
    };
    add_own_functions(api);
    if (!api->functions->len) {
        ownership_widen(tokens);
        add_own_functions(api);
    }
    mark_private_functions(api);
    return api;
}

void api_free(Api *api)
{
    if (!api)
        return;
    g_ptr_array_unref(api->functions);
    g_ptr_array_unref(api->constants);
    g_ptr_array_unref(api->sets);
    g_hash_table_unref(api->type_shapes);
    g_hash_table_unref(api->prefixes);
    g_hash_table_unref(api->constants_by_expression);
    g_hash_table_unref(api->sets_by_enum);
    names_free(api->constant_names);
    forms_free(api->forms);
    declarations_free(api->declarations);
    tokens_free(api->tokens);
    g_free(api);
}

Names *api_constant_names(Api *api)
{
    if (api->constant_names)
        return api->constant_names;
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < api->tokens->macros->len; i++) {
        const Macro *macro = api->tokens->macros->pdata[i];
        if (macro->may_be_number)
            g_ptr_array_add(names, (char *)macro->name);
    }
    g_ptr_array_extend(names, api->declarations->enumerators, NULL, NULL);
    return api->constant_names = names_new_take(names);
}

Names *api_function_names(const Api *api)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < api->functions->len; i++)
        g_ptr_array_add(names, (char *)((ApiFunction *)api->functions->pdata[i])->name);
    return names_new_take(names);
}

const char *api_intern(Api *api, const char *text)
{
    return interner_add(api->tokens->strings, text);
}

Constant *api_constant(Api *api, const char *expression)
{
    Constant *constant = g_hash_table_lookup(api->constants_by_expression, expression);
    if (!constant) {
        constant = g_new0(Constant, 1);
        constant->expression = api_intern(api, expression);
        g_ptr_array_add(api->constants, constant);
        g_hash_table_insert(api->constants_by_expression, (char *)constant->expression, constant);
    }
    return constant;
}

ConstantSet *api_add_set(Api *api, SetStyle style)
{
    ConstantSet *set = constant_set_new(style);
    g_ptr_array_add(api->sets, set);
    return set;
}

void shape_settle(Shape *shape)
{
    if (shape->enum_size && shape->enum_size->is_known)
        shape->size = CLAMP(shape->enum_size->value, 1, sizeof(uint64_t));
}

static Capture capture_for(const ApiFunction *function, const Parameter *parameter,
                           CaptureKind kind, unsigned moments)
{
    Capture capture = {kind, moments, parameter->first_value, 1,
                       .length_kind = parameter->length_kind};
    capture.length = MIN(parameter->length, UINT16_MAX);
    if (capture.length_kind == LENGTH_VALUE || capture.length_kind == LENGTH_POINTED) {
        const Parameter *length = &function->parameters[parameter->length];
        capture.length = length->first_value;
        capture.length_size = (type_pointee(length->type) ?: length->type)->real->size;
    }
    if (kind == CAPTURE_ELEMENTS) {
        capture.element_size = parameter->shape.size;
        if (capture.length_kind == LENGTH_NONE || parameter->shape.kind == SHAPE_STRING) {
            capture.length_kind = LENGTH_FIXED;
            capture.length = 1;
        }
    }
    return capture;
}

static void plan_walk(ApiFunction *function, Parameter *parameter)
{
    FunctionPlan *plan = &function->plan;
    parameter->capture = -1;
    if (plan->capture_count == CALLS_MAX_CAPTURES)
        return;
    unsigned moments = parameter == function_result(function) ? ON_EXIT
                       : form_has_output(parameter->form)     ? ON_ENTRY | ON_EXIT
                                                              : ON_ENTRY;
    parameter->capture = plan->capture_count;
    plan->captures[plan->capture_count++] =
        (Capture){parameter->type ? CAPTURE_WALK : CAPTURE_VARIADIC_WALK, moments,
                  parameter->first_value, .step = parameter->form->number};
}

static void plan_captures(ApiFunction *function, Parameter *parameter)
{
    if (parameter->form) {
        plan_walk(function, parameter);
        return;
    }
    FunctionPlan *plan = &function->plan;
    ShapeKind kind = parameter->shape.kind;
    bool is_result = parameter == function_result(function);
    unsigned moment = parameter->is_output || is_result ? ON_EXIT : ON_ENTRY;
    Capture captures[2];
    unsigned count = 0;
    // An output is read beforehand too, if it can be, to tell whether the call wrote anything.
    bool needs_result = is_result || (parameter->length_kind >= LENGTH_VALUE &&
                                      parameter->length == function->parameter_count);
    if (parameter->is_indirect)
        captures[count++] = capture_for(function, parameter, CAPTURE_ELEMENTS,
                                        needs_result ? ON_EXIT : moment | ON_ENTRY);
    if (kind == SHAPE_STRING)
        captures[count++] =
            capture_for(function, parameter,
                        parameter->is_indirect ? CAPTURE_POINTED_STRING : CAPTURE_STRING, moment);
    else if (kind == SHAPE_BYTES)
        captures[count++] = capture_for(function, parameter, CAPTURE_BYTES, moment);

    parameter->capture = -1;
    if (!count || plan->capture_count + count > CALLS_MAX_CAPTURES)
        return;
    parameter->capture = plan->capture_count;
    memcpy(plan->captures + plan->capture_count, captures, count * sizeof *captures);
    plan->capture_count += count;
}

void api_plan(Api *api)
{
    for (guint i = 0; i < api->sets->len; i++)
        constant_set_settle(api->sets->pdata[i]);
    forms_settle(api);
    for (guint i = 0; i < api->functions->len; i++) {
        ApiFunction *function = api->functions->pdata[i];
        for (unsigned j = 0; !function->refusal && j <= function->parameter_count; j++)
            shape_settle(&function->parameters[j].shape);
        for (unsigned j = 0; !function->refusal && j <= function->parameter_count; j++)
            plan_captures(function, &function->parameters[j]);
        if (!function->refusal && function->variadic.form)
            plan_walk(function, &function->variadic);
    }
}
