#include "instrument/clock/program_pages.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_PROGRAM_BYTES = 64 << 20, CHUNK_BYTES = 65536 };
static const double MOST_TIME_SHARE = 0.05;

struct ProgramPages {
    int fds[MOST_SIDES];
    int64_t start_us, spent_us;
};

static int open_program(const Command *command, struct stat *status)
{
    g_autofree char *path = command_find_program(command, NULL);
    bool suits = path && stat(path, status) == 0 && status->st_size <= LARGEST_PROGRAM_BYTES;
    return suits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

ProgramPages *program_pages_new(Trial *const *trials, size_t count)
{
    ProgramPages *pages = g_new0(ProgramPages, 1);
    memset(pages->fds, -1, sizeof pages->fds);
    struct stat files[MOST_SIDES] = {0};
    bool all_open = true;
    bool differ = false;
    for (size_t i = 0; i < count; i++) {
        int fd = pages->fds[trials[i]->side] = open_program(trials[i]->command, &files[i]);
        all_open &= fd >= 0;
        differ |= files[i].st_dev != files[0].st_dev || files[i].st_ino != files[0].st_ino;
    }
    if (!all_open || !differ) {
        program_pages_free(pages);
        return NULL;
    }
    // Pages that are not yet on disk cannot be dropped.
    for (size_t i = 0; i < count; i++)
        sync_file_range(pages->fds[trials[i]->side], 0, 0, SYNC_FILE_RANGE_WRITE_AND_WAIT);
    pages->start_us = g_get_monotonic_time();
    return pages;
}

void program_pages_free(ProgramPages *pages)
{
    for (size_t side = 0; pages && side < MOST_SIDES; side++) {
        if (pages->fds[side] >= 0)
            close(pages->fds[side]);
    }
    g_free(pages);
}

static void read_into_cache(int fd)
{
    char chunk[CHUNK_BYTES];
    lseek(fd, 0, SEEK_SET);
    while (read(fd, chunk, sizeof chunk) > 0)
        continue;
}

void program_pages_renew(ProgramPages *pages, Trial *const *trials, size_t count)
{
    int64_t now_us = g_get_monotonic_time();
    if (!pages || (double)pages->spent_us > MOST_TIME_SHARE * (double)(now_us - pages->start_us))
        return;
    // The kernel hands out the pages that were freed last, so a file that is read back at once gets
    // its own again. Freeing all first lets the turn's random order deal them out.
    for (size_t side = 0; side < MOST_SIDES; side++) {
        if (pages->fds[side] >= 0)
            posix_fadvise(pages->fds[side], 0, 0, POSIX_FADV_DONTNEED);
    }
    for (size_t i = 0; i < count; i++)
        read_into_cache(pages->fds[trials[i]->side]);
    pages->spent_us += g_get_monotonic_time() - now_us;
}
