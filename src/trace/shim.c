#include "trace/shim.h"

#include "base/companion.h"
#include "base/cursor.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/files.h"
#include "trace/shim_source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static bool write_text_take(const char *path, char *text, GError **error)
{
    g_autofree char *contents = text;
    return file_write(path, contents, strlen(contents), error);
}

static GBytes *compile(const Api *api, const bool *dropped, const Compiler *compiler,
                       const char *recorder, bool tells_all_errors, GString *messages,
                       GError **error)
{
    g_autoptr(ScratchDirectory) scratch = scratch_directory_new(error);
    if (!scratch)
        return NULL;
    g_autofree char *source = g_build_filename(scratch, "shim.c", NULL);
    g_autofree char *exports = g_build_filename(scratch, "exports", NULL);
    g_autofree char *output = g_build_filename(scratch, "shim.so", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(
        builder, "-shared", "-fPIC", "-O0", "-fno-builtin", "-fno-stack-protector",
        "-ffunction-sections", "-fdata-sections", source, recorder, "-o", output, "-pthread",
        "-Wl,--gc-sections,-Bsymbolic-functions,-z,now,--undefined=tare_enter", "-Xlinker",
        "--version-script", "-Xlinker", exports, tells_all_errors ? "-ferror-limit=0" : NULL, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    if (!write_text_take(source, shim_source(api, dropped), error) ||
        !write_text_take(exports, shim_exports(api, dropped), error) ||
        !compiler_run(compiler, (const char *const *)arguments, messages, error))
        return NULL;
    return file_read(output, LARGEST_SHIM, error);
}

// A macro that is no number, or a parameter of an incomplete type, shows only now. Each attempt
// leaves out what the one before was blamed for.
static GBytes *build(const Api *api, const Compiler *compiler, const char *recorder, GError **error)
{
    g_autofree bool *dropped = g_new0(bool, item_count(api));
    g_autoptr(GString) messages = g_string_new("");
    for (bool tells_all_errors = false;;) {
        g_autoptr(GError) cause = NULL;
        GBytes *shim =
            compile(api, dropped, compiler, recorder, tells_all_errors, messages, &cause);
        if (shim)
            return shim;
        // clang stops after a few errors, and names the flag for that, which gcc would refuse.
        tells_all_errors |= strstr(messages->str, "-ferror-limit") != NULL;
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

// Besides the headers, a shim depends on the constants that it is asked for, on the recorder and on
// the tare that writes its source. That is far less to digest than the source itself.
static char *place_in_cache(const Api *api, const Compiler *compiler, const char *recorder,
                            GError **error)
{
    g_autoptr(GString) inputs = g_string_new("");
    for (const char *const *path = (const char *[]){recorder, "/proc/self/exe", NULL}; *path;
         path++) {
        struct stat status;
        if (stat(*path, &status) != 0) {
            fail_errno(error, "cannot read %s", *path);
            return NULL;
        }
        g_autofree char *stamp = file_stamp(&status);
        g_string_append_printf(inputs, "%s\n", stamp);
    }
    for (guint i = 0; i < api->constants->len; i++) {
        const Constant *constant = api->constants->pdata[i];
        g_string_append_c(g_string_append(inputs, constant->expression), '\n');
    }
    return compiler_cache_path(compiler, inputs->str, ".so");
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
