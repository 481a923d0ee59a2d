// tare-counter: runs a program and counts its instructions. record.h describes the command line.
#include <asm/prctl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "arch/x86_64/cpu.h"
#include "core/cache.h"
#include "core/output.h"
#include "core/tally.h"
#include "core/windows.h"
#include "linux/clock.h"
#include "linux/entropy.h"
#include "linux/loader.h"
#include "linux/signals.h"
#include "probes/callstack.h"
#include "probes/modules.h"

enum { STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

Options options;

static bool skips_objects;

static _Noreturn void fail_usage(void)
{
    fputs("usage: tare-counter --output DIR [--profile] [--regions] [--cpu NAME] [--date SECONDS]\n"
          "                    [--skip-object GLOB]... [--callgrind-rep] -- PROGRAM [ARGUMENT]...\n"
          "This is tare's counting engine; use it through `tare run --mode instructions`.\n",
          stderr);
    exit(STATUS_USAGE);
}

static void inherit(const char *text)
{
    uint64_t words[sizeof options.start / sizeof(uint64_t)];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = text_read_number(&text, 16);
        text += *text == ',';
    }
    memcpy(&options.start, words, sizeof words);
    options.inherited = true;
    windows_drop();
}

static void take_value(const char *name, const char *value)
{
    if (strcmp(name, "--output") == 0) {
        options.output = value;
    } else if (strcmp(name, "--cpu") == 0) {
        options.cpu = value;
    } else if (strcmp(name, "--date") == 0) {
        options.start.date = text_read_number(&value, 10);
    } else if (strcmp(name, "--skip-object") == 0) {
        modules_skip_glob(value);
        skips_objects = true;
    } else if (strcmp(name, "--request-at") == 0) {
        if (!windows_add(value))
            fail_usage();
    } else if (strcmp(name, OPTION_INHERIT) == 0) {
        inherit(value);
    } else {
        fail_usage();
    }
}

// Returns the words after "--".
static char **read_options(char **words)
{
    options.start = (Inheritance){.clock_ns = CLOCK_START_NS,
                                  .date = record_default_date(time(NULL)),
                                  .instrumenting = true,
                                  .collecting = true};
    options.words = words++;
    for (; *words && words[1] && strcmp(*words, "--") != 0; words++) {
        if (strcmp(*words, "--profile") == 0) {
            options.profile = true;
        } else if (strcmp(*words, "--callgrind-rep") == 0) {
            options.callgrind_rep = true;
        } else if (strcmp(*words, "--regions") == 0) {
            options.start.instrumenting = false;
        } else {
            take_value(words[0], words[1]);
            words++;
        }
    }
    if (!options.output || !*words || !words[1])
        fail_usage();
    options.word_count = words - options.words - (options.inherited ? 2 : 0);
    return words + 1;
}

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
    exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

int main(int count, char **words, char **environment)
{
    if (count == 0)
        fail_usage();
    char **arguments = read_options(words);
    host_init();
    if (options.profile)
        callstack_init();
    if (options.profile && skips_objects)
        callstack_start_skipping();
    tally_begin(&options.start);

    // After exec, the path comes before the arguments, whose first may be anything.
    const char *name = arguments[0], *path = options.inherited ? *arguments++ : search_path(name);
    static Program program;
    long error = path ? loader_resolve(&program, path) : -ENOENT;
    if (error)
        fail_to_start(name, &program, -error);

    cpu_init(options.cpu);
    memcpy(output_header()->cpu, cpu_profile(), strlen(cpu_profile()));
    cache_init();
    entropy_seed(options.start.seed);
    Thread *thread = thread_new();
    thread->signal_mask = options.start.signal_mask;
    thread->collecting = options.start.collecting;
    loader_load(&program, arguments, environment, &thread->registers);
    signals_init(thread, options.inherited);
    cpu_reset_vectors();
    KERNEL(arch_prctl, ARCH_SET_FS, 0);
    gate_start(&thread->registers);
}
