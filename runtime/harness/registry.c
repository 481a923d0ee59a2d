#include "registry.h"

#include "common/keep_errno.h"
#include "protocol.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>

static Declared *first;
static Declared **last = &first;
static bool out_of_memory;

// A process that is to run one benchmark keeps no other, so that adding one to the program does not
// change the heap that the rest start with.
static bool is_wanted(const char *name, const char *suffix)
{
    const char *wanted = getenv(VARIABLE_DIRECTORY) ? getenv(VARIABLE_BENCHMARK) : NULL;
    size_t length = strlen(name);
    return !wanted || (strncmp(wanted, name, length) == 0 && strcmp(wanted + length, suffix) == 0);
}

static void add(Declared declared, const char *name, const char *suffix)
{
    KEEP_ERRNO;
    if (!is_wanted(name, suffix))
        return;
    Declared *copy = malloc(sizeof *copy);
    if (!copy || asprintf(&declared.name, "%s%s", name, suffix) < 0) {
        free(copy);
        out_of_memory = true;
        return;
    }
    *copy = declared;
    *last = copy;
    last = &copy->next;
}

void tare_add(const char *name, void (*run)(void))
{
    add((Declared){.run = run}, name, "");
}

void tare_add_with(const char *name, void (*run)(int64_t), int64_t parameter)
{
    char suffix[32];
    snprintf(suffix, sizeof suffix, "/%" PRId64, parameter);
    add((Declared){.run_with_parameter = run, .parameter = parameter}, name, suffix);
}

void tare_add_with_data(const char *name, void (*run)(void *), void *data)
{
    add((Declared){.run_with_data = run, .data = data}, name, "");
}

const Declared *tare_registry_first(void)
{
    return first;
}

bool tare_registry_is_complete(void)
{
    return !out_of_memory;
}
