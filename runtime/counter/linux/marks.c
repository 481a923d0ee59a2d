#include "linux/marks.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "core/tally.h"
#include "linux/clock.h"
#include "linux/shared.h"

#define PATIENCE_NS (30 * SECOND_NS)

enum { LOOK_AGAIN_US = 500, LOOKS_BETWEEN_NUDGES = 40 };

void marks_begin_record(void)
{
    output_header()->marks = __atomic_load_n(&shared->marks, __ATOMIC_SEQ_CST);
}

void marks_catch_up(void)
{
    uint32_t marks = __atomic_load_n(&shared->marks, __ATOMIC_SEQ_CST);
    if (marks == output_header()->marks)
        return;
    tally_end_part(RECORD_PART_MARKED);
    __atomic_store_n(&output_header()->marks, marks, __ATOMIC_SEQ_CST);
}

// The rest runs in a process of its own, which has no guest and so may use libc.

// A process that was killed leaves its record unfinished, and its id may be a stranger's by now.
// The engine's own arguments name the directory, whatever the guest has made of its copy of them.
static bool is_of_this_run(int pid)
{
    char path[64], *word = NULL;
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    FILE *file = fopen(path, "r");
    bool found = false, follows_option = false;
    for (size_t size; file && !found && getdelim(&word, &size, '\0', file) > 0;) {
        found = follows_option && strcmp(word, options.output) == 0;
        follows_option = strcmp(word, "--output") == 0;
    }
    if (file)
        fclose(file);
    free(word);
    return found;
}

// Whether the record's process is running and has yet to take the mark. If so, may nudge it.
static bool is_awaited(int directory, const char *name, uint32_t mark, bool nudges)
{
    RecordHeader header;
    int file = openat(directory, name, O_RDONLY);
    bool behind = read(file, &header, sizeof header) == sizeof header &&
                  header.state == RECORD_UNFINISHED && header.marks < mark;
    close(file);
    if (!behind)
        return false;
    long process = KERNEL(pidfd_open, header.id.pid, 0);
    bool awaited = process >= 0 && is_of_this_run(header.id.pid);
    siginfo_t nudge = {.si_signo = MARKS_SIGNAL, .si_code = SI_QUEUE};
    nudge.si_value.sival_int = MARKS_VALUE;
    if (awaited && nudges)
        KERNEL(pidfd_send_signal, process, MARKS_SIGNAL, &nudge, 0);
    KERNEL(close, process);
    return awaited;
}

static size_t count_awaited(DIR *directory, uint32_t mark, bool nudges)
{
    size_t count = 0;
    rewinddir(directory);
    for (const struct dirent *entry; (entry = readdir(directory));)
        count += strstr(entry->d_name, RECORD_SUFFIX) &&
                 is_awaited(dirfd(directory), entry->d_name, mark, nudges);
    return count;
}

int marks_set(void)
{
    DIR *directory = shared_map(false) < 0 ? NULL : opendir(options.output);
    if (!directory) {
        fprintf(stderr, "tare-counter: no program has been counted into %s\n", options.output);
        return EXIT_FAILURE;
    }
    uint32_t mark = __atomic_add_fetch(&shared->marks, 1, __ATOMIC_SEQ_CST);
    uint64_t deadline = clock_real_now() + PATIENCE_NS;
    size_t awaited;
    for (int look = 0; (awaited = count_awaited(directory, mark, look % LOOKS_BETWEEN_NUDGES == 0));
         look++) {
        if (clock_real_now() > deadline)
            break;
        usleep(LOOK_AGAIN_US);
    }
    closedir(directory);
    if (awaited)
        fputs("tare-counter: a counted process does not answer; it may be stopped\n", stderr);
    return awaited ? EXIT_FAILURE : EXIT_SUCCESS;
}
