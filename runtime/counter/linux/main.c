// tare-counter: runs a program and counts its instructions. record.h describes the command line.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/directory.h"
#include "base/output.h"
#include "core/cache.h"
#include "core/tally.h"
#include "linux/entropy.h"
#include "linux/loader.h"
#include "linux/looks.h"
#include "linux/marks.h"
#include "linux/probing.h"
#include "linux/process.h"
#include "linux/reuse.h"
#include "linux/shared.h"
#include "linux/signals.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

// The first executable file of that name in PATH, or NULL.
static const char *search_path(const char *name)
{
    static char path[PATH_MAX];
    if (text_file_name(name) != name)
        return name;
    const char *directory = getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin";
    for (;; directory++) {
        int length = strcspn(directory, ":");
        snprintf(path, sizeof path, "%.*s%s%s", length, directory, length ? "/" : "", name);
        if (access(path, X_OK) == 0)
            return path;
        directory += length;
        if (!*directory)
            return NULL;
    }
}

static _Noreturn void fail_to_start(const char *name, const Program *program, int error)
{
    fprintf(stderr, "tare-counter: cannot run %s: ", name);
    if (program->culprit != program->path)
        fprintf(stderr, "its interpreter %.*s: ", (int)strcspn(program->culprit, "\r"),
                program->culprit);
    fprintf(stderr, "%s\n", program->fault ?: strerror(error));
    output_delete();
    shared_add_busy(-1);
    exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

static void read_secret(void)
{
    long descriptor =
        options.inherited ? options.start.secret : KERNEL(open, options.secret, O_RDONLY);
    if (!entropy_read_secret(descriptor))
        refuse("the secret for its random bytes cannot be read");
    KERNEL(close, descriptor);
}

int main(int count, char **words, char **environment)
{
    (void)count;
    char **arguments = options_read(words);
    directory_init(options.output);
    directory_adopt(options.start.directory);
    if (options.sets_mark)
        return marks_set();
    signals_block_for_exec();
    host_init();
    tally_begin(&options.start);
    if (shared_map(!options.inherited) < 0)
        refuse("its record cannot be created");
    shared_add_busy(!options.inherited);
    if (options.secret)
        read_secret();
    process_begin(&options.start);

    // After exec, the path comes before the arguments, whose first may be anything.
    const char *name = arguments[0], *path = options.inherited ? *arguments++ : search_path(name);
    static Program program;
    long error = path ? loader_resolve(&program, path) : -ENOENT;
    if (error)
        fail_to_start(name, &program, -error);

    cpu_init(options.cpu, options.cycles);
    cpu_describe(output_header());
    cache_init();
    probing_init();
    Thread *thread = thread_new();
    thread->signal_mask = options.start.signal_mask;
    thread->collecting = options.start.collecting;
    Start start = loader_load(&program, arguments, environment);
    looks_begin();
    reuse_begin();
    signals_init(thread, options.inherited);
    abi_start_program(&thread->registers, start.pc, start.sp);
    gate_start(&thread->registers);
}
