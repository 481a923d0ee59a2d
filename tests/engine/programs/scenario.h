// A program made of scenarios runs the one that its argument names, or lists them without one.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*run)(void);
} Scenario;

#define SCENARIO(function)                                                                         \
    {                                                                                              \
#function, function                                                                        \
    }

#define CHECK(condition) ((condition) ? (void)0 : scenario_fail(#condition, __LINE__))

static inline void scenario_fail(const char *condition, int line)
{
    printf("line %d: %s\n", line, condition);
    exit(1);
}

static inline int scenario_main(const Scenario *scenarios, char **arguments)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    for (; scenarios->name; scenarios++) {
        if (!arguments[1]) {
            puts(scenarios->name);
        } else if (strcmp(arguments[1], scenarios->name) == 0) {
            scenarios->run();
            puts("done");
            return 0;
        }
    }
    return arguments[1] != NULL;
}

// Runs 2 * `rounds` instructions and a few more.
static inline void spin(long rounds)
{
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}
