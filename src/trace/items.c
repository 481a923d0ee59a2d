// The traced program could have overwritten the items, so nothing about them is taken for granted.
// Where they stop, because they are damaged or the recorder ran out of room, "..." is shown.
#include "trace/items.h"

#include "base/cursor.h"
#include "trace/form.h"
#include "trace/literal.h"
#include "trace/render.h"

#include <inttypes.h>

enum { DEEPEST = 2 * WALK_MAX_NESTING };

typedef struct {
    ItemKind kind;
    const Form *form; // NULL once the items have stopped
    Captured payload;
} Entry;

typedef struct {
    const Renderer *renderer;
    const Call *call;
    Cursor cursor, outputs;
    bool is_from_library;
    unsigned depth;
    Captured before; // the memory of the output that is being shown, as the call found it
    Secrecy secrecy; // of the struct that it is in, which holds for all texts there
} Reader;

static Cursor cursor_of(const Captured *captured)
{
    return cursor_over(captured->bytes, captured->outcome == CAPTURED_NOTHING ? 0 : captured->size);
}

static Entry take_entry(const Call *call, Cursor *cursor)
{
    const GPtrArray *forms = call->api->forms->all;
    uint32_t step = cursor_u32(cursor), rest = cursor_u32(cursor);
    uint16_t size = rest;
    uint8_t kind = rest >> 16;
    const uint8_t *bytes = cursor_bytes(cursor, ((uint64_t)size + 7) / 8 * 8);
    if (cursor->overrun || !step || step >= forms->len || kind > ITEM_MORE) {
        *cursor = cursor_over(NULL, 0);
        return (Entry){ITEM_MORE};
    }
    return (Entry){
        kind, forms->pdata[step], {bytes, size, rest >> 24 ? CAPTURED_CUT : CAPTURED_WHOLE}};
}

static Entry peek_entry(const Reader *reader)
{
    Cursor cursor = reader->cursor;
    return take_entry(reader->call, &cursor);
}

static uint64_t word_of(const Entry *entry)
{
    uint64_t word = 0;
    if (entry->payload.size)
        memcpy(&word, entry->payload.bytes, MIN(entry->payload.size, sizeof word));
    return word;
}

static void append(const Reader *reader, const char *text)
{
    literal_append_text(reader->renderer->out, text);
}

static void append_number(const Reader *reader, const Entry *entry)
{
    const Shape *shape = &entry->form->shape;
    uint64_t word = word_of(entry);
    if (!shape->size || (is_long_double(shape) && entry->payload.size < sizeof(long double)))
        render_word(reader->renderer, "?");
    else if (is_long_double(shape))
        render_long_double(reader->renderer, entry->payload.bytes);
    else if (entry->form->step.kind == STEP_NUMBER || shape->kind != SHAPE_UNTYPED)
        render_scalar(reader->renderer, reader->call, shape, scalar_load(&word, shape),
                      reader->is_from_library);
    else
        render_scalar(reader->renderer, reader->call,
                      &(Shape){SHAPE_HANDLE, shape->size, .handle = shape->handle}, word, false);
}

static void append_text(const Reader *reader, const Entry *entry)
{
    Shape shape = entry->form->shape;
    shape.secrecy = MAX(shape.secrecy, reader->secrecy);
    size_t size = entry->payload.size;
    bool is_word = size && size <= sizeof(uint64_t) && !(size & (size - 1));
    if (shape.kind != SHAPE_UNTYPED || !is_word || entry->payload.outcome != CAPTURED_WHOLE) {
        render_text(reader->renderer, &shape, &entry->payload);
        return;
    }
    shape.size = size;
    render_either(reader->renderer, "&", "");
    render_scalar(reader->renderer, reader->call, &shape, word_of(entry), false);
}

static void append_value(Reader *reader);

// How many elements of an output list the call has written, as far as its memory tells.
static size_t count_written(Reader *reader, const Entry *list)
{
    Captured before = reader->before, after = list->payload;
    size_t stride = list->form->inner ? list->form->inner->step.size : 0, end = after.size;
    reader->before = (Captured){0};
    if (!stride || !end || before.size != end)
        return SIZE_MAX;
    while (end && before.bytes[end - 1] == after.bytes[end - 1])
        end--;
    bool may_go_on = after.size == WALK_MAX_SNAPSHOT && end + stride > after.size;
    return may_go_on ? SIZE_MAX : (end + stride - 1) / stride;
}

// Up to and including the end of the list or struct that it is in.
static void skip_rest(Reader *reader)
{
    for (unsigned depth = 1; depth;) {
        Entry entry = take_entry(reader->call, &reader->cursor);
        depth += entry.kind == ITEM_LIST || entry.kind == ITEM_STRUCT;
        depth = entry.form ? depth - (entry.kind == ITEM_END) : 0;
    }
}

// If a call changed nothing, it wrote what was there already. For handles, that ends at the first
// that no call has given out.
static bool is_leftover(const Reader *reader, size_t index, size_t written_count)
{
    if (written_count)
        return index >= written_count;
    Entry entry = peek_entry(reader);
    return index && entry.kind == ITEM_NUMBER && entry.form->shape.kind == SHAPE_HANDLE &&
           !handles_find_kind(reader->renderer->handles, reader->call->origin, word_of(&entry));
}

static void append_list(Reader *reader, const Entry *list)
{
    size_t written_count = count_written(reader, list);
    append(reader, "[");
    for (size_t i = 0;; i++) {
        Entry next = peek_entry(reader);
        if (is_leftover(reader, i, written_count)) {
            skip_rest(reader);
            break;
        }
        if (next.form && next.kind != ITEM_END) {
            append(reader, i ? ", " : "");
            append_value(reader);
            continue;
        }
        take_entry(reader->call, &reader->cursor);
        if (!next.form || next.payload.outcome == CAPTURED_CUT) {
            append(reader, i ? ", " : "");
            render_word(reader->renderer, "...");
        }
        break;
    }
    append(reader, "]");
}

static void append_members(Reader *reader, bool is_first, bool is_partial)
{
    Entry entry;
    while ((entry = take_entry(reader->call, &reader->cursor)).kind == ITEM_NAME) {
        char numbered[32];
        g_snprintf(numbered, sizeof numbered, "arg%" PRIu64,
                   entry.form->step.offset + word_of(&entry) + 1);
        render_name(reader->renderer, entry.form->name ?: numbered, is_first);
        append_value(reader);
        is_first = false;
    }
    if (is_partial || entry.kind != ITEM_END || entry.payload.outcome == CAPTURED_CUT)
        render_either(reader->renderer, is_first ? "..." : ", ...", "");
}

// JSON has {"KEY": value}, and a key without a name is a string there too.
static void append_pair(Reader *reader)
{
    const Renderer *renderer = reader->renderer;
    Entry key = take_entry(reader->call, &reader->cursor);
    const Shape *shape = key.form ? &key.form->shape : NULL;
    const char *name = shape && shape->constants
                           ? constant_set_find(shape->constants, word_of(&key), shape->size)
                           : NULL;
    g_autofree char *number = name ? NULL : g_strdup_printf("0x%" PRIx64, word_of(&key));
    render_either(renderer, "", "{");
    render_name(renderer, name ?: number, true);
    append_value(reader);
    render_either(renderer, "", "}");
}

static void append_output(Reader *reader, const Entry *entry)
{
    Reader output = {reader->renderer, reader->call,  reader->outputs, cursor_over(NULL, 0), true,
                     reader->depth,    entry->payload};
    if (call_has_failed(reader->call) || !peek_entry(&output).form) {
        render_either(reader->renderer, "&?", "\"?\"");
        return;
    }
    append_value(&output);
    reader->outputs = output.cursor;
}

// JSON has an object as {"handle": NAME, "members": {...}}.
static void append_pointer(Reader *reader, const Entry *entry)
{
    bool is_object = entry->form->is_object;
    render_either(reader->renderer, is_object ? "" : "&", is_object ? "{\"handle\": " : "");
    if (is_object) {
        append_number(reader, entry);
        render_either(reader->renderer, "", ", \"members\": ");
    }
    append_value(reader);
    render_either(reader->renderer, "", is_object ? "}" : "");
}

static void append_entry(Reader *reader, const Entry *entry)
{
    const Renderer *renderer = reader->renderer;
    switch (entry->kind) {
    case ITEM_NUMBER:
        append_number(reader, entry);
        break;
    case ITEM_TEXT:
        append_text(reader, entry);
        break;
    case ITEM_SIZE: {
        g_autofree char *size =
            g_strdup_printf("<%" PRIu64 " %s>", word_of(entry), entry->form->name ?: "bytes");
        render_word(renderer, size);
        break;
    }
    case ITEM_POINTER:
        append_pointer(reader, entry);
        break;
    case ITEM_LIST:
        append_list(reader, entry);
        break;
    case ITEM_STRUCT:
        append(reader, "{");
        append_members(reader, true, entry->form->is_partial);
        append(reader, "}");
        break;
    case ITEM_PAIR:
        append_pair(reader);
        break;
    case ITEM_OUTPUT:
        append_output(reader, entry);
        break;
    default:
        render_word(renderer, entry->kind == ITEM_MORE ? "..." : "?");
    }
}

static void append_value(Reader *reader)
{
    if (++reader->depth > DEEPEST)
        reader->cursor = cursor_over(NULL, 0);
    Entry entry = take_entry(reader->call, &reader->cursor);
    Secrecy outer = reader->secrecy;
    reader->secrecy = MAX(outer, entry.form ? entry.form->shape.secrecy : SECRECY_NONE);
    append_entry(reader, &entry);
    reader->secrecy = outer;
    reader->depth--;
}

static Reader reader_of(const Renderer *renderer, const Call *call, const Parameter *parameter)
{
    Cursor on_entry = cursor_of(&call->on_entry[parameter->capture]);
    Cursor on_exit = cursor_of(&call->on_exit[parameter->capture]);
    if (parameter == function_result(call->function))
        return (Reader){renderer, call, on_exit, cursor_over(NULL, 0), true};
    return (Reader){renderer, call, on_entry, on_exit};
}

void items_render(const Renderer *renderer, const Call *call, const Parameter *parameter)
{
    Reader reader = reader_of(renderer, call, parameter);
    append_value(&reader);
}

void items_render_variadic(const Renderer *renderer, const Call *call)
{
    Reader reader = reader_of(renderer, call, &call->function->variadic);
    append_members(&reader, !call->function->parameter_count, false);
}

// Each member's name comes just before its value, and holds until the end of that.
static void visit_constants(const Call *call, Cursor cursor, ConstantVisitor *visit, void *data)
{
    const char *member = NULL;
    for (Entry entry; (entry = take_entry(call, &cursor)).form;) {
        const Shape *shape = &entry.form->shape;
        if (entry.kind == ITEM_NAME || entry.kind == ITEM_END)
            member = entry.kind == ITEM_NAME ? entry.form->name : NULL;
        else if (entry.kind == ITEM_LIST && entry.payload.size)
            return; // it may hold leftovers
        else if (entry.kind == ITEM_NUMBER && shape_has_constants(shape))
            visit(member, shape, scalar_extend(word_of(&entry), shape), data);
    }
}

void items_visit_constants(const Call *call, const Parameter *parameter, ConstantVisitor *visit,
                           void *data)
{
    Reader reader = reader_of(NULL, call, parameter);
    visit_constants(call, reader.cursor, visit, data);
    if (!call_has_failed(call))
        visit_constants(call, reader.outputs, visit, data);
}
