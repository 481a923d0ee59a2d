#include "git/lfs.h"

#include "base/copy.h"
#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "git/git.h"

#include <string.h>

enum { LARGEST_POINTER_BYTES = 1024, OID_LENGTH = 64 };

// The SHA-256 that a pointer names, or NULL if the file is none.
static char *pointer_oid(const char *path)
{
    g_autofree char *text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                ? file_read_text(path, LARGEST_POINTER_BYTES, NULL)
                                : NULL;
    const char *line = text && g_str_has_prefix(text, "version https://git-lfs.")
                           ? strstr(text, "\noid sha256:")
                           : NULL;
    const char *oid = line ? line + strlen("\noid sha256:") : "";
    return strspn(oid, "0123456789abcdef") == OID_LENGTH ? g_strndup(oid, OID_LENGTH) : NULL;
}

static GStrv lfs_files(const char *directory)
{
    return git_list(directory, GIT_WORDS("ls-files", "-z", ":(attr:filter=lfs)"), NULL);
}

static bool is_pointer(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *oid = pointer_oid(path);
    return oid != NULL;
}

char *lfs_state(const char *work_tree)
{
    g_auto(GStrv) names = lfs_files(work_tree);
    GString *pointers = g_string_new(NULL);
    for (char **name = names; name && *name; name++) {
        if (is_pointer(work_tree, *name))
            g_string_append_printf(pointers, "%s\n", *name);
    }
    return g_string_free(pointers, false);
}

static bool has_digest(const char *path, const char *oid)
{
    g_autoptr(GBytes) bytes =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, SIZE_MAX, NULL) : NULL;
    g_autofree char *digest = bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes) : NULL;
    return g_strcmp0(digest, oid) == 0;
}

// git-lfs puts what it downloads among the repository's objects, as a checkout would.
static void download(const Snapshot *snapshot, const char *directory, const char *name)
{
    g_autofree char *work_tree = g_strconcat("--work-tree=", directory, NULL);
    g_autofree char *index = g_build_filename(directory, ".git", "index", NULL);
    g_autoptr(Command) command =
        git_command(snapshot->directory, GIT_WORDS(work_tree, "checkout-index", "-f", "--", name));
    command_setenv(command, "GIT_INDEX_FILE", index);
    command_setenv(command, "GIT_TERMINAL_PROMPT", "0");
    command->environment = g_environ_unsetenv(command->environment, "GIT_LFS_SKIP_SMUDGE");
    command_run(command, &(ProcessOptions){.may_leave_children = true}, NULL);
}

static bool fill(const Snapshot *snapshot, const char *objects, const char *directory,
                 const char *name, const char *oid, GPtrArray *unavailable, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    g_autofree char *object = g_strdup_printf("%s/%.2s/%.2s/%s", objects, oid, oid + 2, oid);
    g_autofree char *users = g_build_filename(snapshot->directory, name, NULL);
    const char *source = g_file_test(object, G_FILE_TEST_IS_REGULAR) ? object
                         : has_digest(users, oid)                    ? users
                                                                     : NULL;
    struct stat pointer;
    if (source && stat(path, &pointer) == 0)
        return copy_file(source, path, error) &&
               (chmod(path, pointer.st_mode) == 0 || fail_errno(error, "cannot write %s", path));
    download(snapshot, directory, name);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !is_pointer(directory, name))
        return true;
    if (unavailable)
        g_ptr_array_add(unavailable, g_strdup(path));
    return interrupt_check(error) && link_make("/dev/null/not-downloaded-by-git-lfs", path, error);
}

bool lfs_fill(const Snapshot *snapshot, const char *directory, GString *replaced,
              GPtrArray *unavailable, GError **error)
{
    g_auto(GStrv) names = lfs_files(directory);
    if (!names || !*names)
        return true;
    g_autofree char *common = git_ask(
        snapshot->directory,
        GIT_WORDS("--work-tree=.", "rev-parse", "--path-format=absolute", "--git-common-dir"),
        error);
    if (!common)
        return false;
    g_autofree char *objects = g_build_filename(common, "lfs", "objects", NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(directory, *name, NULL);
        g_autofree char *oid = pointer_oid(path);
        if (!oid || is_pointer(snapshot->directory, *name))
            continue;
        if (!fill(snapshot, objects, directory, *name, oid, unavailable, error))
            return false;
        g_string_append_len(replaced, *name, strlen(*name) + 1);
    }
    return true;
}
