#include "measure/time/program_pages.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_PROGRAM_BYTES = 64 << 20, CHUNK_BYTES = 65536 };
static const double MOST_TIME_SHARE = 0.05;

struct ProgramPages {
    int fds[MAX_SIDES];
    int64_t start_us, spent_us;
};

static int open_program(const Command *command, struct stat *status)
{
    g_autofree char *path = command_find_program(command, NULL);
    bool suits = path && stat(path, status) == 0 && status->st_size <= LARGEST_PROGRAM_BYTES;
    return suits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

ProgramPages *program_pages_new(const Job *job)
{
    if (job->side_count < 2 || !job_side_is_sound(job, 0) || !job_side_is_sound(job, 1))
        return NULL;
    ProgramPages *pages = g_new0(ProgramPages, 1);
    struct stat files[MAX_SIDES] = {0};
    for (size_t side = 0; side < MAX_SIDES; side++)
        pages->fds[side] = open_program(job->sides[side].command, &files[side]);
    if (pages->fds[0] < 0 || pages->fds[1] < 0 ||
        (files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino)) {
        program_pages_free(pages);
        return NULL;
    }
    // Pages that are not yet on disk cannot be dropped.
    for (size_t side = 0; side < MAX_SIDES; side++)
        sync_file_range(pages->fds[side], 0, 0, SYNC_FILE_RANGE_WRITE_AND_WAIT);
    pages->start_us = g_get_monotonic_time();
    return pages;
}

void program_pages_free(ProgramPages *pages)
{
    for (size_t side = 0; pages && side < MAX_SIDES; side++) {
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

void program_pages_renew(ProgramPages *pages, const Turn *turn)
{
    int64_t now_us = g_get_monotonic_time();
    if (!pages || turn->side_count < 2 ||
        (double)pages->spent_us > MOST_TIME_SHARE * (double)(now_us - pages->start_us))
        return;
    // The kernel hands out the pages that were freed last, so a file that is read back at once gets
    // its own again. Freeing both first lets the turn's random order deal them out.
    for (size_t side = 0; side < MAX_SIDES; side++)
        posix_fadvise(pages->fds[side], 0, 0, POSIX_FADV_DONTNEED);
    for (size_t i = 0; i < MAX_SIDES; i++)
        read_into_cache(pages->fds[turn->order[i]]);
    pages->spent_us += g_get_monotonic_time() - now_us;
}
