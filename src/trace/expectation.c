#include "trace/expectation.h"

#include "base/error.h"
#include "base/text.h"
#include "check/check.h"
#include "trace/mention.h"

#include <string.h>

static const char STRING_CURE[] = "to match it inside a string, put \"{{.*}} before it";

typedef struct {
    const Api *api;
    const Names *names; // of its functions
    GBytes *trace;      // or NULL
} Verifier;

static bool is_traced(const ApiFunction *function)
{
    return function->plan.is_wanted && !function->refusal;
}

// The function of that very name, or else a traced one that matches, or else any that does.
static const ApiFunction *find_named(const Api *api, const char *word, const char *glob)
{
    const ApiFunction *found = NULL;
    for (guint i = 0; i < api->functions->len; i++) {
        const ApiFunction *function = api->functions->pdata[i];
        if (g_str_equal(function->name, word))
            return function;
        if ((!found || (is_traced(function) && !is_traced(found))) &&
            text_matches(glob, function->name))
            found = function;
    }
    return found;
}

// Constants, parameters and kinds of handle are in a trace too.
static bool is_other_name(const Api *api, const char *word)
{
    for (guint i = 0; i < api->constants->len; i++)
        if (strstr(((Constant *)api->constants->pdata[i])->expression, word))
            return true;
    for (guint i = 0; i < api->functions->len; i++) {
        const ApiFunction *function = api->functions->pdata[i];
        for (unsigned j = 0; j <= function->parameter_count; j++) {
            const Parameter *parameter = &function->parameters[j];
            if (strstr(parameter->name, word) || strstr(parameter->shape.handle ?: "", word))
                return true;
        }
    }
    return false;
}

static bool refuse_untraced(const ApiFunction *function, GError **error)
{
    if (function->refusal)
        return fail(error, TARE_ERROR_USAGE,
                    "%s is not wrapped (%s), so its calls cannot be checked; check the calls that "
                    "it makes instead",
                    function->name, function->refusal);
    return fail(error, TARE_ERROR_USAGE,
                "--filter or --exclude leaves out %s, so its calls cannot be checked; let it "
                "through, or remove the directive",
                function->name);
}

static bool trace_has(GBytes *trace, const char *word)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(trace, &size);
    return size && memmem(text, size, word, strlen(word));
}

static bool verify_mention(const Verifier *verifier, const CheckLine *line, const char *mention,
                           GError **error)
{
    const Api *api = verifier->api;
    bool is_call = g_str_has_suffix(mention, "(");
    g_autofree char *word = g_strndup(mention, strlen(mention) - is_call);
    // In sqlite3_exec{{.*}}count(, the bracket is an argument's.
    g_autofree char *start = g_strndup(word, strcspn(word, "*"));
    if (is_glob(word) && names_contain(verifier->names, start))
        return verify_mention(verifier, line, start, error);
    g_autofree char *glob = g_strconcat("*", word, is_call ? "" : "*", NULL);
    const ApiFunction *function = find_named(api, word, glob);
    if (function && is_traced(function))
        return true;
    bool is_exact = function && g_str_equal(function->name, word);
    if (!is_call && !is_exact && is_other_name(api, word))
        return true;

    bool has_prefix = api_has_prefix_of(api, word);
    if (function)
        return !(is_call || is_exact || has_prefix) || refuse_untraced(function, error);
    const char *nearest = text_nearest(word, names_all(verifier->names));
    bool is_like_a_function = has_prefix || nearest;
    bool is_certain = is_like_a_function && (is_call || line->is_negative);
    bool is_possible = is_like_a_function || is_call;
    if (is_glob(word) && !has_prefix)
        return true;
    if (!is_certain && (!is_possible || !verifier->trace || trace_has(verifier->trace, word)))
        return true;
    if (nearest)
        return fail(error, TARE_ERROR_USAGE,
                    "the header has no function '%s'; did you mean '%s'? (%s)", word, nearest,
                    STRING_CURE);
    return fail(error, TARE_ERROR_USAGE,
                "the header has no function '%s'; --list shows those that it has (%s)", word,
                STRING_CURE);
}

static bool verify_line(const Verifier *verifier, const CheckLine *line, GHashTable *verified,
                        GError **error)
{
    g_auto(GStrv) mentions = mentions_read(line->pattern, line->is_literal);
    for (char **mention = mentions; *mention; mention++)
        if (g_hash_table_add(verified, g_strdup_printf("%d%s", line->is_negative, *mention)) &&
            !verify_mention(verifier, line, *mention, error))
            return false;
    return true;
}

bool expectation_verify(const Api *api, const char *check_path, GBytes *trace, GError **error)
{
    g_autoptr(GArray) lines = check_read_lines(check_path, error);
    if (!lines)
        return false;
    g_autoptr(Names) names = api_function_names(api);
    g_autoptr(GHashTable) verified = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Verifier verifier = {api, names, trace};
    for (guint i = 0; i < lines->len; i++) {
        const CheckLine *line = &g_array_index(lines, CheckLine, i);
        if (!line->continues_line && !verify_line(&verifier, line, verified, error)) {
            g_prefix_error(error, "%s:%zu: ", check_path, line->line);
            return false;
        }
    }
    return true;
}
