// Choosing the columns in which two profiles are compared.
#include "base/error.h"
#include "compare/functions.h"

// Sets `factor` to what converts the first unit to the second, if anything does.
static bool convertible(const Column *from, const Column *to, double *factor)
{
    *factor = 1;
    if (g_str_equal(from->unit, to->unit))
        return true;
    double from_ns = column_nanoseconds(from), to_ns = column_nanoseconds(to);
    if (from_ns == 0 || to_ns == 0)
        return false;
    *factor = from_ns / to_ns;
    return true;
}

static const char *plain_name(const char *name)
{
    return g_str_equal(name, "Ir") ? "instructions" : name;
}

static bool same_name(const char *left, const char *right)
{
    return g_ascii_strcasecmp(plain_name(left), plain_name(right)) == 0;
}

// How well two columns of one kind of unit suit each other; 0 if not at all.
static int suitability(const Profile *base, const Profile *head, ColumnPair pair,
                       const char *metric)
{
    const char *base_name = profile_column(base, pair.base)->name;
    const char *head_name = profile_column(head, pair.head)->name;
    if (metric && !same_name(base_name, metric) && !same_name(head_name, metric))
        return 0;
    return 1 + 4 * same_name(base_name, head_name) +
           2 * (pair.head == profile_default_column(head)) +
           (pair.base == profile_default_column(base));
}

static char *describe_columns(const Profile *profile)
{
    GString *text = g_string_new(profile_column_count(profile) ? "" : "nothing");
    for (size_t i = 0; i < profile_column_count(profile); i++)
        g_string_append_printf(text, "%s%s (%s)", i ? ", " : "", profile_column(profile, i)->name,
                               profile_column(profile, i)->unit);
    return g_string_free(text, false);
}

bool functions_pair_columns(const Profile *base, const Profile *head, const char *metric,
                            ColumnPair *pair, GError **error)
{
    int best = 0;
    for (size_t h = 0; h < profile_column_count(head); h++) {
        for (size_t b = 0; b < profile_column_count(base); b++) {
            ColumnPair candidate = {.base = b, .head = h};
            const Column *from = profile_column(base, b), *to = profile_column(head, h);
            // Nearly everything is a count, so a metric that was asked for must be in both.
            bool unrelated =
                metric && g_str_equal(to->unit, "count") && !same_name(from->name, to->name);
            if (unrelated || !convertible(from, to, &candidate.base_factor))
                continue;
            int score = suitability(base, head, candidate, metric);
            if (score > best)
                *pair = candidate;
            best = MAX(best, score);
        }
    }
    if (best)
        return true;
    g_autofree char *in_base = describe_columns(base), *in_head = describe_columns(head);
    if (metric)
        return fail(error, TARE_ERROR_USAGE,
                    "the profiles do not share a metric '%s': the first has %s, the second %s",
                    metric, in_base, in_head);
    return fail(error, TARE_ERROR_BAD_DATA,
                "the profiles have no unit in common: the first has %s, the second %s", in_base,
                in_head);
}
