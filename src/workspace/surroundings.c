#include "workspace/surroundings.h"

#include "base/copy.h"
#include "base/digest.h"
#include "base/files.h"
#include "base/text.h"
#include "workspace/environment.h"

#include <string.h>

enum { MOST_FILES_IN_ONE_PLACE = 30000 };

// A build may read any variable, so all count but those that tell terminals and CI steps apart.
static bool is_volatile(const char *name, const char *build)
{
    static const char *const PATTERNS[] = {"_",
                                           "PWD",
                                           "OLDPWD",
                                           "SHLVL",
                                           "TERM",
                                           "TERM_*",
                                           "COLORTERM",
                                           "COLORFGBG",
                                           "COLUMNS",
                                           "LINES",
                                           "SSH_*",
                                           "TMUX",
                                           "TMUX_PANE",
                                           "STY",
                                           "WINDOW",
                                           "WINDOWID",
                                           "DISPLAY",
                                           "XDG_SESSION_*",
                                           "DBUS_*",
                                           "GPG_TTY",
                                           "VSCODE_*",
                                           "INVOCATION_ID",
                                           "JOURNAL_STREAM",
                                           "GITHUB_ACTION",
                                           "GITHUB_ENV",
                                           "GITHUB_OUTPUT",
                                           "GITHUB_PATH",
                                           "GITHUB_STATE",
                                           "GITHUB_STEP_SUMMARY"};
    for (size_t i = 0; i < G_N_ELEMENTS(PATTERNS); i++) {
        if (text_matches(PATTERNS[i], name))
            return strlen(name) < 4 || !strstr(build, name);
    }
    return false;
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

typedef struct {
    const Workspace *workspace;
    GChecksum *digest;
    const char *top;
    bool descends;
    size_t count;
} Stamping;

static WalkStep stamp_entry(const char *path, const struct stat *status, void *data,
                            G_GNUC_UNUSED GError **error)
{
    Stamping *stamping = data;
    struct stat followed;
    if (S_ISDIR(status->st_mode))
        return stamping->descends || g_str_equal(path, stamping->top) ? WALK_ON : WALK_PAST;
    g_autofree char *stamp =
        file_stamp(S_ISLNK(status->st_mode) && stat(path, &followed) == 0 ? &followed : status);
    digest_add(stamping->digest, path);
    digest_add(stamping->digest, stamp);
    return ++stamping->count < MOST_FILES_IN_ONE_PLACE ? WALK_ON : WALK_FAILED;
}

// What lies in the work tree is in the snapshot or among the dependencies.
static void add_place(Stamping stamping, const char *path, bool descends)
{
    g_autofree char *real = *path == '/' ? realpath(path, NULL) : NULL;
    if (!real || path_below(stamping.workspace->work_tree, real) ||
        path_below(real, stamping.workspace->work_tree))
        return;
    stamping.top = real;
    stamping.descends = descends;
    walk(real, stamp_entry, &stamping, NULL);
}

// Directories of headers and libraries that options name, and programs named by their paths.
static void add_named_places(Stamping stamping, const char *text)
{
    if (!strchr(text, '/'))
        return;
    g_autoptr(GRegex) regex = g_regex_new(
        "(?:^|[\\s'\"=;&|(])(-I|-isystem|-include|-idirafter|-L)?\\s*(/[^\\s'\";:&|)]+)",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *option = g_match_info_fetch(match, 1);
        g_autofree char *path = g_match_info_fetch(match, 2);
        if (*option || (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                        g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)))
            add_place(stamping, path, *option && !g_str_equal(option, "-L"));
    }
}

static void add_variable(Stamping stamping, const char *name, const char *value)
{
    bool lists_headers = g_str_equal(name, "CPATH") || g_str_has_suffix(name, "_INCLUDE_PATH") ||
                         g_str_equal(name, "CMAKE_PREFIX_PATH");
    digest_add(stamping.digest, name);
    digest_add(stamping.digest, value);
    if (!lists_headers && !g_str_equal(name, "PATH") && !g_str_has_suffix(name, "LIBRARY_PATH") &&
        !g_str_equal(name, "PKG_CONFIG_PATH")) {
        add_named_places(stamping, value);
        return;
    }
    g_auto(GStrv) paths = g_strsplit(value, ":", -1);
    for (char **path = paths; *path; path++)
        add_place(stamping, *path, lists_headers);
}

static void add_installed(Stamping stamping)
{
    // The records of package managers stand for all that they install, headers included.
    static const char *const SYSTEM[] = {"/var/lib/dpkg/status",  "/var/lib/rpm",
                                         "/usr/lib/sysimage/rpm", "/lib/apk/db/installed",
                                         "/var/log/pacman.log",   "/etc/ld.so.cache",
                                         "/usr/local/include"};
    // These change a compiler, or its options, behind a program that stays the same.
    static const char *const OF_USER[] = {".rustup/update-hashes", ".rustup/settings.toml",
                                          ".cargo/config.toml",    ".config/go/env",
                                          ".pyenv/version",        ".tool-versions"};
    for (size_t i = 0; i < G_N_ELEMENTS(SYSTEM); i++)
        add_place(stamping, SYSTEM[i], true);
    for (size_t i = 0; i < G_N_ELEMENTS(OF_USER); i++) {
        g_autofree char *path = g_build_filename(g_get_home_dir(), OF_USER[i], NULL);
        add_place(stamping, path, false);
    }
}

char *surroundings_digest(const Workspace *workspace, const Recipe *recipe)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    Stamping stamping = {workspace, digest};
    digest_add(digest, workspace->subdirectory);
    digest_add(digest, recipe->build);
    for (char **variable = recipe->environment; *variable; variable++)
        digest_add(digest, *variable);
    if (!recipe->build)
        return g_strdup(g_checksum_get_string(digest));

    g_auto(GStrv) environment = environment_add(environment_inherited(), recipe->environment);
    qsort(environment, g_strv_length(environment), sizeof *environment, by_text);
    for (char **variable = environment; *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        if (parts[0] && parts[1] && !is_volatile(parts[0], recipe->build))
            add_variable(stamping, parts[0], parts[1]);
    }
    add_named_places(stamping, recipe->build);
    add_installed(stamping);
    return g_strdup(g_checksum_get_string(digest));
}
