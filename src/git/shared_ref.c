#include "git/shared_ref.h"

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "git/git.h"

// A push that lost to another is tried again without limit, since each loss is another's success.
// A remote may also refuse while the ref is locked, with nothing new to show for it yet.
enum { MOST_PUSHES_WITHOUT_PROGRESS = 4, LONGEST_PAUSE_US = 300 * 1000 };

struct SharedRef {
    char *root, *remote, *name;
    char *own; // a ref of this process alone, so that others in the same clone cannot move it
    char *tip; // on the remote; NULL if it has none
    GHashTable *files;
};

static void shared_file_free(void *pointer)
{
    g_free(((SharedFile *)pointer)->object);
    g_free(pointer);
}

static bool run_git(const SharedRef *ref, const char *const *words, GError **error)
{
    g_autofree char *output = git_ask(ref->root, words, error);
    return output != NULL;
}

static GString *feed_git(const SharedRef *ref, const char *const *words, const GString *input,
                         GError **error)
{
    g_autoptr(ScratchDirectory) scratch = scratch_directory_new(error);
    if (!scratch)
        return NULL;
    g_autoptr(Command) command = git_command(ref->root, words);
    command->stdin_path = g_build_filename(scratch, "input", NULL);
    return file_write(command->stdin_path, input->str, input->len, error)
               ? command_output(command, error)
               : NULL;
}

// Each entry is "MODE TYPE OBJECT SIZE\tPATH".
static bool list_files(SharedRef *ref, GError **error)
{
    g_auto(GStrv) entries =
        git_list(ref->root, GIT_WORDS("ls-tree", "-r", "-l", "-z", ref->tip), error);
    for (char **entry = entries; entry && *entry; entry++) {
        char *rest = strstr(*entry, " blob "), *path = strchr(*entry, '\t');
        if (!rest || !path || rest > path)
            continue;
        rest += strlen(" blob ");
        SharedFile file = {g_strndup(rest, strcspn(rest, " ")),
                           g_ascii_strtoull(rest + strcspn(rest, " "), NULL, 10)};
        g_hash_table_insert(ref->files, g_strdup(path + 1), g_memdup2(&file, sizeof file));
    }
    return entries != NULL;
}

// Keeps the objects from the collector, and spares the next fetch what this one brought.
static void remember(const SharedRef *ref)
{
    g_autofree char *name = g_path_get_basename(ref->name);
    g_autofree char *kept = g_strconcat("refs/tare/fetched/", name, NULL);
    run_git(ref, GIT_WORDS("update-ref", kept, ref->own), NULL);
}

static bool fetch(SharedRef *ref, GError **error)
{
    // With a pattern it is no error that the remote has no such ref.
    g_autofree char *refspec = g_strdup_printf("+%s*:%s*", ref->name, ref->own);
    run_git(ref, GIT_WORDS("update-ref", "-d", ref->own), NULL);
    if (!run_git(ref,
                 GIT_WORDS("fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
                           "--no-auto-gc", "--no-write-fetch-head", "--refmap=", "--", ref->remote,
                           refspec),
                 error))
        return false;
    g_free(ref->tip);
    ref->tip = git_ask(ref->root, GIT_WORDS("rev-parse", "--verify", "-q", ref->own), NULL);
    g_hash_table_remove_all(ref->files);
    if (!ref->tip)
        return interrupt_check(error);
    remember(ref);
    return list_files(ref, error);
}

SharedRef *shared_ref_open(const char *root, const char *remote, const char *name, GError **error)
{
    g_autofree char *unique = g_uuid_string_random();
    g_autoptr(SharedRef) ref = g_new0(SharedRef, 1);
    *ref = (SharedRef){
        g_strdup(root), g_strdup(remote), g_strdup(name),
        g_strconcat("refs/tare/pending/", unique, NULL),
        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, shared_file_free)};
    return fetch(ref, error) ? g_steal_pointer(&ref) : NULL;
}

void shared_ref_free(SharedRef *ref)
{
    if (!ref)
        return;
    g_autoptr(Command) removal = git_command(ref->root, GIT_WORDS("update-ref", "-d", ref->own));
    command_run(removal, &(ProcessOptions){.uninterruptible = true}, NULL);
    g_free(ref->root);
    g_free(ref->remote);
    g_free(ref->name);
    g_free(ref->own);
    g_free(ref->tip);
    g_hash_table_unref(ref->files);
    g_free(ref);
}

GHashTable *shared_ref_files(const SharedRef *ref)
{
    return ref->files;
}

GPtrArray *shared_ref_read(const SharedRef *ref, const GPtrArray *files, GError **error)
{
    g_autoptr(GString) request = g_string_new(NULL);
    uint64_t expected_bytes = 0;
    for (size_t i = 0; i < files->len; i++) {
        const SharedFile *file = files->pdata[i];
        g_string_append_printf(request, "%s\n", file->object);
        expected_bytes += file->bytes + 2;
    }
    // With an empty format, git puts one newline before each file and one after.
    g_autoptr(GString) reply = feed_git(ref, GIT_WORDS("cat-file", "--batch="), request, error);
    if (!reply || (reply->len != expected_bytes &&
                   !fail(error, TARE_ERROR_SYSTEM, "git lacks some files of %s", ref->name)))
        return NULL;
    GPtrArray *contents = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    const char *at = reply->str;
    for (size_t i = 0; i < files->len; i++) {
        const SharedFile *file = files->pdata[i];
        g_ptr_array_add(contents, g_bytes_new(at + 1, file->bytes));
        at += file->bytes + 2;
    }
    return contents;
}

// A commit on top of the tip, in the language of git fast-import; NULL if it would add nothing.
static GString *describe_commit(const SharedRef *ref, GHashTable *contents)
{
    g_autoptr(GString) stream = g_string_new(NULL);
    g_string_printf(stream,
                    "commit %s\ncommitter tare <tare@localhost> %" G_GINT64_FORMAT " +0000\n"
                    "data <<END\nAdd figures\nEND\n",
                    ref->own, g_get_real_time() / G_USEC_PER_SEC);
    if (ref->tip)
        g_string_append_printf(stream, "from %s\n", ref->tip);
    size_t header_length = stream->len;
    GHashTableIter files;
    g_hash_table_iter_init(&files, contents);
    for (void *path, *value; g_hash_table_iter_next(&files, &path, &value);) {
        const GString *text = value;
        if (g_hash_table_contains(ref->files, path))
            continue;
        g_autofree char *escaped = g_strescape(path, NULL);
        g_string_append_printf(stream, "M 100644 inline \"%s\"\ndata %zu\n", escaped, text->len);
        g_string_append_len(stream, text->str, (gssize)text->len);
    }
    return stream->len > header_length ? g_steal_pointer(&stream) : NULL;
}

static bool push(const SharedRef *ref, GError **error)
{
    g_autofree char *refspec = g_strconcat(ref->own, ":", ref->name, NULL);
    return run_git(ref,
                   GIT_WORDS("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--",
                             ref->remote, refspec),
                   error);
}

bool shared_ref_add(SharedRef *ref, GHashTable *contents, GError **error)
{
    for (unsigned futile = 0;;) {
        g_autoptr(GString) commit = describe_commit(ref, contents);
        if (!commit)
            return true;
        g_autoptr(GString) imported =
            feed_git(ref, GIT_WORDS("fast-import", "--quiet"), commit, error);
        g_autoptr(GError) refusal = NULL;
        if (!imported)
            return false;
        if (push(ref, &refusal)) {
            remember(ref);
            return true;
        }
        g_autofree char *earlier_tip = g_strdup(ref->tip);
        g_usleep((gulong)g_random_int_range(0, LONGEST_PAUSE_US));
        if (!fetch(ref, error))
            return false;
        futile = g_strcmp0(earlier_tip, ref->tip) == 0 ? futile + 1 : 0;
        if (futile == MOST_PUSHES_WITHOUT_PROGRESS) {
            g_propagate_error(error, g_steal_pointer(&refusal));
            return false;
        }
    }
}
