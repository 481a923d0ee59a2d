// The forms of structs. Only the compiler knows where their members are, so each offset and size is
// a constant to ask it for. Structs point to one another, so their members are filled in from a
// queue, not by recursion.
#include "base/error.h"
#include "trace/form.h"
#include "trace/infer.h"

enum { DEEPEST_UNNAMED = 8, LONGEST_SPELLING = 2000 };

static const char *intern_take(Api *api, char *taken)
{
    g_autofree char *text = taken;
    return api_intern(api, text);
}

const char *subject_spelling(Api *api, Subject subject)
{
    if (type_spelling(subject.type) || !subject.lvalue || strlen(subject.lvalue) > LONGEST_SPELLING)
        return type_spelling(subject.type);
    return intern_take(api, g_strdup_printf("__typeof__(%s)", subject.lvalue));
}

const char *member_offset_expression(Api *api, const char *spelling, const char *member)
{
    return intern_take(api, g_strdup_printf("__builtin_offsetof(%s, %s)", spelling, member));
}

static const Field *find_member(const Type *record, const char *name, unsigned depth)
{
    const GArray *fields = record->real->fields;
    for (guint i = 0; fields && depth < DEEPEST_UNNAMED && i < fields->len; i++) {
        const Field *field = &g_array_index(fields, Field, i);
        bool is_group = !field->name && !field->type->real->name && !type_pointee(field->type);
        const Field *found = is_group ? find_member(field->type, name, depth + 1) : NULL;
        if (found || g_strcmp0(field->name, name) == 0)
            return found ?: field;
    }
    return NULL;
}

const Field *struct_find_member(const Type *record, const char *name)
{
    return find_member(record, name, 0);
}

static bool points_to_own_type(const Type *record, const Field *field)
{
    return field->name && field->type->real->kind == TYPE_POINTER &&
           type_pointee(field->type)->real == record->real;
}

static bool points_back(const Field *field)
{
    const char *const words[] = {"prev", "previous", "parent", "owner", "last", "tail", NULL};
    return name_has_word(field->name, words);
}

const Field *struct_find_link(const Type *record)
{
    const GArray *fields = record->real->fields;
    for (guint i = 0; fields && i < fields->len; i++) {
        const Field *field = &g_array_index(fields, Field, i);
        if (points_to_own_type(record, field) && !points_back(field))
            return field;
    }
    return NULL;
}

Form *form_of_struct(Api *api, Subject subject, bool is_link)
{
    const Type *real = subject.type->real;
    Form *form = g_hash_table_lookup(api->forms->structs[is_link], real);
    const char *spelling = subject_spelling(api, subject);
    if (form || real->kind != TYPE_STRUCT || !real->fields || !spelling)
        return form;
    form = form_new(api, STEP_STRUCT);
    form->is_link = is_link;
    g_autofree char *size = g_strdup_printf("sizeof(%s)", spelling);
    form_defer(api, &form->step.size, size);
    g_hash_table_insert(api->forms->structs[is_link], (void *)real, form);
    g_array_append_vals(api->forms->pending, &(PendingStruct){form, real, spelling}, 1);
    return form;
}

typedef struct {
    Scope scope;
    Form *form;
    GHashTable *rules;  // or NULL
    const char *end;    // of the last member, as an expression; NULL if that is not known
    bool is_among_bits; // the last member was a bit-field
} Filler;

// A union says nothing of which member is in use, unless they are all alike.
static const Field *member_of_union(const Type *real)
{
    const GArray *fields = real->fields;
    for (guint i = 1; fields && i < fields->len; i++)
        if (g_array_index(fields, Field, i).type->real !=
            g_array_index(fields, Field, 0).type->real)
            return NULL;
    return fields && fields->len ? &g_array_index(fields, Field, 0) : NULL;
}

static Description guess(const Field *field, const Field *next)
{
    Description description = {.secrecy = infer_secrecy(field->name, field->type)};
    const Type *pointee = type_pointee(field->type);
    if (field->type->real->kind != TYPE_POINTER)
        return description;
    if (pointee->real->kind == TYPE_STRUCT && points_back(field))
        description.kind = SHAPE_HANDLE;
    if (pointee->real->is_character && pointee->is_const && next && next->name && !next->width &&
        infer_is_length(next, field->name)) {
        description.kind = SHAPE_STRING;
        description.length = next->name;
    }
    return description;
}

// Sets `inner` to NULL if the member cannot be shown.
static bool build_member(const Filler *filler, const Rule *rule, const Field *field,
                         const Field *next, Subject subject, Form **inner, GError **error)
{
    g_autoptr(GError) cause = NULL;
    *inner = rule ? form_build(&filler->scope, &rule->description, subject, &cause) : NULL;
    if (cause && rule->node) {
        g_propagate_prefixed_error(error, g_steal_pointer(&cause), "%s: ", field->name);
        return node_locate(rule->node, error);
    }
    Description description = guess(field, next);
    *inner = *inner ?: form_build(&filler->scope, &description, subject, NULL);
    return true;
}

static void add_bit_field(Filler *filler, const Field *field, Form *member)
{
    Api *api = filler->scope.api;
    static const Constant UNKNOWN;
    const Constant *before = filler->end ? api_constant(api, filler->end) : &UNKNOWN;
    g_autofree char *alignment = g_strdup_printf("__alignof__(%s)", filler->scope.record_spelling);
    BitField bits = {member, filler->is_among_bits ? NULL : before, api_constant(api, field->width),
                     api_constant(api, alignment), CLAMP(field->type->real->size, 1, 8)};
    g_array_append_val(api->forms->bit_fields, bits);
    filler->is_among_bits = true;
    if (member)
        member->offset = &UNKNOWN;
}

static bool add_member(Filler *filler, const Field *field, const Field *next, GError **error)
{
    Api *api = filler->scope.api;
    const char *spelling = filler->scope.record_spelling;
    g_autofree char *lvalue = g_strdup_printf("((%s *)0)->%s", spelling, field->name);
    const char *offset = member_offset_expression(api, spelling, field->name);
    const Rule *rule = filler->rules ? g_hash_table_lookup(filler->rules, field->name) : NULL;
    bool is_link = filler->form->is_link && points_to_own_type(filler->scope.record, field) &&
                   (field == struct_find_link(filler->scope.record) || points_back(field));
    bool is_left_out = is_link || (rule && rule->description.is_omitted);
    Form *inner = NULL, *member = NULL;
    if (!is_left_out &&
        !build_member(filler, rule, field, next,
                      (Subject){field->type, api_intern(api, lvalue), true}, &inner, error))
        return false;
    if (inner && (!field->width || inner->step.kind == STEP_NUMBER)) {
        member = form_new(api, STEP_MEMBER);
        member->name = field->name;
        member->inner = inner;
        member->offset = field->width ? NULL : api_constant(api, offset);
        form_add_part(filler->form, member);
    }
    filler->form->is_partial |= !member && !is_left_out;
    if (field->width) {
        add_bit_field(filler, field, member);
    } else {
        filler->end = intern_take(api, g_strdup_printf("%s + sizeof(%s)", offset, lvalue));
        filler->is_among_bits = false;
    }
    return true;
}

static bool add_members(Filler *filler, const Field *fields, size_t count, unsigned depth,
                        GError **error);

// The members of a struct or union without a name count as those of the one around it.
static bool add_unnamed(Filler *filler, const Type *real, unsigned depth, GError **error)
{
    const Field *fields = real->fields ? (Field *)real->fields->data : NULL;
    size_t count = fields ? real->fields->len : 0;
    if (real->kind != TYPE_STRUCT) {
        const Field *chosen = member_of_union(real);
        for (size_t i = 0; filler->rules && i < count; i++)
            if (fields[i].name && g_hash_table_contains(filler->rules, fields[i].name))
                chosen = &fields[i];
        fields = chosen;
        count = chosen != NULL;
    }
    bool is_shown = count && depth < DEEPEST_UNNAMED;
    filler->form->is_partial |= !is_shown;
    filler->end = NULL;
    filler->is_among_bits = false;
    bool is_sound = !is_shown || add_members(filler, fields, count, depth + 1, error);
    filler->end = NULL;
    filler->is_among_bits = false;
    return is_sound;
}

static bool add_members(Filler *filler, const Field *fields, size_t count, unsigned depth,
                        GError **error)
{
    for (size_t i = 0; i < count; i++) {
        const Field *field = &fields[i];
        const Type *real = field->type->real;
        bool is_sound = true;
        if (field->name)
            is_sound = add_member(filler, field, i + 1 < count ? field + 1 : NULL, error);
        else if (field->width)
            add_bit_field(filler, field, NULL);
        else if (!real->name && (real->kind == TYPE_STRUCT || real->kind == TYPE_OPAQUE))
            is_sound = add_unnamed(filler, real, depth, error);
        if (!is_sound)
            return false;
    }
    return true;
}

bool forms_complete(Api *api, GError **error)
{
    GArray *pending = api->forms->pending;
    for (guint i = 0; i < pending->len; i++) {
        PendingStruct next = g_array_index(pending, PendingStruct, i);
        Filler filler = {
            .scope = {api, .record = next.record, .record_spelling = next.spelling,
                      .is_nested = true},
            .form = next.form,
            .rules = g_hash_table_lookup(api->forms->rules, next.record),
            .end = "0",
        };
        const GArray *fields = next.record->fields;
        next.form->is_partial = api->forms->all->len > FORMS_MOST;
        if (!next.form->is_partial &&
            !add_members(&filler, (Field *)fields->data, fields->len, 0, error))
            return false;
    }
    g_array_set_size(pending, 0);
    return true;
}
