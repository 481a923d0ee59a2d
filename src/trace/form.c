#include "trace/form.h"

#include "base/error.h"

static void form_free(void *data)
{
    Form *form = data;
    g_clear_pointer(&form->parts, g_ptr_array_unref);
    g_free(form);
}

Forms *forms_new(void)
{
    Forms *forms = g_new(Forms, 1);
    *forms = (Forms){
        .all = g_ptr_array_new_with_free_func(form_free),
        .deferred = g_array_new(false, false, sizeof(Deferred)),
        .bit_fields = g_array_new(false, false, sizeof(BitField)),
        .pending = g_array_new(false, false, sizeof(PendingStruct)),
        .structs = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)},
        .tagged = g_hash_table_new(NULL, NULL),
        .rules = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
        .handles = g_hash_table_new(NULL, NULL),
        .choices = g_ptr_array_new_with_free_func((GDestroyNotify)choice_free),
    };
    g_ptr_array_add(forms->all, g_new0(Form, 1));
    return forms;
}

void forms_free(Forms *forms)
{
    if (!forms)
        return;
    g_ptr_array_unref(forms->all);
    g_array_unref(forms->deferred);
    g_array_unref(forms->bit_fields);
    g_array_unref(forms->pending);
    g_hash_table_unref(forms->structs[false]);
    g_hash_table_unref(forms->structs[true]);
    g_hash_table_unref(forms->tagged);
    g_hash_table_unref(forms->rules);
    g_hash_table_unref(forms->handles);
    g_ptr_array_unref(forms->choices);
    g_free(forms);
}

Form *form_new(Api *api, StepKind kind)
{
    Form *form = g_new0(Form, 1);
    form->step.kind = kind;
    form->number = api->forms->all->len;
    g_ptr_array_add(api->forms->all, form);
    return form;
}

Form *form_refuse(GError **error, const char *message)
{
    fail(error, TARE_ERROR_USAGE, "%s", message);
    return NULL;
}

void form_add_part(Form *form, Form *part)
{
    if (!form->parts)
        form->parts = g_ptr_array_new();
    g_ptr_array_add(form->parts, part);
}

void form_defer(Api *api, uint32_t *field, const char *expression)
{
    *field = 0;
    Deferred deferred = {field, api_constant(api, expression)};
    g_array_append_val(api->forms->deferred, deferred);
}

static uint64_t round_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit * unit;
}

// The System V rule: a bit-field follows on, unless it would cross a boundary of its type's size.
// That does not hold in a packed struct.
static void place_bit_fields(const GArray *bit_fields)
{
    uint64_t bit = 0;
    bool is_known = false;
    for (guint i = 0; i < bit_fields->len; i++) {
        const BitField *field = &g_array_index(bit_fields, BitField, i);
        if (field->before) {
            is_known = field->before->is_known;
            bit = 8 * field->before->value;
        }
        uint64_t width = field->width->value, unit = 8 * (uint64_t)field->unit;
        is_known &= field->width->is_known && width <= unit;
        bool is_packed = field->struct_alignment->value < field->unit;
        if (!width || (!is_packed && bit % unit + width > unit))
            bit = round_up(bit, unit);
        if (field->member && is_known && bit % 8 + width <= 64) {
            field->member->step.offset = bit / 8;
            field->member->step.bit_offset = bit % 8;
            field->member->step.bit_width = width;
            field->member->offset = NULL;
        }
        bit += width;
    }
}

static void link_parts(Form *form)
{
    uint32_t *link = &form->step.inner;
    for (guint i = 0; i < form->parts->len; i++) {
        Form *part = form->parts->pdata[i];
        if ((part->constant && !part->constant->is_known) ||
            (part->offset && !part->offset->is_known)) {
            form->is_partial = true;
            continue;
        }
        *link = part->number;
        link = &part->step.next;
    }
}

static void settle(Form *form)
{
    Step *step = &form->step;
    shape_settle(&form->shape);
    if (step->kind == STEP_NUMBER) {
        step->size = form->shape.size;
        step->is_real = form->shape.kind == SHAPE_REAL;
        step->is_signed = form->shape.is_signed;
    }
    if (form->constant)
        step->constant = form->constant->value;
    if (form->offset)
        step->offset = form->offset->value;
    if (form->inner)
        step->inner = form->inner->number;
    if (form->parts)
        link_parts(form);
}

// These take their size or their step from a form that may have been made after them.
static void settle_late(Form *form)
{
    const Form *inner = form->inner;
    if (form->step.kind == STEP_PAIR)
        form->step.size = inner->step.size;
    bool is_bare = form->step.kind == STEP_CHAIN && inner->parts && inner->parts->len == 1 &&
                   !inner->is_partial;
    if (is_bare)
        form->step.inner = inner->step.inner;
}

void forms_settle(Api *api)
{
    const Forms *forms = api->forms;
    for (guint i = 0; i < forms->deferred->len; i++) {
        const Deferred *deferred = &g_array_index(forms->deferred, Deferred, i);
        *deferred->field = deferred->constant->value;
    }
    place_bit_fields(forms->bit_fields);
    for (guint i = 1; i < forms->all->len; i++)
        settle(forms->all->pdata[i]);
    for (guint i = 1; i < forms->all->len; i++)
        settle_late(forms->all->pdata[i]);
}

bool form_has_output(const Form *form)
{
    StepKind kind = form->step.kind;
    if (kind == STEP_CASE || kind == STEP_MEMBER)
        return form_has_output(form->inner);
    bool is_shared = kind == STEP_CHOICE && form->step.length.source == OPERAND_SELF;
    bool has_options = (kind == STEP_CHOICE && !is_shared) || kind == STEP_ARGUMENTS;
    for (guint i = 0; has_options && form->parts && i < form->parts->len; i++)
        if (form_has_output(form->parts->pdata[i]))
            return true;
    return form->step.is_output;
}
