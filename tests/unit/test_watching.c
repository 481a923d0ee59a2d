// What tare learns of a run from outside: its output and the files that it uses.
#include "base/files.h"
#include "base/process.h"
#include "store/store.h"
#include "workspace/leftovers.h"

#include <string.h>
#include <sys/stat.h>

static uint64_t hash_in_pieces(const char *own, const char *text)
{
    g_autoptr(OutputDigest) digest = output_digest_new((const char *[]){own, NULL});
    for (size_t left = strlen(text), size = 0; left > 0; left -= size, text += size) {
        size = g_test_rand_int_range(1, (int)left + 1);
        output_digest_add(digest, text, size);
    }
    return output_digest_take(digest).hash;
}

static void test_output_is_equal_however_it_is_cut(void)
{
    uint64_t expected = hash_in_pieces("/trees/00", "/trees/00/a and /trees/0 /trees/00");
    for (int round = 0; round < 200; round++) {
        g_assert_cmpuint(hash_in_pieces("/trees/01", "/trees/01/a and /trees/0 /trees/01"), ==,
                         expected);
        g_assert_cmpuint(hash_in_pieces("/trees/01", "/trees/01/b and /trees/0 /trees/01"), !=,
                         expected);
    }
}

static void test_only_standard_output_is_digested(void)
{
    g_autoptr(OutputDigest) digest = output_digest_new(NULL);
    g_autoptr(Command) command =
        command_new((const char *[]){"sh", "-c", "echo out; echo cause >&2; exit 1", NULL});
    g_autoptr(GError) error = NULL;
    g_assert_false(command_run(command, &(ProcessOptions){.output_digest = digest}, &error));
    g_assert_true(g_str_has_suffix(error->message, "out\ncause"));
    g_assert_cmpuint(output_digest_take(digest).bytes, ==, strlen("out\n"));
    g_assert_cmpuint(output_digest_take(digest).bytes, ==, 0);
}

// Runs the line on two sides in one new directory, which holds a file `old`.
static void check_leftovers(const char *line, bool left_files, const char *shared_name)
{
    g_autofree char *directory = g_dir_make_tmp("watched-XXXXXX", NULL);
    g_autofree char *old = g_build_filename(directory, "old", NULL);
    g_assert_true(file_write(old, "", 0, NULL));
    g_autoptr(Spec) spec = spec_new();
    spec->directory = g_strdup(directory);
    Side *sides[2];
    Stage stages[2];
    for (size_t i = 0; i < 2; i++) {
        ProcessOptions options = {0};
        sides[i] = side_here(NULL, NULL);
        g_assert_true(stage_enter(&stages[i], spec, sides[i],
                                  (const char *[]){"sh", "-c", line, NULL}, stages, i, NULL));
        leftovers_watch(&stages[i], &options);
        g_assert_true(command_run(stages[i].command, &options, NULL));
    }
    Leftovers found;
    g_assert_true(leftovers_assess(stages, 2, &found, NULL));
    g_assert_cmpint(found.left_files, ==, left_files);
    g_assert_cmpstr(found.shared_path ? strrchr(found.shared_path, '/') + 1 : NULL, ==,
                    shared_name);
    for (size_t i = 0; i < 2; i++) {
        stage_leave(&stages[i], NULL);
        side_free(sides[i]);
    }
    tree_remove(directory, NULL);
}

static void test_leftovers(void)
{
    check_leftovers("cat old >/dev/null; mkdir -p .; rm -f none", false, NULL);
    check_leftovers("echo >$TMPDIR/x; mv $TMPDIR/x $TMPDIR/y; rm $TMPDIR/y", false, NULL);
    check_leftovers("echo >$TMPDIR/cache", true, NULL);
    check_leftovers("(echo >>old)", true, "old");
    check_leftovers("rm -f old", true, NULL);
    check_leftovers("mkdir lock; rmdir lock", false, "lock");
}

static void test_each_store_has_one_private_secret(void)
{
    g_autoptr(ScratchDirectory) one = scratch_directory_new(NULL);
    g_autoptr(ScratchDirectory) other = scratch_directory_new(NULL);
    g_autofree char *path = store_secret_path(one, NULL);
    g_autoptr(GBytes) first = file_read(path, STORE_SECRET_BYTES, NULL);
    g_free(store_secret_path(one, NULL));
    g_autoptr(GBytes) again = file_read(path, STORE_SECRET_BYTES, NULL);
    g_autofree char *other_path = store_secret_path(other, NULL);
    g_autoptr(GBytes) another = file_read(other_path, STORE_SECRET_BYTES, NULL);
    g_assert_true(g_bytes_equal(first, again));
    g_assert_false(g_bytes_equal(first, another));
    struct stat status;
    g_assert_cmpint(stat(path, &status), ==, 0);
    g_assert_cmpint(status.st_mode & 077, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/watching/output-is-equal-however-cut",
                    test_output_is_equal_however_it_is_cut);
    g_test_add_func("/watching/only-standard-output", test_only_standard_output_is_digested);
    g_test_add_func("/watching/leftovers", test_leftovers);
    g_test_add_func("/watching/secret", test_each_store_has_one_private_secret);
    return g_test_run();
}
