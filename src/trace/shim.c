#include "trace/shim.h"

#include "base/cursor.h"
#include "base/error.h"
#include "base/files.h"
#include "trace/shim_source.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SHIM = 1 << 30 };

static guint item_count(const Api *api)
{
    return api->constants->len + api->functions->len;
}

// Returns whether the messages blame any item that was still in.
static bool drop_rejected(const Api *api, const char *messages, bool *dropped)
{
    bool found = false;
    for (const char *at = messages; (at = strstr(at, SHIM_ITEM_FILE ":"));) {
        at += strlen(SHIM_ITEM_FILE ":");
        unsigned long item = strtoul(at, NULL, 10) - 1;
        if (item < item_count(api) && !dropped[item])
            found = dropped[item] = true;
    }
    return found;
}

static char *write_scratch(const char *scratch, const char *name, char *text, GError **error)
{
    g_autofree char *contents = text;
    g_autofree char *path = g_build_filename(scratch, name, NULL);
    return file_write(path, contents, strlen(contents), error) ? g_steal_pointer(&path) : NULL;
}

// A macro that is no number, or a parameter of an incomplete type, shows only now. Each attempt
// leaves out what the one before was blamed for.
static GBytes *build(const Api *api, const Compiler *compiler, const char *recorder, GError **error)
{
    g_autoptr(ScratchDirectory) scratch = scratch_directory_new(error);
    if (!scratch)
        return NULL;
    g_autofree char *output = g_build_filename(scratch, "shim.so", NULL);
    g_autofree bool *dropped = g_new0(bool, item_count(api));
    g_autoptr(GString) messages = g_string_new("");
    for (;;) {
        g_autofree char *source =
            write_scratch(scratch, "shim.c", shim_source(api, dropped), error);
        g_autofree char *exports =
            source ? write_scratch(scratch, "exports", shim_exports(api, dropped), error) : NULL;
        if (!exports)
            return NULL;
        const char *const arguments[] = {
            "-shared",
            "-fPIC",
            "-O0",
            "-fno-builtin",
            "-fno-stack-protector",
            "-ffunction-sections",
            "-fdata-sections",
            source,
            recorder,
            "-o",
            output,
            "-pthread",
            "-Wl,--gc-sections,-Bsymbolic-functions,-z,now,--undefined=tare_enter",
            "-Xlinker",
            "--version-script",
            "-Xlinker",
            exports,
            NULL};
        g_autoptr(GError) cause = NULL;
        if (compiler_run(compiler, arguments, messages, &cause))
            return file_read(output, LARGEST_SHIM, error);
        if (cause->code == TARE_ERROR_BAD_DATA && drop_rejected(api, messages->str, dropped))
            continue;
        if (cause->code == TARE_ERROR_BAD_DATA)
            g_prefix_error(&cause, "the wrappers for this header cannot be built:\n");
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
}

static bool read_facts(Api *api, GBytes *shim)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(shim, &size);
    const char *mark = size ? memmem(data, size, SHIM_FACTS_MARK, sizeof SHIM_FACTS_MARK) : NULL;
    Cursor cursor = cursor_over(mark, mark ? data + size - mark : 0);
    cursor_bytes(&cursor, SHIM_FACTS_OFFSET);
    cursor = cursor_take(&cursor, (uint64_t)item_count(api) * sizeof(ShimFact));
    if (cursor.overrun)
        return false;
    for (guint i = 0; i < api->constants->len; i++) {
        Constant *constant = api->constants->pdata[i];
        constant->is_known = cursor_u32(&cursor);
        constant->value = cursor_u64(&cursor);
    }
    for (guint i = 0; i < api->functions->len; i++) {
        ApiFunction *function = api->functions->pdata[i];
        if (!cursor_u32(&cursor) && !function->refusal)
            function->refusal = "the compiler rejects its wrapper";
        cursor_u64(&cursor);
    }
    return true;
}

static char *place_in_cache(const Api *api, const Compiler *compiler, const char *recorder,
                            GError **error)
{
    g_autoptr(GBytes) code = file_read(recorder, LARGEST_SHIM, error);
    if (!code)
        return NULL;
    g_autofree bool *dropped = g_new0(bool, item_count(api));
    g_autofree char *source = shim_source(api, dropped);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_MD5, code);
    g_autofree char *inputs = g_strconcat(digest, source, NULL);
    return compiler_cache_path(compiler, inputs, ".so");
}

char *shim_load(Api *api, const Compiler *compiler, GError **error)
{
    g_autofree char *recorder = companion_path("runtime/calls/libtare-calls.a", error);
    g_autofree char *path = recorder ? place_in_cache(api, compiler, recorder, error) : NULL;
    if (!path)
        return NULL;
    g_autoptr(GBytes) cached = file_read(path, LARGEST_SHIM, NULL);
    if (cached && read_facts(api, cached))
        return g_steal_pointer(&path);

    g_autoptr(GBytes) built = build(api, compiler, recorder, error);
    if (!built || !file_write(path, g_bytes_get_data(built, NULL), g_bytes_get_size(built), error))
        return NULL;
    if (read_facts(api, built))
        return g_steal_pointer(&path);
    fail(error, TARE_ERROR_SYSTEM, "the C compiler left the header's constants out of %s", path);
    return NULL;
}
