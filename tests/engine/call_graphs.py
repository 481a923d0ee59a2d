"""Random programs that print their own call stacks, for holding the engine's against."""

import random

PRELUDE = r"""
#include <setjmp.h>
#include <stdio.h>
#define QUIET __attribute__((no_instrument_function))
#define OPAQUE __attribute__((noinline, noclone))

static void *stack[64];
static int depth;
static unsigned state = %(seed)d;
static jmp_buf *catcher;
extern char __executable_start[];

QUIET void __cyg_profile_func_enter(void *function, void *site)
{
    stack[depth++] = function;
    for (int i = 0; i < depth; i++)
        printf("%%lx ", (char *)stack[i] - __executable_start);
    putchar('\n');
}

QUIET void __cyg_profile_func_exit(void *function, void *site) { depth--; }

QUIET static unsigned below(unsigned bound)
{
    state = state * 1103515245 + 12345;
    return (state >> 16) %% bound;
}

QUIET OPAQUE static void work(void)
{
    long rounds = 50;
    __asm__ volatile("1: dec %%0; jnz 1b" : "+r"(rounds));
}

#define CATCH(call) do { \
    jmp_buf here, *volatile outer = catcher; volatile int kept = depth; \
    if (!setjmp(here)) { catcher = &here; call; } \
    catcher = outer; depth = kept; } while (0)
"""


def source(seed, count=9):
    """Functions f0 and so on, which call each other at random, and work() once for each call."""
    rng = random.Random(seed)
    names = [f"f{i}" for i in range(count)]

    def statement():
        call = rng.choice([f"{rng.choice(names)}()", f"TABLE[below({count})]()"])
        form = rng.choice(["%s;"] * 6 + ["CATCH(%s);", "if (catcher) longjmp(*catcher, 1); %s;"])
        return f"if (depth < 8 && below(3)) {{ {form % call} }}"

    lines = [PRELUDE % {"seed": seed}]
    lines += [f"OPAQUE void {name}(void);" for name in names]
    lines.append(f"void (*volatile TABLE[])(void) = {{{', '.join(names)}}};")
    for name in names:
        body = " ".join(statement() for _ in range(rng.randint(1, 3)))
        lines.append(f"void {name}(void) {{ work(); {body} }}")
    lines.append(f"int main(void) {{ for (int i = 0; i < 60; i++) TABLE[i % {count}](); }}")
    return "\n".join(lines)


def folded(stack):
    """With each sequence that comes twice in a row, as the stack grows, kept once."""
    result = []
    for function in stack:
        result.append(function)
        for period in range(1, len(result) // 2 + 1):
            if result[-period:] == result[-2 * period : -period]:
                del result[-period:]
                break
    return tuple(result)
