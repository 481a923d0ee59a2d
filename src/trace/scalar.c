#include "trace/scalar.h"

#include "trace/literal.h"

#include <inttypes.h>
#include <math.h>

enum { SENTINEL_RANGE = 4096 }; // pointers such as (void *)-1 are marks, not addresses

int64_t scalar_extend(uint64_t value, const Shape *shape)
{
    unsigned spare = 64 - 8 * MIN(shape->size, sizeof value);
    return shape->is_signed ? (int64_t)(value << spare) >> spare
                            : (int64_t)lowest_bytes(value, shape->size);
}

static void append_quote(const Renderer *renderer)
{
    if (renderer->is_json)
        g_string_append_c(renderer->out, '"');
}

void render_word(const Renderer *renderer, const char *word)
{
    append_quote(renderer);
    literal_append_text(renderer->out, word);
    append_quote(renderer);
}

void render_either(const Renderer *renderer, const char *text, const char *json)
{
    literal_append_text(renderer->out, renderer->is_json ? json : text);
}

static bool append_constant(const Renderer *renderer, const Shape *shape, uint64_t value)
{
    size_t before = renderer->out->len;
    append_quote(renderer);
    if (!constant_set_append(shape->constants, value, shape->size, renderer->out)) {
        g_string_truncate(renderer->out, before);
        return false;
    }
    append_quote(renderer);
    return true;
}

static void append_address(const Renderer *renderer, const Call *call, const Shape *shape,
                           uint64_t address, bool is_from_library)
{
    bool is_pointer = shape->size == sizeof(void *);
    if (!address) {
        render_either(renderer, is_pointer ? "NULL" : "0", is_pointer ? "null" : "0");
    } else if (is_pointer ? address + SENTINEL_RANGE < 2 * SENTINEL_RANGE
                          : (int64_t)address == -1) {
        literal_append_signed(renderer->out, address);
    } else if (shape->kind == SHAPE_BUFFER) {
        render_word(renderer, "buffer");
    } else {
        append_quote(renderer);
        literal_append_text(renderer->out, shape->handle);
        g_string_append_c(renderer->out, '#');
        literal_append_unsigned(renderer->out, handles_number(renderer->handles, call->origin,
                                                              shape, address, is_from_library));
        append_quote(renderer);
    }
}

static void append_real(const Renderer *renderer, const Shape *shape, uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    literal_append_real(renderer->out, value, shape->size == sizeof(float), renderer->is_json);
}

// Small integers are tiny as floats, and everyday floats are huge as integers. Where both readings
// are plausible, both are given.
static void append_untyped(const Renderer *renderer, const Call *call, const Shape *shape,
                           uint64_t value)
{
    Shape integer = {SHAPE_INTEGER, shape->size, true}, real = {SHAPE_REAL, shape->size};
    if (shape->size == sizeof(void *) && value >= SENTINEL_RANGE) {
        const char *kind = handles_find_kind(renderer->handles, call->origin, value);
        if (kind || looks_like_address(value)) {
            append_address(renderer, call,
                           &(Shape){SHAPE_HANDLE, shape->size, .handle = kind ?: shape->handle},
                           value, false);
            return;
        }
    }
    uint64_t bits = scalar_load(&value, &real);
    double number;
    memcpy(&number, &bits, sizeof number);
    bool may_be_real = shape->size >= sizeof(float) && fabs(number) > 1e-12 && fabs(number) < 1e12;
    if (may_be_real) {
        render_either(renderer, "", "{\"real\": ");
        append_real(renderer, &real, bits);
        render_either(renderer, " or ", ", \"integer\": ");
    }
    literal_append_signed(renderer->out, scalar_extend(value, &integer));
    render_either(renderer, "", may_be_real ? "}" : "");
}

void render_scalar(const Renderer *renderer, const Call *call, const Shape *shape, uint64_t value,
                   bool is_from_library)
{
    GString *out = renderer->out;
    int64_t number = scalar_extend(value, shape);
    if (shape->secrecy == SECRECY_WHOLE && renderer->secrets && shape->kind < SHAPE_HANDLE) {
        render_word(renderer, SECRET_MASK);
        return;
    }
    if (shape->is_timed && !renderer->shows_times && !renderer->is_json) {
        render_word(renderer, "<timed>");
        return;
    }
    if (shape->constants && append_constant(renderer, shape, value))
        return;
    if (shape->kind == SHAPE_REAL)
        append_real(renderer, shape, value);
    else if (shape->kind == SHAPE_UNTYPED)
        append_untyped(renderer, call, shape, value);
    else if (shape->kind >= SHAPE_HANDLE)
        append_address(renderer, call, shape, number, is_from_library);
    else if (shape->kind == SHAPE_BOOLEAN && (number == 0 || number == 1))
        literal_append_text(out, number ? "true" : "false");
    else if (shape->kind == SHAPE_HEX && !renderer->is_json)
        g_string_append_printf(out, "0x%" PRIx64, lowest_bytes(value, shape->size));
    else if (shape->kind == SHAPE_OCTAL && !renderer->is_json)
        g_string_append_printf(out, "%#" PRIo64, lowest_bytes(value, shape->size));
    else if (shape->kind == SHAPE_CHARACTER && !renderer->is_json && number >= ' ' && number <= '~')
        g_string_append_printf(out, number == '\'' || number == '\\' ? "'\\%c'" : "'%c'",
                               (int)number);
    else if (shape->is_signed)
        literal_append_signed(out, number);
    else
        literal_append_unsigned(out, number);
}

void render_name(const Renderer *renderer, const char *name, bool is_first)
{
    if (!is_first)
        literal_append(renderer->out, ", ", 2);
    render_word(renderer, name);
    render_either(renderer, "=", ": ");
}

uint64_t scalar_load(const void *bytes, const Shape *shape)
{
    uint64_t value = 0;
    memcpy(&value, bytes, MIN(shape->size, sizeof value));
    if (shape->kind == SHAPE_REAL && shape->size == sizeof(float)) {
        float single;
        memcpy(&single, &value, sizeof single);
        memcpy(&value, &(double){single}, sizeof value);
    }
    return value;
}

void render_long_double(const Renderer *renderer, const void *bytes)
{
    long double value;
    memcpy(&value, bytes, sizeof value);
    literal_append_long_real(renderer->out, value, renderer->is_json);
}

static void append_quoted(const Renderer *renderer, const Shape *shape, const char *text,
                          size_t size, bool is_binary, bool is_cut)
{
    g_autoptr(GString) masked =
        renderer->secrets ? secrets_mask(renderer->secrets, text, size, shape->secrecy, is_cut)
                          : NULL;
    if (masked && g_str_equal(masked->str, SECRET_MASK) && masked->len == strlen(SECRET_MASK)) {
        render_word(renderer, SECRET_MASK);
        return;
    }
    literal_append_string(renderer->out, masked ? masked->str : text, masked ? masked->len : size,
                          is_binary, renderer->is_json);
    if (!is_cut)
        return;
    g_string_truncate(renderer->out, renderer->out->len - renderer->is_json);
    render_either(renderer, "...", "...\"");
}

// NULL if it is not valid.
static char *convert_utf16(const Captured *captured, bool is_big_endian, glong *size)
{
    size_t count = captured->size / 2;
    g_autofree gunichar2 *units = g_new0(gunichar2, count + 1);
    for (size_t i = 0; i < count; i++)
        units[i] = captured->bytes[2 * i + is_big_endian] | captured->bytes[2 * i + !is_big_endian]
                                                                << 8;
    return g_utf16_to_utf8(units, count, &(glong){0}, size, NULL);
}

void render_text(const Renderer *renderer, const Shape *shape, const Captured *captured)
{
    bool is_cut = captured->outcome == CAPTURED_CUT;
    glong size = 0;
    g_autofree char *converted = shape->kind == SHAPE_UTF16 || shape->kind == SHAPE_UTF16_BE
                                     ? convert_utf16(captured, shape->kind == SHAPE_UTF16_BE, &size)
                                     : NULL;
    if (converted)
        append_quoted(renderer, shape, converted, size, false, is_cut);
    else
        append_quoted(renderer, shape, (const char *)captured->bytes, captured->size,
                      shape->kind != SHAPE_STRING, is_cut);
}
