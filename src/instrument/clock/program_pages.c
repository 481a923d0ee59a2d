#include "instrument/clock/program_pages.h"

#include "base/files.h"
#include "symbol/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

// A larger file has its code within this much, and debug information after it.
enum { RENEWED_BYTES = 256 << 20, CHUNK_BYTES = 65536 };
static const double MOST_TIME_SHARE = 0.05;

struct ProgramPages {
    GPtrArray *paths[MOST_SIDES]; // of char *, or NULL
    int64_t start_us, spent_us;
};

static bool is_code(const char *path)
{
    g_autoptr(Elf) elf = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? elf_file_open(path) : NULL;
    return elf != NULL;
}

// `program` may be NULL.
static GPtrArray *find_code(const Trial *trial, const char *program)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    if (program && is_code(program))
        g_ptr_array_add(paths, g_strdup(program));
    g_autofree char **used =
        trial->used_files ? (char **)g_hash_table_get_keys_as_array(trial->used_files, NULL) : NULL;
    for (char **path = used; path && *path; path++) {
        if (path_below(trial->root, *path) && g_strcmp0(*path, program) != 0 && is_code(*path))
            g_ptr_array_add(paths, g_strdup(*path));
    }
    return paths;
}

static void for_each_file(const GPtrArray *paths, void (*act)(int fd))
{
    for (size_t i = 0; paths && i < paths->len; i++) {
        int fd = open(paths->pdata[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        act(fd);
        close(fd);
    }
}

static void drop_from_cache(int fd)
{
    // Pages that are not yet on disk cannot be dropped.
    sync_file_range(fd, 0, RENEWED_BYTES, SYNC_FILE_RANGE_WRITE_AND_WAIT);
    posix_fadvise(fd, 0, RENEWED_BYTES, POSIX_FADV_DONTNEED);
}

static void read_into_cache(int fd)
{
    char chunk[CHUNK_BYTES];
    for (size_t done = 0; done < RENEWED_BYTES && read(fd, chunk, sizeof chunk) > 0;
         done += sizeof chunk)
        continue;
}

ProgramPages *program_pages_new(Trial *const *trials, size_t count)
{
    g_auto(GStrv) programs = g_new0(char *, count + 1);
    bool differ = false;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = command_find_program(trials[i]->command, NULL);
        programs[i] = path_resolve(path ?: "/");
        differ |= !g_str_equal(programs[i], programs[0]);
    }
    ProgramPages *pages = g_new0(ProgramPages, 1);
    for (size_t i = 0; i < count; i++)
        pages->paths[trials[i]->side] = find_code(trials[i], differ ? programs[i] : NULL);
    pages->start_us = g_get_monotonic_time();
    return pages;
}

void program_pages_free(ProgramPages *pages)
{
    for (size_t side = 0; pages && side < MOST_SIDES; side++)
        g_clear_pointer(&pages->paths[side], g_ptr_array_unref);
    g_free(pages);
}

void program_pages_renew(ProgramPages *pages, Trial *const *trials, size_t count)
{
    int64_t now_us = g_get_monotonic_time();
    if ((double)pages->spent_us > MOST_TIME_SHARE * (double)(now_us - pages->start_us))
        return;
    // The kernel hands out the pages that were freed last, so a file that is read back at once gets
    // its own again. Freeing all first lets the turn's random order deal them out.
    for (size_t side = 0; side < MOST_SIDES; side++)
        for_each_file(pages->paths[side], drop_from_cache);
    for (size_t i = 0; i < count; i++)
        for_each_file(pages->paths[trials[i]->side], read_into_cache);
    pages->spent_us += g_get_monotonic_time() - now_us;
}
