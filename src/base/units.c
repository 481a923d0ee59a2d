#include "base/units.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

// A plain decimal number; returns what follows it, or NULL.
static const char *parse_decimal(const char *text, double *value)
{
    text += strspn(text, " ");
    size_t digits = strspn(text, "0123456789.");
    g_autofree char *number = g_strndup(text, digits);
    char *end = NULL;
    *value = g_ascii_strtod(number, &end);
    if (digits == 0 || *end || !isfinite(*value))
        return NULL;
    return text + digits + strspn(text + digits, " ");
}

bool parse_duration(const char *text, int64_t *milliseconds, GError **error)
{
    static const struct {
        const char *suffix;
        double milliseconds;
    } units[] = {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}};
    static const double LONGEST_MS = 365 * 24 * 3600e3;

    double value = 0;
    const char *suffix = parse_decimal(text, &value);
    for (size_t i = 0; suffix && i < G_N_ELEMENTS(units); i++) {
        if (strcmp(suffix, units[i].suffix) != 0)
            continue;
        value *= units[i].milliseconds;
        if (value < 1 || value > LONGEST_MS)
            return fail(error, TARE_ERROR_USAGE, "'%s' is not between 1ms and a year", text);
        *milliseconds = llround(value);
        return true;
    }
    return fail(error, TARE_ERROR_USAGE,
                "'%s' is not a duration; write a number and a unit, like 500ms, 2.5s or 3m", text);
}

bool parse_percentage(const char *text, double *fraction, GError **error)
{
    double value = 0;
    const char *suffix = parse_decimal(text, &value);
    if (!suffix || strcmp(suffix, "%") != 0)
        return fail(error, TARE_ERROR_USAGE,
                    "'%s' is not a percentage; write it like 0.5%% or 3%%, with no comma", text);
    *fraction = value / 100;
    return true;
}

static double suffix_factor(const char *suffix, const char *unit)
{
    static const struct {
        const char *unit, *suffix;
        double factor;
    } SUFFIXES[] = {
        {"count", "", 1},         {"count", "k", 1e3},      {"count", "M", 1e6},
        {"count", "G", 1e9},      {"count", "T", 1e12},     {"count", "K", 1e3},
        {"bytes", "", 1},         {"bytes", "B", 1},        {"bytes", "kB", 1e3},
        {"bytes", "KB", 1e3},     {"bytes", "MB", 1e6},     {"bytes", "GB", 1e9},
        {"bytes", "TB", 1e12},    {"bytes", "k", 1e3},      {"bytes", "K", 1e3},
        {"bytes", "M", 1e6},      {"bytes", "G", 1e9},      {"bytes", "KiB", 0x1p10},
        {"bytes", "MiB", 0x1p20}, {"bytes", "GiB", 0x1p30}, {"ns", "ns", 1},
        {"ns", "us", 1e3},        {"ns", "µs", 1e3},        {"ns", "ms", 1e6},
        {"ns", "s", 1e9},         {"ns", "m", 60e9},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(SUFFIXES); i++) {
        if (g_str_equal(SUFFIXES[i].unit, unit) && g_str_equal(SUFFIXES[i].suffix, suffix))
            return SUFFIXES[i].factor;
    }
    return NAN;
}

bool parse_quantity(const char *text, const char *unit, double *value, GError **error)
{
    // A comma may only part groups of three digits, so that "1,5M" is not read as 15 million.
    g_auto(GStrv) parts = g_regex_split_simple(
        "^((?:[1-9]\\d{0,2}(?:[,_]\\d{3})+|\\d+)(?:\\.\\d+)?(?:e\\+?\\d+)?)\\s*", text, 0, 0);
    *value = NAN;
    if (g_strv_length(parts) == 3) {
        g_auto(GStrv) groups = g_strsplit_set(parts[1], ",_", -1);
        g_autofree char *number = g_strjoinv("", groups);
        *value = g_ascii_strtod(number, NULL) * suffix_factor(parts[2], unit);
    }
    return isfinite(*value) ||
           fail(error, TARE_ERROR_USAGE, "'%s' is not %s", text,
                g_str_equal(unit, "ns")      ? "a time; write it like 250us, 1.5ms or 2s"
                : g_str_equal(unit, "bytes") ? "a size; write it like 900kB, 64MB or 1.5GiB"
                                             : "a count; write it like 1500, 250k or 1.5M");
}

char *format_count(int64_t count)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" G_GINT64_FORMAT, count);
    for (gssize at = (gssize)text->len - 3; at > (count < 0); at -= 3)
        g_string_insert_c(text, at, ',');
    return g_string_free(text, false);
}

static char *format_scaled(double value, const char *const *suffixes)
{
    for (; fabs(value) >= 999.5 && suffixes[1]; suffixes++)
        value /= 1000;
    double size = fabs(value);
    int decimals = size >= 99.95 || size == 0 ? 0 : size >= 9.995 ? 1 : size >= 0.1 ? 2 : 3;
    return g_strdup_printf("%.*f%s", decimals, value, *suffixes);
}

char *format_quantity(double value, const char *unit)
{
    bool whole = value == floor(value) && fabs(value) < 9e18;
    if (g_str_equal(unit, "ns"))
        return format_scaled(value, (const char *[]){" ns", " µs", " ms", " s", NULL});
    if (g_str_equal(unit, "bytes") && whole && fabs(value) < 1000)
        return g_strdup_printf("%.0f B", value);
    if (g_str_equal(unit, "bytes"))
        return format_scaled(value, (const char *[]){" B", " kB", " MB", " GB", " TB", NULL});
    if (g_str_equal(unit, "bytes/s"))
        return format_scaled(value,
                             (const char *[]){" B/s", " kB/s", " MB/s", " GB/s", " TB/s", NULL});
    bool bare = !*unit || g_str_equal(unit, "count");
    if (bare && (whole || (fabs(value) >= 1000 && fabs(value) < 9e18)))
        return format_count(llround(value));
    g_autofree char *number = format_scaled(value, (const char *[]){"", "k", "M", "G", "T", NULL});
    return bare ? g_steal_pointer(&number) : g_strconcat(number, " ", unit, NULL);
}

char *format_change(double ratio)
{
    double percent = (ratio - 1) * 100;
    if (!isfinite(percent))
        return g_strdup(isnan(percent) ? "?" : percent > 0 ? "+∞" : "-∞");
    if (ratio >= 11) {
        g_autofree char *times = format_count(llround(fmin(ratio, 1e18)));
        return g_strconcat(times, "×", NULL);
    }
    if (percent == 0)
        return g_strdup("0%");
    double size = fabs(percent);
    if (size < 0.005)
        return g_strdup_printf("%+.*f%%", (int)fmin(ceil(-log10(size)), 9), percent);
    return g_strdup_printf("%+.*f%%", size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, percent);
}

char *format_duration(int64_t milliseconds)
{
    if (milliseconds < 1000)
        return g_strdup_printf("%dms", (int)milliseconds);
    if (milliseconds >= 120000 && milliseconds % 60000 == 0)
        return g_strdup_printf("%" G_GINT64_FORMAT "m", milliseconds / 60000);
    return g_strdup_printf("%gs", milliseconds / 1000.0);
}
