#include "base/diagnostics.h"

struct Diagnostics {
    GPtrArray *entries;
    GHashTable *by_cause;
};

static void diagnostic_free(void *pointer)
{
    Diagnostic *diagnostic = pointer;
    g_free(diagnostic->code);
    g_free(diagnostic->subject);
    g_free(diagnostic->message);
    g_free(diagnostic->hint);
    g_free(diagnostic);
}

Diagnostics *diagnostics_new(void)
{
    Diagnostics *diagnostics = g_new(Diagnostics, 1);
    diagnostics->entries = g_ptr_array_new_with_free_func(diagnostic_free);
    diagnostics->by_cause = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return diagnostics;
}

void diagnostics_free(Diagnostics *diagnostics)
{
    if (!diagnostics)
        return;
    g_hash_table_unref(diagnostics->by_cause);
    g_ptr_array_unref(diagnostics->entries);
    g_free(diagnostics);
}

void diagnostics_add(Diagnostics *diagnostics, const Diagnostic *diagnostic)
{
    if (!diagnostics)
        return;
    const char *subject = diagnostic->subject ? diagnostic->subject : "";
    g_autofree char *cause = g_strconcat(diagnostic->code, "\n", subject, NULL);
    Diagnostic *entry = g_hash_table_lookup(diagnostics->by_cause, cause);
    if (!entry) {
        entry = g_new0(Diagnostic, 1);
        entry->code = g_strdup(diagnostic->code);
        entry->subject = g_strdup(subject);
        entry->message = g_strdup(diagnostic->message);
        entry->hint = g_strdup(diagnostic->hint ? diagnostic->hint : "");
        g_ptr_array_add(diagnostics->entries, entry);
        g_hash_table_insert(diagnostics->by_cause, g_steal_pointer(&cause), entry);
    }
    if (__builtin_add_overflow(entry->count, diagnostic->count, &entry->count))
        entry->count = INT64_MAX;
}

void diagnostics_warn(Diagnostics *diagnostics, const char *code, const char *subject,
                      const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    diagnostics_add(diagnostics,
                    &(Diagnostic){(char *)code, (char *)subject, message, (char *)hint, 1});
}

bool diagnostics_has(const Diagnostics *diagnostics, const char *code)
{
    for (size_t i = 0; i < diagnostics_count(diagnostics); i++) {
        if (g_str_equal(diagnostics_get(diagnostics, i)->code, code))
            return true;
    }
    return false;
}

void diagnostics_merge(Diagnostics *into, const Diagnostics *from)
{
    for (size_t i = 0; i < diagnostics_count(from); i++)
        diagnostics_add(into, diagnostics_get(from, i));
}

size_t diagnostics_count(const Diagnostics *diagnostics)
{
    return diagnostics ? diagnostics->entries->len : 0;
}

const Diagnostic *diagnostics_get(const Diagnostics *diagnostics, size_t index)
{
    return diagnostics->entries->pdata[index];
}

char *diagnostic_describe(const Diagnostic *diagnostic)
{
    return g_strconcat(diagnostic->subject, *diagnostic->subject ? ": " : "", diagnostic->message,
                       *diagnostic->hint ? "; " : "", diagnostic->hint, NULL);
}

char *diagnostic_describe_counted(const Diagnostic *diagnostic)
{
    g_autofree char *message = diagnostic_describe(diagnostic);
    if (diagnostic->count < 2)
        return g_steal_pointer(&message);
    return g_strdup_printf("%s (%" G_GINT64_FORMAT " times)", message, diagnostic->count);
}
