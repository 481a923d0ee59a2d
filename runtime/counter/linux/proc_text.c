#include "proc_text.h"

#include <stddef.h>

static const struct {
    const char *name;
    ProcEntry entry;
} ENTRIES[] = {
    {"exe", PROC_EXECUTABLE},        {"maps", PROC_MAPS},
    {"cmdline", PROC_ARGUMENTS},     {"environ", PROC_ENVIRONMENT},
    {"auxv", PROC_AUXILIARY_VECTOR}, {"mem", PROC_MEMORY},
    {"stat", PROC_CHANGING},         {"statm", PROC_CHANGING},
    {"status", PROC_CHANGING},       {"uptime", PROC_CHANGING},
    {"loadavg", PROC_CHANGING},
};

// Each of these moves `*text` past what it has accepted.
static bool accept(const char **text, const char *word)
{
    size_t length = 0;
    for (; word[length]; length++)
        if ((*text)[length] != word[length])
            return false;
    *text += length;
    return true;
}

static bool accept_number(const char **text, unsigned base, uint64_t *number)
{
    const char *start = *text;
    for (*number = 0;; ++*text) {
        unsigned digit = **text >= 'a' ? **text - 'a' + 10 : **text <= '9' ? **text - '0' : -1;
        if (digit >= base)
            return *text != start;
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, digit, number))
            return false;
    }
}

ProcEntry proc_text_entry(const char *name)
{
    for (size_t i = 0; i < sizeof ENTRIES / sizeof *ENTRIES; i++) {
        const char *rest = name;
        if (accept(&rest, ENTRIES[i].name) && !*rest)
            return ENTRIES[i].entry;
    }
    return PROC_OTHER;
}

int32_t proc_text_owner(const char *directory)
{
    uint64_t process, thread;
    if (!accept(&directory, "/proc"))
        return PROC_NO_PROCESS;
    if (!*directory)
        return PROC_MACHINE;
    if (!accept(&directory, "/") || !accept_number(&directory, 10, &process) ||
        (accept(&directory, "/task/") && !accept_number(&directory, 10, &thread)))
        return PROC_NO_PROCESS;
    return *directory || !process || process > INT32_MAX ? PROC_NO_PROCESS : (int32_t)process;
}

bool proc_text_range(const char *line, uint64_t *start, uint64_t *end)
{
    return accept_number(&line, 16, start) && accept(&line, "-") && accept_number(&line, 16, end) &&
           *start < *end;
}

bool proc_text_field(const char *text, const char *label, uint64_t *value)
{
    while (!accept(&text, label)) {
        while (*text && *text != '\n')
            text++;
        if (!accept(&text, "\n"))
            return false;
    }
    while (*text == ' ' || *text == '\t')
        text++;
    return accept_number(&text, 10, value);
}
