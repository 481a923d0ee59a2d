#include "base/options.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/directory.h"
#include "base/world.h"
#include "core/windows.h"
#include "linux/clock.h"
#include "probes/modules.h"

enum { STATUS_USAGE = 2, LAST_CLOCK_WORLD = 3 };

Options options;

static _Noreturn void fail_usage(void)
{
    fputs("usage: tare-counter --output DIR [OPTION]... -- PROGRAM [ARGUMENT]...\n"
          "This is tare's counting engine; use it through `tare run --mode instructions`.\n",
          stderr);
    exit(STATUS_USAGE);
}

static uint64_t read_number(const char *text, uint64_t limit)
{
    uint64_t number = text_read_number(&text, 10);
    if (*text || number > limit)
        fail_usage();
    return number;
}

static uint64_t read_date(const char *text)
{
    uint64_t ns = text_read_number(&text, 10) * SECOND_NS;
    text += *text == '.';
    for (uint64_t unit = SECOND_NS / 10; *text >= '0' && *text <= '9'; unit /= 10)
        ns += (*text++ - '0') * unit;
    if (*text)
        fail_usage();
    return ns;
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

static bool take_flag(const char *name)
{
    if (strcmp(name, "--profile") == 0)
        options.profile = true;
    else if (strcmp(name, "--more-stacks") == 0)
        options.more_stacks = true;
    else if (strcmp(name, "--late") == 0)
        options.late = true;
    else if (strcmp(name, "--cycles") == 0)
        options.cycles = true;
    else if (strcmp(name, "--callgrind-rep") == 0)
        options.callgrind_rep = true;
    else if (strcmp(name, "--regions") == 0)
        options.start.instrumenting = false;
    else if (strcmp(name, "--mark") == 0)
        options.sets_mark = true;
    else
        return false;
    return true;
}

static void take_value(const char *name, const char *value)
{
    if (strcmp(name, "--output") == 0) {
        options.output = value;
    } else if (strcmp(name, "--cpu") == 0) {
        options.cpu = value;
    } else if (strcmp(name, "--secret") == 0) {
        options.secret = value;
    } else if (strcmp(name, "--date") == 0) {
        options.start.calendar.start_ns = read_date(value);
    } else if (strcmp(name, "--random-world") == 0) {
        options.random_world = read_number(value, UINT32_MAX);
    } else if (strcmp(name, "--layout-world") == 0) {
        options.layout_world = read_number(value, UINT32_MAX);
    } else if (strcmp(name, "--clock-world") == 0) {
        options.clock_rate = 1 << 2 * read_number(value, LAST_CLOCK_WORLD);
    } else if (strcmp(name, "--skip-object") == 0) {
        modules_skip_glob(value);
    } else if (strcmp(name, "--request-at") == 0) {
        if (!windows_add(value))
            fail_usage();
    } else if (strcmp(name, OPTION_INHERIT) == 0) {
        inherit(value);
    } else {
        fail_usage();
    }
}

// For the first process of a run.
static void begin_world(Inheritance *start)
{
    uint64_t real = clock_real_time(CLOCK_REALTIME), date = start->calendar.start_ns ?: real;
    start->directory = DIRECTORY_NOT_HELD;
    start->stream = options.random_world;
    start->clock_ns = CLOCK_START_NS - world_clock_shift_ns();
    start->calendar = (CalendarState){.start_ns = date - world_clock_shift_ns(),
                                      .offset_ns = date - CLOCK_START_NS,
                                      .is_imaginary = date > real + SECOND_NS};
}

char **options_read(char **words)
{
    options = (Options){.clock_rate = 1, .start = {.instrumenting = true, .collecting = true}};
    if (!*words)
        fail_usage();
    options.words = words++;
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (take_flag(*words))
            continue;
        if (!words[1])
            fail_usage();
        take_value(words[0], words[1]);
        words++;
    }
    if (!options.output || (!options.sets_mark && (!*words || !words[1])))
        fail_usage();
    options.word_count = words - options.words - (options.inherited ? 2 : 0);
    if (!options.inherited)
        begin_world(&options.start);
    return words + 1;
}
