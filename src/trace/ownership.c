#include "trace/ownership.h"

#include <string.h>

// What shares /usr/include with other libraries' headers. A name with a slash is a directory.
static const char C_LIBRARY[] =
    " aio.h alloca.h arpa/ asm-generic/ asm/ assert.h byteswap.h complex.h ctype.h dirent.h"
    " dlfcn.h elf.h endian.h err.h errno.h fcntl.h features.h fenv.h fnmatch.h getopt.h glob.h"
    " grp.h iconv.h ifaddrs.h inttypes.h langinfo.h libgen.h libintl.h limits.h link.h linux/"
    " locale.h malloc.h math.h memory.h net/ netdb.h netinet/ poll.h pthread.h pwd.h regex.h"
    " sched.h search.h semaphore.h setjmp.h signal.h spawn.h stdint.h stdio.h stdlib.h string.h"
    " strings.h sys/ syslog.h termios.h threads.h time.h uchar.h ucontext.h unistd.h utime.h"
    " wchar.h wctype.h ";

static bool is_c_library(const char *path)
{
    const char *name = strstr(path, "/usr/include/");
    if (!name)
        return false;
    name += strlen("/usr/include/");
    size_t length = strcspn(name, "/");
    if (name[length] && g_strstr_len(name, length, "-linux-")) {
        name += length + 1;
        length = strcspn(name, "/");
    }
    g_autofree char *entry = g_strdup_printf(" %.*s ", (int)length + 1, name);
    return strstr(C_LIBRARY, entry);
}

static bool is_named(const char *path, const char *header)
{
    return g_str_has_suffix(path, header) &&
           (strlen(path) == strlen(header) || path[strlen(path) - strlen(header) - 1] == '/');
}

// Of the files that end in the name, sys/time.h is not the one meant by time.h.
static SourceFile *find_header(const Tokens *tokens, const char *header)
{
    SourceFile *best = NULL;
    for (guint i = 0; i < tokens->files->len; i++) {
        SourceFile *file = tokens->files->pdata[i];
        if (is_named(file->path, header) && (!best || strlen(file->path) < strlen(best->path)))
            best = file;
    }
    return best;
}

static bool is_sibling(const SourceFile *file, const char *directory)
{
    if (!file->is_system && !g_str_has_prefix(file->path, "/usr/"))
        return true;
    return g_str_has_prefix(file->path, directory) && file->path[strlen(directory)] == '/' &&
           !is_c_library(file->path);
}

static void claim(Tokens *tokens, SourceFile *header)
{
    g_autofree char *directory = g_path_get_dirname(header->path);
    header->is_own = true;
    for (guint i = 0; i < tokens->files->len; i++) {
        SourceFile *file = tokens->files->pdata[i];
        if (file->includer && file->includer->is_own && is_sibling(file, directory))
            file->is_own = true;
    }
}

void ownership_assign(Tokens *tokens, const char *const *headers)
{
    for (; *headers; headers++) {
        SourceFile *header = find_header(tokens, *headers);
        if (header)
            claim(tokens, header);
    }
}

void ownership_widen(Tokens *tokens)
{
    g_autoptr(GPtrArray) included = g_ptr_array_new();
    for (guint i = 0; i < tokens->files->len; i++) {
        SourceFile *file = tokens->files->pdata[i];
        if (!file->is_own && file->includer && file->includer->is_own && !is_c_library(file->path))
            g_ptr_array_add(included, file);
    }
    for (guint i = 0; i < included->len; i++)
        claim(tokens, included->pdata[i]);
}
