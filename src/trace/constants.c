#include "trace/constants.h"

#include <inttypes.h>
#include <string.h>

enum { FEW_MEMBERS = 16 }; // are faster to go through than to look up

ConstantSet *constant_set_new(SetStyle style)
{
    ConstantSet *set = g_new(ConstantSet, 1);
    *set = (ConstantSet){style, g_ptr_array_new(), .firsts = g_hash_table_new(NULL, NULL)};
    return set;
}

void constant_set_free(ConstantSet *set)
{
    if (!set)
        return;
    g_ptr_array_unref(set->members);
    g_hash_table_unref(set->firsts);
    g_free(set);
}

static bool is_one_bit(uint64_t value)
{
    return value && !(value & (value - 1));
}

static uint64_t value_at(const ConstantSet *set, guint index)
{
    return ((const Constant *)set->members->pdata[index])->value;
}

// 1, 2, 4 and 8 are flags, even with a few masks among them; 0, 1, 2 and 1, 2, 3, 4 are not.
static bool looks_like_flags(const ConstantSet *set)
{
    uint64_t bits = 0, highest_bit = 0;
    for (guint i = 0; i < set->members->len; i++)
        if (is_one_bit(value_at(set, i))) {
            bits |= value_at(set, i);
            highest_bit = MAX(highest_bit, value_at(set, i));
        }
    unsigned count = __builtin_popcountll(bits), others = 0, others_below = 0;
    for (guint i = 0; i < set->members->len; i++)
        if (value_at(set, i) && !is_one_bit(value_at(set, i))) {
            others++;
            others_below += value_at(set, i) < highest_bit;
        }
    bool leaves_gaps = highest_bit > count + others_below;
    return count >= 2 && others < count && (leaves_gaps || count == set->members->len);
}

static bool means_success(const char *name)
{
    g_autofree char *upper = g_ascii_strup(name, -1);
    return g_str_has_suffix(upper, "OK") || g_str_has_suffix(upper, "SUCCESS") ||
           g_str_has_suffix(upper, "NO_ERROR");
}

void constant_set_settle(ConstantSet *set)
{
    guint kept = 0;
    for (guint i = 0; i < set->members->len; i++)
        if (((Constant *)set->members->pdata[i])->is_known)
            set->members->pdata[kept++] = set->members->pdata[i];
    g_ptr_array_set_size(set->members, kept);
    for (guint i = kept; i > 0; i--)
        g_hash_table_insert(set->firsts, GUINT_TO_POINTER((uint32_t)value_at(set, i - 1)),
                            GUINT_TO_POINTER(i));

    const char *zero = constant_set_find(set, 0, sizeof(uint64_t));
    set->is_status = zero && means_success(zero);
    if (set->style == SET_EITHER)
        set->style = !set->is_status && looks_like_flags(set) ? SET_FLAGS : SET_ENUM;
}

const char *constant_set_find(const ConstantSet *set, uint64_t value, unsigned size)
{
    guint first = 1;
    if (size >= sizeof(uint32_t) && set->members->len > FEW_MEMBERS)
        first =
            GPOINTER_TO_UINT(g_hash_table_lookup(set->firsts, GUINT_TO_POINTER((uint32_t)value)));
    for (guint i = first - 1; first && i < set->members->len; i++) {
        const Constant *member = set->members->pdata[i];
        if (!lowest_bytes(member->value ^ value, size))
            return member->expression;
    }
    return NULL;
}

// Appends the members that lie within `left`, and returns the bits that they do not cover.
static uint64_t append_flags(const ConstantSet *set, uint64_t left, unsigned size, bool single_bits,
                             GString *out)
{
    for (guint i = 0; left && i < set->members->len; i++) {
        const Constant *member = set->members->pdata[i];
        uint64_t bits = lowest_bytes(member->value, size);
        if (bits && !(bits & ~left) && is_one_bit(bits) == single_bits) {
            g_string_append_c(g_string_append(out, member->expression), '|');
            left &= ~bits;
        }
    }
    return left;
}

static bool append_fields(const ConstantSet *set, uint64_t value, unsigned size, GString *out)
{
    uint64_t mask = 0;
    for (guint i = 0; i < set->members->len; i++)
        mask |= value_at(set, i);
    const char *name = constant_set_find(set, value & mask, size);
    size_t before = out->len;
    if (name && constant_set_append(set->rest, value & ~mask, size,
                                    g_string_append_c(g_string_append(out, name), '|')))
        return true;
    g_string_truncate(out, before);
    return false;
}

bool constant_set_append(const ConstantSet *set, uint64_t value, unsigned size, GString *out)
{
    const char *name = constant_set_find(set, value, size);
    if (name) {
        g_string_append(out, name);
        return true;
    }
    if (set->rest)
        return append_fields(set, value, size, out);
    uint64_t left = lowest_bytes(value, size);
    if (set->style != SET_FLAGS || !left)
        return false;
    left = append_flags(set, append_flags(set, left, size, true, out), size, false, out);
    if (left)
        g_string_append_printf(out, "0x%" PRIx64, left);
    else
        g_string_truncate(out, out->len - 1);
    return true;
}
