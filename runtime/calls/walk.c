#include "walk.h"

#include "binding.h"
#include "walker.h"

static void walk(Walker *walker, const Step *step, Place *place);

static const Step *inner_of(const Walker *walker, const Step *step)
{
    return &walker->steps[step->inner];
}

static uint64_t lowest(uint64_t value, unsigned size)
{
    return size < sizeof value ? value & ((UINT64_C(1) << 8 * size) - 1) : value;
}

// `self` is the address of the value that is being read.
static bool evaluate(Walker *walker, const Operand *operand, uintptr_t self, uint64_t *value)
{
    uintptr_t address = self;
    if (operand->source == OPERAND_NONE)
        return false;
    if (operand->source == OPERAND_CONSTANT || operand->source == OPERAND_KEY) {
        *value = operand->source == OPERAND_KEY ? walker->key : operand->where;
        return true;
    }
    if (operand->source == OPERAND_CALL)
        return binding_call_beside(walker->call, operand->where, value);
    if (operand->source == OPERAND_ARGUMENT)
        address = (uintptr_t)&walker->call->tare_values[operand->where];
    else if (operand->source == OPERAND_MEMBER)
        address = walker->enclosing + operand->where;
    if (operand->is_pointed) {
        if (!walker_read(walker, address, sizeof(void *), value) || !*value)
            return false;
        address =
            *value + operand->offset + (operand->is_indexed ? walker->index * operand->size : 0);
    }
    return walker_read(walker, address, operand->size, value);
}

// Negative if there is none.
static int64_t amount(Walker *walker, const Operand *operand)
{
    uint64_t value = 0;
    if (!evaluate(walker, operand, 0, &value))
        return -1;
    return operand->size == sizeof(int32_t) ? (int32_t)value : (int64_t)value;
}

static int64_t lesser(int64_t amount, int64_t other)
{
    return amount < 0 || (other >= 0 && other < amount) ? other : amount;
}

// How many elements of that size there are, or negative if nothing says so.
static int64_t count_of(Walker *walker, const Step *step, uint32_t element_size)
{
    int64_t length = amount(walker, &step->length), room = amount(walker, &step->room);
    int64_t filled = walker->is_exit ? amount(walker, &step->filled) : -1;
    for (size_t i = 0; i < WALK_MAX_SCALES; i++) {
        int64_t scale = amount(walker, &step->scales[i]);
        if (length >= 0 && scale >= 0 && __builtin_mul_overflow(length, scale, &length))
            length = INT64_MAX;
    }
    if (room < 0)
        return lesser(length, filled);
    return lesser(length, lesser(room, filled) / (element_size ?: 1));
}

// Whether the call was given nowhere to say how much of an output it has used.
static bool is_fill_unknown(Walker *walker, const Step *step)
{
    return step->is_output && step->filled.is_pointed &&
           !evaluate(walker, &step->filled, 0, &(uint64_t){0});
}

static void add_with_snapshot(Walker *walker, ItemKind kind, const Step *step, uintptr_t address)
{
    size_t size = 0;
    if (step->kind == STEP_LIST && is_fill_unknown(walker, step)) {
        uint32_t stride = inner_of(walker, step)->size;
        int64_t count = lesser(count_of(walker, step, stride), WALK_MAX_ELEMENTS);
        size = lesser(count * stride, WALK_MAX_SNAPSHOT);
    }
    Item *item = walker_add(walker, kind, step, size);
    for (size_t i = item ? walker_copy(walker, item + 1, address, size) : size; i < size; i++)
        ((uint8_t *)(item + 1))[i] = 0;
}

static bool is_terminator(Walker *walker, const Step *list, const Place *place)
{
    const Step *element = inner_of(walker, list);
    VariadicList rest = place->list ? *place->list : (VariadicList){0};
    uintptr_t address = place_take(&(Place){place->address, place->list ? &rest : NULL}, element);
    unsigned size = element->size < sizeof(uint64_t) ? element->size : sizeof(uint64_t);
    uint64_t value = 0;
    return list->is_terminated && walker_read(walker, address, size, &value) &&
           value == lowest(list->constant, size);
}

static bool can_read(Walker *walker, uintptr_t address)
{
    return walker_read(walker, address, 1, &(uint64_t){0});
}

// Leaves the place after the list. Returns whether it stopped short of the end.
static bool walk_elements(Walker *walker, const Step *step, Place *place, int64_t count)
{
    const Step *element = inner_of(walker, step);
    uintptr_t start = place->address;
    for (size_t i = 0; !walker->is_full; i++) {
        // A pair takes more room than its size, which is its key's.
        if (count >= 0 && (element->kind == STEP_PAIR && !place->list
                               ? (place->address - start) / (element->size ?: 1)
                               : i) >= (uint64_t)count)
            return false;
        if (is_terminator(walker, step, place)) {
            place_take(place, element);
            return false;
        }
        if (i == WALK_MAX_ELEMENTS || (!place->list && !can_read(walker, place->address)))
            return true;
        walker->index = i;
        walker->has_lost_place = false;
        walk(walker, element, place);
        if (walker->has_lost_place)
            return true;
    }
    return true;
}

static void walk_list(Walker *walker, const Step *step, Place *place)
{
    int64_t count = count_of(walker, step, inner_of(walker, step)->size);
    if (!step->is_inline &&
        ((count < 0 && !step->is_terminated) || (count && !can_read(walker, place->address)))) {
        walker_add_word(walker, ITEM_NUMBER, step, place->address);
        return;
    }
    size_t outer_index = walker->index;
    add_with_snapshot(walker, ITEM_LIST, step, place->address);
    walker_add_end(walker, step, walk_elements(walker, step, place, count));
    walker->index = outer_index;
    walker->has_lost_place = false;
}

static void walk_chain(Walker *walker, const Step *step, uint64_t address)
{
    uint64_t landmark = 0; // an earlier link; meeting it again shows a ring
    walker_add(walker, ITEM_LIST, step, 0);
    for (size_t i = 1; address && address != landmark && i <= WALK_MAX_ELEMENTS; i++) {
        uint64_t next = 0;
        if (walker->is_full || !walker_read(walker, address + step->offset, sizeof next, &next))
            break;
        walk(walker, inner_of(walker, step), &(Place){address});
        landmark = i & (i - 1) ? landmark : address;
        address = next;
    }
    walker_add_end(walker, step, address != 0);
}

static void walk_text(Walker *walker, const Step *step, uintptr_t address)
{
    int64_t length = count_of(walker, step, 1);
    bool is_unsaid = step->length.is_indexed && step->text_kind == TEXT_STRING && !length;
    bool may_hold_leftovers = step->text_kind >= TEXT_BYTES && !step->length.source &&
                              length > (int64_t)sizeof(uint64_t) && is_fill_unknown(walker, step);
    if (may_hold_leftovers)
        walker_add_word(walker, ITEM_SIZE, step, length);
    else
        walker_add_text(walker, step, address, is_unsaid ? -1 : length);
}

// Some drivers answer with a narrower integer than their specification has.
static void walk_single(Walker *walker, const Step *step, uintptr_t address)
{
    const Step *inner = inner_of(walker, step);
    int64_t room = count_of(walker, step, 1);
    uint64_t narrow = 0;
    walker_add_word(walker, ITEM_POINTER, step, address);
    if (room < 0 || room >= inner->size)
        walk(walker, inner, &(Place){address});
    else if (room && inner->kind == STEP_NUMBER && !inner->is_real &&
             walker_read(walker, address, room, &narrow))
        walker_add_word(walker, ITEM_NUMBER, inner, narrow);
    else
        walker_add(walker, ITEM_UNKNOWN, inner, 0);
}

static void walk_pointee(Walker *walker, const Step *step, uintptr_t address)
{
    if (step->kind == STEP_TEXT) {
        walk_text(walker, step, address);
    } else if (step->kind == STEP_LIST) {
        walk_list(walker, step, &(Place){address});
    } else if (!can_read(walker, address)) {
        walker_add_word(walker, ITEM_NUMBER, step, address);
    } else if (step->kind == STEP_CHAIN) {
        walk_chain(walker, step, address);
    } else {
        walk_single(walker, step, address);
    }
}

// Entry and exit meet the same outputs in the same order, since both depend only on arguments.
static void walk_pointer(Walker *walker, const Step *step, uintptr_t slot)
{
    uint64_t address = 0;
    if (!walker_read(walker, slot, sizeof address, &address) || !address) {
        walker_add_number(walker, step, slot);
    } else if (step->is_output && !walker->is_exit) {
        add_with_snapshot(walker, ITEM_OUTPUT, step, address);
    } else if (walker->pointer_depth == WALK_MAX_POINTERS && step->kind != STEP_TEXT) {
        walker_add(walker, ITEM_MORE, step, 0);
    } else if (step->is_output || !walker->is_muted) {
        bool was_muted = walker->is_muted;
        walker->is_muted = false;
        walker->pointer_depth++;
        walk_pointee(walker, step, address);
        walker->pointer_depth--;
        walker->is_muted = was_muted;
    }
}

static void walk_bits(Walker *walker, const Step *member, uintptr_t address)
{
    const Step *number = inner_of(walker, member);
    unsigned end = member->bit_offset + member->bit_width, spare = 64 - member->bit_width;
    uint64_t bits = 0;
    if (!walker_read(walker, address, (end + 7) / 8, &bits)) {
        walker_add(walker, ITEM_UNKNOWN, number, 0);
        return;
    }
    bits <<= 64 - end;
    walker_add_word(walker, ITEM_NUMBER, number,
                    number->is_signed ? (uint64_t)((int64_t)bits >> spare) : bits >> spare);
}

static void walk_member(Walker *walker, const Step *member, uintptr_t enclosing)
{
    uintptr_t outer = walker->enclosing;
    walker->enclosing = enclosing;
    if (member->bit_width)
        walk_bits(walker, member, enclosing + member->offset);
    else
        walk(walker, inner_of(walker, member), &(Place){enclosing + member->offset});
    walker->enclosing = outer;
    walker->has_lost_place = false;
}

static void walk_members(Walker *walker, const Step *step, Place *place)
{
    bool is_struct = step->kind == STEP_STRUCT;
    uintptr_t address = is_struct ? place_take(place, step) : 0;
    if (is_struct)
        walker_add(walker, ITEM_STRUCT, step, 0);
    for (uint32_t i = step->inner; i && !walker->is_full; i = walker->steps[i].next) {
        const Step *member = &walker->steps[i];
        walker_add(walker, ITEM_NAME, member, 0);
        if (is_struct)
            walk_member(walker, member, address);
        else
            walk(walker, inner_of(walker, member), place);
    }
    walker_add_end(walker, step, false);
}

static void walk_choice(Walker *walker, const Step *step, Place *place)
{
    uint64_t selector = 0;
    bool is_known = evaluate(walker, &step->length, place->address, &selector);
    if (step->constant)
        selector &= step->constant;
    for (uint32_t i = step->inner; i; i = walker->steps[i].next) {
        const Step *option = &walker->steps[i];
        if (option->is_default ||
            (is_known && selector == lowest(option->constant, step->length.size))) {
            walk(walker, inner_of(walker, option), place);
            return;
        }
    }
    walker_add(walker, ITEM_MORE, step, 0);
    walker->has_lost_place = true;
}

// In memory, a value has at least as much room as its key.
static void walk_pair(Walker *walker, const Step *step, Place *place)
{
    const Step *key = inner_of(walker, step);
    uintptr_t address = place_take(place, key), least_end = place->address + key->size;
    walker_add(walker, ITEM_PAIR, step, 0);
    walker_add_number(walker, key, address);
    walker_read(walker, address, key->size, &walker->key);
    walk(walker, &walker->steps[step->next], place);
    if (place->address < least_end)
        place->address = least_end;
}

static void walk_printf(Walker *walker, const Step *step, Place *place)
{
    uint64_t format = 0, address = 0;
    VariadicList list;
    evaluate(walker, &step->length, 0, &format);
    if (step->is_inline)
        walker_add_formatted(walker, step, format, place);
    else if (walker_read(walker, place_take(place, step), sizeof address, &address) &&
             walker_copy(walker, &list, address, sizeof list) == sizeof list)
        walker_add_formatted(walker, step, format, &(Place){.list = &list});
    else
        walker_add(walker, ITEM_UNKNOWN, step, 0);
}

static void walk_inline(Walker *walker, const Step *step, Place *place)
{
    // An array member has a size of its own. A list among arguments or pairs ends where it ends.
    Place own = step->size ? (Place){place_take(place, step)} : *place;
    if (step->kind == STEP_TEXT)
        walk_text(walker, step, own.address);
    else
        walk_list(walker, step, step->size ? &own : place);
}

static void walk(Walker *walker, const Step *step, Place *place)
{
    if (++walker->nesting > WALK_MAX_NESTING) {
        walker_add(walker, ITEM_MORE, step, 0);
        walker->has_lost_place = true;
    } else if (step->kind == STEP_NUMBER) {
        walker_add_number(walker, step, place_take(place, step));
    } else if (step->kind == STEP_STRUCT || step->kind == STEP_ARGUMENTS) {
        walk_members(walker, step, place);
    } else if (step->kind == STEP_MEMBER) { // all that a chain shows of its struct
        walk_member(walker, step, place->address);
    } else if (step->kind == STEP_CHOICE) {
        walk_choice(walker, step, place);
    } else if (step->kind == STEP_PAIR) {
        walk_pair(walker, step, place);
    } else if (step->kind == STEP_PRINTF) {
        walk_printf(walker, step, place);
    } else if (step->is_inline) {
        walk_inline(walker, step, place);
    } else {
        walk_pointer(walker, step, place_take(place, step));
    }
    walker->nesting--;
}

size_t walk_write(uint8_t *out, const Capture *capture, const TareCall *call,
                  const Control *control, bool is_exit)
{
    Walker walker = {
        .steps = control_steps(control),
        .call = call,
        .text_limit = control->capture_limit,
        .at = out,
        .end = out + WALK_MAX_BYTES,
        .is_exit = is_exit,
        .is_muted = is_exit && capture->moments & ON_ENTRY,
    };
    const FunctionPlan *plan = &control->plans[call->tare_function];
    walker_trust(&walker, call->tare_values, (plan->argument_count + 1) * sizeof(TareValue));
    Place place = {(uintptr_t)&call->tare_values[capture->pointer]};
    VariadicList rest;
    if (capture->kind == CAPTURE_VARIADIC_WALK) {
        const VariadicRegisters *registers = call->tare_registers;
        rest = variadic_list(registers, plan->argument_count);
        walker_trust(&walker, registers, sizeof *registers);
        place.list = &rest;
    }
    walk(&walker, &walker.steps[capture->step], &place);
    return walker.at - out;
}
