#include "trace/compiler.h"

#include "base/error.h"
#include "base/files.h"
#include "base/process.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/stat.h>

enum { QUOTED_LINES = 8, DIGEST_LENGTH = 40, CACHE_LIFE_S = 30 * 24 * 3600 };

// Some headers, such as jpeglib.h, expect these to have been included.
static const char *const PRELUDE[] = {"stddef.h", "stdint.h",    "stdbool.h",
                                      "stdio.h",  "sys/types.h", NULL};
static const char *const INFLUENTIAL_VARIABLES[] = {"CC", "CPATH", "C_INCLUDE_PATH", NULL};

// A cached header is this, followed by the preprocessed text.
typedef struct {
    char stamp[DIGEST_LENGTH];  // of the state of every file that was read
    char digest[DIGEST_LENGTH]; // of the text
    char needs_prelude;
} CacheHead;

struct Compiler {
    GStrv headers, flags;
    char *directory, *cache_directory;
    char *settings; // all that decides what the compiler does, apart from files
    CacheHead head;
};

static bool takes_value(const char *flag)
{
    const char *const flags[] = {"-I",      "-D",         "-U",       "-isystem",
                                 "-iquote", "-idirafter", "-include", NULL};
    return g_strv_contains(flags, flag);
}

static bool check_size(const char *path, const char *subject, GError **error)
{
    struct stat status;
    return stat(path, &status) != 0 || status.st_size <= TOKENS_LARGEST_BYTES ||
           fail(error, TARE_ERROR_BAD_DATA,
                "%s is larger than the limit of %d MiB; name a header that declares only the "
                "functions to trace",
                subject, TOKENS_LARGEST_BYTES >> 20);
}

static bool refuse_cpp(const char *headers, const char *messages, GError **error)
{
    return fail(error, TARE_ERROR_UNSUPPORTED,
                "%s is a C++ header, and only C functions can be traced; name a header that holds "
                "just its extern \"C\" part, with the extern \"C\" lines and all other C++ inside "
                "#ifdef __cplusplus%s%s",
                headers, *messages ? "\n" : "", messages);
}

// Plain declarations compile as C too, but C++ gives their functions other symbols.
static bool check_linkage(const char *path, const char *word, GError **error)
{
    if (!g_regex_match_simple("\\.(hpp|hxx|hh|h\\+\\+)$", path, G_REGEX_RAW, 0))
        return true;
    g_autofree char *text = file_read_text(path, TOKENS_LARGEST_BYTES, error);
    return text && (strstr(text, "extern \"C\"") || refuse_cpp(word, "", error));
}

// A header's neighbours are found without -I, both as <name.h> and as <library/name.h>.
static bool add_header(const char *word, const char *directory, GStrvBuilder *headers,
                       GStrvBuilder *flags, GError **error)
{
    g_autofree char *path = g_canonicalize_filename(word, directory);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return fail(error, TARE_ERROR_USAGE, "%s is a directory; name a header in it", word);
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_strv_builder_add(headers, word);
        return (*word != '/' && *word != '.') ||
               fail_errno(error, "cannot read the header %s", word);
    }
    g_autofree char *folder = g_path_get_dirname(path), *parent = g_path_get_dirname(folder);
    g_strv_builder_add(headers, path);
    g_strv_builder_add_many(flags, "-idirafter", folder, "-idirafter", parent, NULL);
    return check_size(path, word, error) && check_linkage(path, word, error);
}

static bool sort_words(Compiler *compiler, const char *const *words, GError **error)
{
    g_autoptr(GStrvBuilder) headers = g_strv_builder_new(), flags = g_strv_builder_new();
    g_auto(GStrv) inherited = NULL;
    if (g_shell_parse_argv(g_getenv("CPPFLAGS") ?: "", NULL, &inherited, NULL))
        g_strv_builder_addv(flags, (const char **)inherited);
    for (; *words; words++) {
        if (**words != '-') {
            if (!add_header(*words, compiler->directory, headers, flags, error))
                return false;
            continue;
        }
        g_strv_builder_add(flags, *words);
        if (takes_value(*words) && words[1])
            g_strv_builder_add(flags, *++words);
    }
    compiler->headers = g_strv_builder_end(headers);
    compiler->flags = g_strv_builder_end(flags);
    return *compiler->headers || fail(error, TARE_ERROR_USAGE, "name the library's header");
}

Compiler *compiler_new(const char *const *words, const char *directory, const char *cache_directory,
                       GError **error)
{
    g_autoptr(Compiler) compiler = g_new0(Compiler, 1);
    compiler->directory = g_canonicalize_filename(directory ?: ".", NULL);
    compiler->cache_directory = g_canonicalize_filename(cache_directory, NULL);
    if (!sort_words(compiler, words, error))
        return NULL;

    g_autofree char *headers = command_line((const char *const *)compiler->headers);
    g_autofree char *flags = command_line((const char *const *)compiler->flags);
    GString *settings = g_string_new(NULL);
    g_string_printf(settings, TARE_VERSION "\n%s\n%s\n", headers, flags);
    for (const char *const *name = INFLUENTIAL_VARIABLES; *name; name++)
        g_string_append_printf(settings, "%s\n", g_getenv(*name) ?: "");
    compiler->settings = g_string_free(settings, false);
    return g_steal_pointer(&compiler);
}

void compiler_free(Compiler *compiler)
{
    if (!compiler)
        return;
    g_strfreev(compiler->headers);
    g_strfreev(compiler->flags);
    g_free(compiler->directory);
    g_free(compiler->cache_directory);
    g_free(compiler->settings);
    g_free(compiler);
}

const char *const *compiler_headers(const Compiler *compiler)
{
    return (const char *const *)compiler->headers;
}

static bool add_program(GStrvBuilder *argv, GError **error)
{
    g_auto(GStrv) chosen = NULL;
    bool is_chosen = g_shell_parse_argv(g_getenv("CC") ?: "", NULL, &chosen, NULL);
    const char *const usual[] = {"cc", "gcc", "clang", NULL};
    const char *const *candidates = is_chosen ? (const char *const[]){chosen[0], NULL} : usual;
    for (; *candidates; candidates++) {
        g_autofree char *path = g_find_program_in_path(*candidates);
        if (!path)
            continue;
        g_strv_builder_add(argv, path);
        if (is_chosen)
            g_strv_builder_addv(argv, (const char **)chosen + 1);
        return true;
    }
    if (is_chosen)
        return fail(error, TARE_ERROR_UNSUPPORTED,
                    "the C compiler that CC names, %s, was not found; correct or unset CC",
                    chosen[0]);
    return fail(
        error, TARE_ERROR_UNSUPPORTED,
        "tracing needs a C compiler, and none of cc, gcc and clang is on PATH; install one, "
        "or name it in CC");
}

static bool quote_messages(const GString *messages, const GError *cause, GError **error)
{
    const char *end = messages->str;
    for (int line = 0; line < QUOTED_LINES && strchr(end, '\n'); line++)
        end = strchr(end, '\n') + 1;
    g_autofree char *start = g_strchomp(g_strndup(messages->str, end - messages->str));
    if (strstr(messages->str, "No space left on device") || !*start)
        return fail(error, TARE_ERROR_SYSTEM, "the C compiler failed: %s\n%s", cause->message,
                    start);
    // The headers are included in an empty file, which is blamed for what they leave unfinished.
    g_autoptr(GRegex) empty_file =
        g_regex_new("^/dev/null:([0-9]+:)*", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autofree char *quoted =
        g_regex_replace_literal(empty_file, start, -1, 0, "at its end:", 0, NULL);
    return fail(error, TARE_ERROR_BAD_DATA, "%s", quoted);
}

bool compiler_run(const Compiler *compiler, const char *const *arguments, GString *messages,
                  GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/bin/sh", "-c", "exec \"$@\" 2>&1", "sh", NULL);
    if (!add_program(builder, error))
        return false;
    g_strv_builder_add_many(builder, "-w", "-D_GNU_SOURCE", NULL);
    for (size_t i = 0; compiler->head.needs_prelude && PRELUDE[i]; i++)
        g_strv_builder_add_many(builder, "-include", PRELUDE[i], NULL);
    g_strv_builder_addv(builder, (const char **)compiler->flags);
    for (char **header = compiler->headers; *header; header++)
        g_strv_builder_add_many(builder, "-include", *header, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    g_autoptr(Command) command = command_new((const char *const *)argv);
    command->directory = g_strdup(compiler->directory);
    command_setenv(command, "LC_ALL", "C");
    ProcessOptions options = {.capture = g_string_truncate(messages, 0),
                              .may_leave_children = true};
    g_autoptr(GError) cause = NULL;
    if (command_run(command, &options, &cause))
        return true;

    if (cause->code == TARE_ERROR_FAILED)
        return quote_messages(messages, cause, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return false;
}

static bool misses_file(const char *messages)
{
    return strstr(messages, "No such file") || strstr(messages, "file not found");
}

// There may be no C++ compiler to ask, but the C compiler quotes the lines that it rejects.
static bool is_cpp(const Compiler *compiler, const char *complaint)
{
    const char *signs = "^[ 0-9|]*(class \\w|namespace \\w|template ?<|extern \"C|using \\w)|"
                        "\\w::\\w|# ?include <[a-z_]+>";
    const char *const arguments[] = {"-fsyntax-only", "-xc++", "/dev/null", NULL};
    g_autoptr(GString) messages = g_string_new("");
    return g_regex_match_simple(signs, complaint, G_REGEX_MULTILINE | G_REGEX_RAW, 0) ||
           compiler_run(compiler, arguments, messages, NULL);
}

static bool explain_rejection(const Compiler *compiler, const char *messages, GError **error)
{
    for (char **header = compiler->headers; *header; header++) {
        g_autofree char *by_gcc = g_strdup_printf("error: %s: No such file", *header);
        g_autofree char *by_clang = g_strdup_printf("error: '%s' file not found", *header);
        if (strstr(messages, by_gcc) || strstr(messages, by_clang))
            return fail(error, TARE_ERROR_USAGE,
                        "cannot find the header %s, here or on the include path; install the "
                        "library's development package, or add a directory with -I",
                        *header);
    }
    g_autofree char *headers = g_strjoinv(", ", compiler->headers);
    if (is_cpp(compiler, messages))
        return refuse_cpp(headers, messages, error);
    return fail(
        error, TARE_ERROR_BAD_DATA, "%s does not compile as C; %s\n%s", headers,
        misses_file(messages)
            ? "add the directory of what it includes with -I"
            : "add any macro that it needs with -D, and name first any header that it relies on",
        messages);
}

static bool check_syntax(Compiler *compiler, GError **error)
{
    const char *const arguments[] = {"-fsyntax-only", "-xc", "/dev/null", NULL};
    g_autoptr(GString) messages = g_string_new("");
    g_autoptr(GError) cause = NULL;
    compiler->head.needs_prelude = false;
    if (compiler_run(compiler, arguments, messages, &cause))
        return true;
    if (cause->code != TARE_ERROR_BAD_DATA) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    compiler->head.needs_prelude = true;
    return (!misses_file(cause->message) && compiler_run(compiler, arguments, messages, NULL)) ||
           explain_rejection(compiler, cause->message, error);
}

// Keeping comments upsets a few headers, which then do without.
static GBytes *preprocess(const Compiler *compiler, GError **error)
{
    g_autoptr(ScratchDirectory) scratch = scratch_directory_new(error);
    if (!scratch)
        return NULL;
    g_autofree char *path = g_build_filename(scratch, "header.i", NULL);
    const char *const arguments[] = {"-C", "-E", "-dD", "-xc", "/dev/null", "-o", path, NULL};
    g_autoptr(GString) messages = g_string_new("");
    if (!compiler_run(compiler, arguments, messages, NULL) &&
        !compiler_run(compiler, arguments + 1, messages, error))
        return NULL;
    if (!check_size(path, "the header, with all that it includes,", error))
        return NULL;
    return file_read(path, TOKENS_LARGEST_BYTES, error);
}

static char *stamp_files(const Compiler *compiler, const Tokens *tokens)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    for (guint i = 0; i < tokens->files->len; i++) {
        const SourceFile *file = tokens->files->pdata[i];
        g_autofree char *path = g_path_is_absolute(file->path)
                                    ? g_strdup(file->path)
                                    : g_build_filename(compiler->directory, file->path, NULL);
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
            status = (struct stat){0};
        int64_t facts[] = {status.st_ino, status.st_size, status.st_ctim.tv_sec,
                           status.st_ctim.tv_nsec};
        g_checksum_update(sum, (const guchar *)facts, sizeof facts);
    }
    return g_strdup(g_checksum_get_string(sum));
}

static char *cache_path(const Compiler *compiler, const char *inputs, const char *extension)
{
    g_autofree char *key = g_strconcat(compiler->settings, inputs, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, key, -1);
    return g_strconcat(compiler->cache_directory, "/", digest, extension, NULL);
}

char *compiler_cache_path(const Compiler *compiler, const char *inputs, const char *extension)
{
    g_autofree char *all = g_strdup_printf("%.*s%s", DIGEST_LENGTH, compiler->head.digest, inputs);
    return cache_path(compiler, all, extension);
}

static Tokens *read_cached(Compiler *compiler, const char *path)
{
    g_autoptr(GBytes) bytes = file_read(path, sizeof(CacheHead) + TOKENS_LARGEST_BYTES, NULL);
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    if (size < sizeof(CacheHead))
        return NULL;
    memcpy(&compiler->head, data, sizeof(CacheHead));
    g_autoptr(Tokens) tokens =
        tokens_read(data + sizeof(CacheHead), size - sizeof(CacheHead), NULL);
    g_autofree char *stamp = tokens ? stamp_files(compiler, tokens) : NULL;
    bool is_fresh = stamp && memcmp(stamp, compiler->head.stamp, DIGEST_LENGTH) == 0;
    return is_fresh ? g_steal_pointer(&tokens) : NULL;
}

static void prune_cache(const char *cache_directory)
{
    g_autoptr(GDir) directory = g_dir_open(cache_directory, 0, NULL);
    for (const char *name; directory && (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(cache_directory, name, NULL);
        struct stat status;
        if (stat(path, &status) == 0 &&
            MAX(status.st_atime, status.st_mtime) < time(NULL) - CACHE_LIFE_S)
            g_unlink(path);
    }
}

Tokens *compiler_read_headers(Compiler *compiler, GError **error)
{
    g_autofree char *path = cache_path(compiler, compiler->directory, ".i");
    g_autoptr(Tokens) tokens = read_cached(compiler, path);
    if (tokens)
        return g_steal_pointer(&tokens);

    g_autoptr(GBytes) bytes = check_syntax(compiler, error) ? preprocess(compiler, error) : NULL;
    size_t size = 0;
    const char *text = bytes ? g_bytes_get_data(bytes, &size) ?: "" : NULL;
    if (!text || !(tokens = tokens_read(text, size, error)))
        return NULL;
    g_autofree char *stamp = stamp_files(compiler, tokens);
    g_autofree char *digest = g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes);
    memcpy(compiler->head.stamp, stamp, DIGEST_LENGTH);
    memcpy(compiler->head.digest, digest, DIGEST_LENGTH);

    prune_cache(compiler->cache_directory);
    g_autoptr(GString) entry = g_string_new_len((const char *)&compiler->head, sizeof(CacheHead));
    g_string_append_len(entry, text, size);
    return file_write(path, entry->str, entry->len, error) ? g_steal_pointer(&tokens) : NULL;
}
