#include "trace/tracer.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "config/yaml.h"
#include "trace/mapping.h"
#include "trace/shim.h"

#include <unistd.h>

enum { MAX_LISTED = 40 };

static bool describe(Api *api, const TraceOptions *options, Diagnostics *diagnostics,
                     GError **error)
{
    size_t count = options->mappings ? g_strv_length((char **)options->mappings) : 0;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree MappingText *mappings = g_new(MappingText, count);
    for (size_t i = 0; i < count; i++) {
        const char *name = options->mappings[i];
        g_autofree char *path = options->directory && !g_path_is_absolute(name)
                                    ? g_build_filename(options->directory, name, NULL)
                                    : g_strdup(name);
        char *text = file_read_text(path, YAML_LARGEST_BYTES, error);
        if (!text)
            return false;
        g_ptr_array_add(texts, text);
        mappings[i] = (MappingText){name, text, options->forgives_mappings};
    }
    return mappings_apply(api, mappings, count, diagnostics, error);
}

static bool mark_matches(Api *api, const char *glob, bool is_wanted, GError **error)
{
    g_autofree const char **names = g_new0(const char *, api->functions->len + 1);
    bool found = false;
    for (guint i = 0; i < api->functions->len; i++) {
        ApiFunction *function = api->functions->pdata[i];
        names[i] = function->name;
        if (text_matches(glob, function->name)) {
            function->plan.is_wanted = is_wanted;
            function->is_private &= !g_str_equal(glob, function->name);
            found = true;
        }
    }
    if (found || !is_wanted)
        return true;
    const char *nearest = text_nearest(glob, names);
    return fail(error, TARE_ERROR_USAGE, "no function in the header matches '%s'; %s%s%s", glob,
                nearest ? "did you mean '" : "--list shows them", nearest ?: "",
                nearest ? "'?" : "");
}

static bool select_functions(Api *api, const TraceOptions *options, GError **error)
{
    for (guint i = 0; i < api->functions->len; i++)
        ((ApiFunction *)api->functions->pdata[i])->plan.is_wanted =
            !options->included || !*options->included;
    for (const char *const *glob = options->included; glob && *glob; glob++)
        if (!mark_matches(api, *glob, true, error))
            return false;
    for (const char *const *glob = options->excluded; glob && *glob; glob++)
        mark_matches(api, *glob, false, NULL);
    return true;
}

static bool is_missed(const ApiFunction *function)
{
    return function->refusal && function->plan.is_wanted && !function->is_private;
}

static void warn_of_refusal(const Api *api, const char *refusal, Diagnostics *diagnostics)
{
    g_autoptr(GString) names = g_string_new("");
    unsigned count = 0;
    for (guint i = 0; i < api->functions->len; i++) {
        const ApiFunction *function = api->functions->pdata[i];
        if (is_missed(function) && g_strcmp0(function->refusal, refusal) == 0 &&
            count++ < MAX_LISTED)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", function->name);
    }
    if (count > MAX_LISTED)
        g_string_append_printf(names, " and %u more", count - MAX_LISTED);
    g_autofree char *subject = g_strdup_printf("not wrapped, so not traced (%s)", refusal);
    diagnostics_warn(diagnostics, "not-wrapped", subject,
                     count > MAX_LISTED ? "`tare trace --list` shows them all" : NULL, "%s",
                     names->str);
}

static void warn_of_refusals(const Api *api, Diagnostics *diagnostics)
{
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < api->functions->len; i++) {
        const ApiFunction *function = api->functions->pdata[i];
        if (is_missed(function) && g_hash_table_add(told, (char *)function->refusal))
            warn_of_refusal(api, function->refusal, diagnostics);
    }
}

static Api *read_api(Compiler *compiler, GError **error)
{
    Tokens *tokens = compiler_read_headers(compiler, error);
    g_autoptr(Api) api = tokens ? api_new_take(tokens, compiler_headers(compiler)) : NULL;
    if (!api || (api->functions->len && api->functions->len <= CALLS_MAX_FUNCTIONS))
        return g_steal_pointer(&api);
    if (api->functions->len)
        fail(error, TARE_ERROR_BAD_DATA,
             "%s declares more than the limit of %d functions; name a header that declares only "
             "those to trace",
             *compiler_headers(compiler), CALLS_MAX_FUNCTIONS);
    else
        fail(error, TARE_ERROR_USAGE,
             "%s declares no function in C; name the header that does, use -D if a macro hides "
             "them or, if it is C++, name a header that holds its extern \"C\" part",
             *compiler_headers(compiler));
    return NULL;
}

Tracer *tracer_new(const TraceOptions *options, Diagnostics *diagnostics, GError **error)
{
    g_autoptr(Tracer) tracer = g_new0(Tracer, 1);
    tracer->root = g_canonicalize_filename(options->directory ?: ".", NULL);
    tracer->wants_internal_calls = options->wants_internal_calls;
    tracer->string_limit = options->string_limit ?: TRACE_DEFAULT_STRING_LIMIT;
    const char *cache = options->cache_directory;
    if (!cache || g_mkdir_with_parents(cache, 0700) != 0 || access(cache, W_OK | X_OK) != 0)
        cache = tracer->temporary_cache = scratch_directory_new(error);

    g_autoptr(Compiler) compiler =
        cache ? compiler_new(options->headers, options->directory, cache, error) : NULL;
    Api *api = tracer->api = compiler ? read_api(compiler, error) : NULL;
    if (!api || !describe(api, options, diagnostics, error) ||
        !select_functions(api, options, error) ||
        !(tracer->shim_path = shim_load(api, compiler, error)))
        return NULL;
    api_plan(api);
    warn_of_refusals(api, diagnostics);
    return g_steal_pointer(&tracer);
}

void tracer_free(Tracer *tracer)
{
    if (!tracer)
        return;
    api_free(tracer->api);
    g_free(tracer->shim_path);
    g_free(tracer->root);
    scratch_directory_free(tracer->temporary_cache);
    g_free(tracer);
}
