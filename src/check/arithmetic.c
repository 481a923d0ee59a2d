#include "check/arithmetic.h"

#include "base/error.h"

#include <tommath.h>

// The library fails otherwise only for want of memory, which ends the program as it does in GLib.
static void require(mp_err status)
{
    if (status != MP_OKAY)
        g_error("%s", mp_error_to_string(status));
}

static void clear_value(void *value)
{
    mp_clear(value);
}

static bool refuse_width(GError **error)
{
    return fail(error, TARE_ERROR_BAD_DATA, "a number is wider than the limit of %d bits",
                ARITHMETIC_MAX_BITS);
}

static bool push(GArray *stack, Span digits, unsigned radix, bool is_negative, GError **error)
{
    while (span_length(digits) > 1 && *digits.start == '0')
        digits.start++;
    if (span_length(digits) > ARITHMETIC_MAX_BITS)
        return refuse_width(error);
    g_autofree char *text = span_copy(digits);
    mp_int value;
    require(mp_init(&value));
    require(mp_read_radix(&value, text, radix));
    if (is_negative)
        require(mp_neg(&value, &value));
    g_array_append_val(stack, value);
    return true;
}

static bool push_variable(GArray *stack, const Variable *variable, GError **error)
{
    Span digits = variable->value;
    if (!digits.start)
        return fail(error, TARE_ERROR_BAD_DATA, "undefined variable: %s", variable->name);
    bool is_negative = span_take(&digits, "-");
    return push(stack, digits, variable->radix, is_negative, error);
}

static bool combine(GArray *stack, TermKind kind, GError **error)
{
    mp_int *left = &g_array_index(stack, mp_int, stack->len - 2);
    const mp_int *right = left + 1;
    if (kind == TERM_DIVIDE && mp_iszero(right))
        return fail(error, TARE_ERROR_BAD_DATA, "division by zero");
    if (kind == TERM_ADD)
        require(mp_add(left, right, left));
    else if (kind == TERM_SUBTRACT)
        require(mp_sub(left, right, left));
    else if (kind == TERM_MULTIPLY)
        require(mp_mul(left, right, left));
    else if (kind == TERM_DIVIDE)
        require(mp_div(left, right, left, NULL));
    else if (mp_cmp(right, left) == (kind == TERM_MINIMUM ? MP_LT : MP_GT))
        require(mp_copy(right, left));
    g_array_set_size(stack, stack->len - 1);
    return true;
}

static bool apply(GArray *stack, const Term *term, GError **error)
{
    if (term->kind == TERM_LITERAL)
        return push(stack, term->digits, term->radix, term->is_negative, error);
    if (term->kind == TERM_VARIABLE)
        return push_variable(stack, term->variable, error);
    return combine(stack, term->kind, error);
}

static char *write_number(const mp_int *value, NumberFormat format, GError **error)
{
    size_t size = mp_count_bits(value) + sizeof "-0";
    g_autofree char *text = g_malloc(size);
    require(mp_to_radix(value, text, size, NULL, number_format_radix(format)));
    if (mp_isneg(value) && format.conversion != 'd') {
        fail(error, TARE_ERROR_BAD_DATA, "the value is negative, which %%%c cannot show; use %%d",
             format.conversion);
        return NULL;
    }

    char *digits = text + (mp_isneg(value) ? 1 : 0);
    size_t count = strlen(digits);
    for (size_t i = 0; i < count && format.conversion == 'x'; i++)
        digits[i] = g_ascii_tolower(digits[i]);
    g_autofree char *zeros = g_strnfill(MAX(format.precision, count) - count, '0');
    return g_strconcat(mp_isneg(value) ? "-" : "", format.has_prefix ? "0x" : "", zeros, digits,
                       NULL);
}

char *arithmetic_evaluate(const GArray *terms, NumberFormat format, GError **error)
{
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(mp_int));
    g_array_set_clear_func(stack, clear_value);
    for (guint i = 0; i < terms->len; i++) {
        if (!apply(stack, &g_array_index(terms, Term, i), error))
            return NULL;
        if (mp_count_bits(&g_array_index(stack, mp_int, stack->len - 1)) > ARITHMETIC_MAX_BITS) {
            refuse_width(error);
            return NULL;
        }
    }
    return write_number(&g_array_index(stack, mp_int, 0), format, error);
}

static unsigned take_radix(Span *rest)
{
    if (span_take(rest, "0x") || span_take(rest, "0X"))
        return 16;
    if (span_take(rest, "0b") || span_take(rest, "0B"))
        return 2;
    return span_take(rest, "0o") || span_peek(*rest) == '0' ? 8 : 10;
}

Span integer_take(Span *rest, unsigned *radix)
{
    if (*radix == 0)
        *radix = take_radix(rest);
    const char *start = rest->start;
    while ((unsigned)g_ascii_xdigit_value(span_peek(*rest)) < *radix)
        rest->start++;
    return (Span){start, rest->start};
}
