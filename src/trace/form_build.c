// A description is applied from the outside in: each pointer or list takes the words that concern
// it, and leaves the rest for what it points to.
#include "trace/form.h"
#include "trace/infer.h"
#include "trace/operand.h"

static const Type *named_type(Api *api, const char *text)
{
    return declarations_parse_type(api->declarations, text);
}

static Scope nested(const Scope *scope)
{
    Scope inner = *scope;
    inner.is_nested = true;
    inner.is_variadic = false;
    return inner;
}

// What is left of a description once a pointer has been followed.
static Description remainder_of(const Description *description)
{
    Description rest = *description;
    rest.direction = DIRECTION_NONE;
    rest.is_indirect = false;
    rest.room = rest.filled = NULL;
    rest.type = NULL;
    return rest;
}

static Subject pointee_of(Api *api, Subject subject)
{
    const char *spelling = subject_spelling(api, subject);
    g_autofree char *lvalue = spelling ? g_strdup_printf("(**(%s *)0)", spelling) : NULL;
    return (Subject){type_pointee(subject.type), lvalue ? api_intern(api, lvalue) : NULL, true};
}

static bool is_array(Subject subject)
{
    return subject.is_in_memory && subject.type->real->kind == TYPE_ARRAY;
}

static Form *pointer_form(const Scope *scope, StepKind kind, const Description *description,
                          Subject subject)
{
    Form *form = form_new(scope->api, kind);
    form->shape = infer_handle(scope->api, subject.type);
    form->step.size = sizeof(void *);
    form->step.is_output = !scope->is_nested && (description->direction == DIRECTION_OUT ||
                                                 (!description->direction && description->filled));
    return form;
}

// An array member ends with its struct's declaration, unless it is the flexible one at the end.
static void place_array(Api *api, Form *form, Subject subject)
{
    const char *spelling = subject_spelling(api, subject);
    form->step.is_inline = true;
    form->step.size = 0;
    if (!subject.type->real->has_dimension || !spelling)
        return;
    g_autofree char *size = g_strdup_printf("sizeof(%s)", spelling);
    form_defer(api, &form->step.size, size);
    form->step.room = (Operand){OPERAND_CONSTANT, sizeof(uint64_t)};
    form_defer(api, &form->step.room.where, size);
}

static TextKind text_kind_of(ShapeKind kind)
{
    if (kind == SHAPE_UTF16 || kind == SHAPE_UTF16_BE)
        return TEXT_UTF16;
    if (kind == SHAPE_BYTES || kind == SHAPE_UNTYPED)
        return TEXT_BYTES;
    return kind == SHAPE_STRING ? TEXT_STRING : kind == SHAPE_DATA ? TEXT_DATA : TEXT_SIZE_ONLY;
}

static Form *build_text(const Scope *scope, const Description *description, Subject subject,
                        GError **error)
{
    if (!type_pointee(subject.type))
        return form_refuse(error, "it is not a pointer");
    Form *form = pointer_form(scope, STEP_TEXT, description, subject);
    form->name = description->handle;
    form->shape.kind = description->kind;
    form->shape.secrecy = description->secrecy;
    scope->api->has_secrets |= description->secrecy != SECRECY_NONE;
    form->step.text_kind = text_kind_of(description->kind);
    if (!operands_resolve_extent(scope, description, &form->step, error))
        return NULL;
    if (is_array(subject))
        place_array(scope->api, form, subject);
    if (form->step.text_kind > TEXT_UTF16 && !form->step.length.source && !form->step.room.source)
        return form_refuse(error, "bytes need a length, as in bytes(size)");
    return form;
}

static Form *build_pointer(const Scope *scope, const Description *description, Subject subject,
                           GError **error)
{
    const Type *pointee = type_pointee(subject.type);
    if (!pointee)
        return form_refuse(error, "it is not a pointer");
    Form *form = pointer_form(scope, STEP_POINTER, description, subject);
    bool is_numeric = pointee->real->kind == TYPE_INTEGER || pointee->real->kind == TYPE_REAL;
    form->step.is_output |=
        !scope->is_nested && !description->direction && is_numeric && !pointee->is_const;
    Scope inner = nested(scope);
    Description rest = remainder_of(description),
                own = {.room = description->room,
                       .filled = description->room ? description->filled : NULL};
    form->inner = form_build(&inner, &rest, pointee_of(scope->api, subject), error);
    return form->inner && operands_resolve_extent(scope, &own, &form->step, error) ? form : NULL;
}

static Form *build_number(const Scope *scope, const Description *description, Subject subject,
                          GError **error)
{
    TypeKind kind = subject.type->real->kind;
    if (!type_pointee(subject.type) && kind != TYPE_INTEGER && kind != TYPE_REAL)
        return form_refuse(error, "its type cannot be shown; name another with 'as'");
    Form *form = form_new(scope->api, STEP_NUMBER);
    if (!description_shape(description, scope->api, subject.type, &form->shape, error))
        return NULL;
    if (form->shape.kind == SHAPE_STRING)
        form->shape.kind = SHAPE_HANDLE;
    return form;
}

static Form *build_struct(const Scope *scope, const Description *description, Subject subject,
                          GError **error)
{
    Api *api = scope->api;
    bool is_pointer = type_pointee(subject.type);
    Subject record = is_pointer ? pointee_of(api, subject) : subject;
    if (record.type->real->kind == TYPE_POINTER)
        return build_pointer(scope, description, subject, error);
    bool is_chain = is_pointer && description->reading == READ_CHAIN;
    Form *members = form_of_struct(api, record, is_chain);
    if (!members || (!is_pointer && !subject.is_in_memory))
        return form_refuse(error, "it does not point to a struct whose members the header gives");
    if (!is_pointer)
        return members;
    const Field *link = struct_find_link(record.type);
    if (is_chain && !link)
        return form_refuse(error, "a chain needs a member that points to the next struct");
    Form *form = pointer_form(scope, is_chain ? STEP_CHAIN : STEP_POINTER, description, subject);
    form->inner = members;
    form->is_object = description->reading == READ_OBJECT;
    form->shape.secrecy = description->secrecy;
    api->has_secrets |= description->secrecy != SECRECY_NONE;
    if (is_chain)
        form_defer(api, &form->step.offset,
                   member_offset_expression(api, subject_spelling(api, record), link->name));
    return operand_resolve(scope, description->room, false, &form->step.room, error) ? form : NULL;
}

static Form *build_list(const Scope *scope, const Description *description, Subject subject,
                        GError **error)
{
    Api *api = scope->api;
    if (!description->is_inline && !type_pointee(subject.type))
        return form_refuse(error, "a list needs a pointer, or 'inline'");
    if (!description->length && !description->room && !description->end && !is_array(subject))
        return form_refuse(error, "a list needs a length, 'within' or 'until'");
    Form *form = pointer_form(scope, STEP_LIST, description, subject);
    form->step.is_terminated = description->end;
    if ((description->end &&
         !(form->constant = description_constant(api, description->end, error))) ||
        !operands_resolve_extent(scope, description, &form->step, error))
        return NULL;

    Scope inner = nested(scope);
    Subject element = description->is_inline ? subject : pointee_of(api, subject);
    if (description->is_inline) {
        inner.is_variadic = scope->is_variadic;
        form->step.is_inline = true;
        form->step.is_output = false;
        form->step.size = 0;
    } else if (is_array(subject)) {
        place_array(api, form, subject);
    }
    Description rest = remainder_of(description);
    rest.is_list = rest.is_inline = false;
    rest.end = rest.each = NULL;
    rest.length = description->each;
    rest.has_own_length = description->each;
    form->inner = description->choice ? form_build_pair(&inner, &rest, element, error)
                                      : form_build(&inner, &rest, element, error);
    return form->inner ? form : NULL;
}

static Form *build_printf(const Scope *scope, const Description *description, Subject subject,
                          GError **error)
{
    static const struct {
        const char *type;
        ShapeKind kind;
    } CONVERSIONS[CONVERSION_COUNT] = {
        [CONVERSION_INT] = {"int"},
        [CONVERSION_LONG] = {"long"},
        [CONVERSION_UNSIGNED] = {"unsigned"},
        [CONVERSION_UNSIGNED_LONG] = {"unsigned long"},
        [CONVERSION_HEX] = {"unsigned", SHAPE_HEX},
        [CONVERSION_HEX_LONG] = {"unsigned long", SHAPE_HEX},
        [CONVERSION_CHARACTER] = {"int", SHAPE_CHARACTER},
        [CONVERSION_DOUBLE] = {"double"},
        [CONVERSION_LONG_DOUBLE] = {"long double"},
        [CONVERSION_POINTER] = {"void *"},
        [CONVERSION_STRING] = {"char *", SHAPE_STRING},
    };
    if (!scope->function || !description->length || scope->is_nested ||
        (subject.type && !type_is_argument_list(subject.type)))
        return form_refuse(error, "printf is for '...' or a va_list, as in printf(format)");
    const Parameter *format = function_find_parameter(scope->function, description->length, error);
    if (!format)
        return NULL;
    if (!format->type || !type_pointee(format->type) || format == function_result(scope->function))
        return form_refuse(error, "its format is not a string argument");
    Form *form = form_new(scope->api, STEP_PRINTF);
    form->step.is_inline = !subject.type;
    form->step.size = sizeof(void *);
    form->step.offset = scope->function->parameter_count;
    form->step.length = (Operand){OPERAND_ARGUMENT, sizeof(void *), .where = format->first_value};
    for (const char *letter = description->handle ?: ""; *letter; letter++)
        form->step.constant |= letter_bit(*letter);
    for (size_t i = 0; i < CONVERSION_COUNT; i++) {
        Description plain = {.kind = CONVERSIONS[i].kind, .secrecy = description->secrecy};
        Form *conversion =
            form_build(scope, &plain, (Subject){named_type(scope->api, CONVERSIONS[i].type)}, NULL);
        form->inner = form->inner ?: conversion;
    }
    return form;
}

// With no word for its kind, a value is shown as its type suggests.
static Description complete(const Scope *scope, const Description *given, Subject subject)
{
    Description description = *given;
    const Type *real = subject.type->real, *pointee = type_pointee(subject.type);
    if (given->kind || given->reading || given->constants || given->choice || given->is_list ||
        given->is_indirect || given->length)
        return description;
    bool is_asked_for = given->type || given->direction;
    bool is_string = infer_shape(scope->api, subject.type).kind == SHAPE_STRING;
    if (is_string && (is_array(subject) || pointee->is_const || is_asked_for || given->secrecy))
        description.kind = SHAPE_STRING;
    else if (is_array(subject))
        description.is_list = true;
    else if (real->kind == TYPE_STRUCT)
        description.reading = READ_STRUCT;
    else if (pointee && pointee->real->kind == TYPE_STRUCT && pointee->real->fields &&
             (is_asked_for ||
              (subject.is_in_memory && infer_shows_members(scope->api, subject.type))))
        description.reading = infer_is_chain(pointee) ? READ_CHAIN : READ_STRUCT;
    return description;
}

static bool describes_pointee(const Description *description, const Type *pointee)
{
    TypeKind element = pointee ? pointee->real->kind : TYPE_VOID;
    if (description_is_text(description))
        return element == TYPE_POINTER;
    bool is_numeric = element == TYPE_INTEGER || element == TYPE_REAL;
    if (description->kind == SHAPE_HANDLE || description->kind == SHAPE_BUFFER)
        return description->direction && (is_numeric || element == TYPE_POINTER);
    return (pointee && description->direction) ||
           (is_numeric && (description->type || description_is_numeric(description)));
}

static const Type *variadic_type(Api *api, const Description *description)
{
    if (description->kind == SHAPE_STRING)
        return named_type(api, "char *");
    if (description->kind >= SHAPE_HANDLE && description->kind != SHAPE_UNTYPED)
        return named_type(api, "void *");
    return named_type(api, description->direction ? "int *" : "int");
}

Form *form_build(const Scope *scope, const Description *given, Subject subject, GError **error)
{
    if (given->type)
        subject = (Subject){given->type, .is_in_memory = subject.is_in_memory};
    if (given->reading == READ_PRINTF)
        return build_printf(scope, given, subject, error);
    if (given->choice && !given->is_list)
        return form_build_choice(scope, given, subject, error);
    subject.type = subject.type ?: variadic_type(scope->api, given);

    Description description = complete(scope, given, subject);
    const Type *pointee = type_pointee(subject.type);
    bool is_text =
        description_is_text(&description) && (description.kind != SHAPE_UNTYPED || pointee);
    if (description.is_indirect)
        return build_pointer(scope, &description, subject, error);
    if (description.is_list || (description.length && !is_text) || (is_array(subject) && !is_text))
        return build_list(scope, &description, subject, error);
    if (description.reading)
        return build_struct(scope, &description, subject, error);
    if (describes_pointee(&description, pointee))
        return build_pointer(scope, &description, subject, error);
    return (is_text ? build_text : build_number)(scope, &description, subject, error);
}
