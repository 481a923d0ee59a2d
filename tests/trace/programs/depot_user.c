// depot_user good|bad|random SEED: calls the depot with sound values, harmful ones, or noise.
#include "depot.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, WORDS = PAGE / sizeof(long) };

static void log_list(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    depot_log_list(format, values);
    va_end(values);
}

static void good(void)
{
    struct depot_item last = {NULL, 2, DEPOT_BLUE}, first = {&last, 1, DEPOT_RED};
    depot_store(&(depot_crate){3, "ABCD", {5, -6}, {0.5F}, 1, -3, "tea chest", 3, "hush", &first});
    struct depot_strap strap = {DEPOT_TAG_STRAP, NULL, "hemp"};
    depot_fit(&(struct depot_lid){DEPOT_TAG_LID, &strap, 9});
    size_t size;
    depot_control(DEPOT_RESET);
    depot_control(DEPOT_SET_NAME, "north");
    depot_control(DEPOT_SET_RANGE, -(1L << 40), 2.5);
    depot_control(DEPOT_GET_SIZE, 1, &size);
    depot_control(DEPOT_OTHER, 1);
    depot_open(DEPOT_HEAVY);
    depot_open(DEPOT_HEAVY | DEPOT_CREATE, 0644);
    depot_join("a", "b", "c", "d", "e", "f", "g", "h", NULL);
    depot_arrange((long[]){DEPOT_KEY_SLOTS, 0, 4, -1, DEPOT_KEY_COLOUR, DEPOT_BLUE, 99, 5,
                           DEPOT_KEY_LABEL, (long)"top", 0});
    short slots[8] = {9, 9, 9, 9, 9};
    depot_query(DEPOT_KEY_SLOTS, sizeof slots, slots, NULL);
    depot_query(DEPOT_KEY_SLOTS, sizeof slots, slots, &size);
    depot_query(DEPOT_KEY_SLOTS, 2, slots, NULL);
    depot_query(DEPOT_KEY_COLOUR, sizeof(int), &(int){0x5501}, &(size_t){1});
    depot_label((const char *[]){"x", "y", NULL}, "\1\2", 2);
    depot_log(1, "%3$s %1$*2$d%% %4$.2s", -1, 5, "three", "four");
    depot_log(1, "%c %#x %zu %.*s %Lg %p %m", 'q', 255, SIZE_MAX, 1, "no", 1e-4000L, NULL);
    log_list("%g %g %g %g %g %g %g %g %g %s", 1., 2., 3., 4., 5., 6., 7., 8., 9., "end");
    long double half;
    depot_weigh(1e4000L, (struct depot_reading){0.1L, DEPOT_HEAVY}, &half);
}

static void pass_everywhere(void *pointer, size_t number)
{
    depot_store(pointer);
    depot_load(pointer);
    depot_climb(pointer);
    depot_fit(pointer);
    depot_arrange(pointer);
    depot_label(pointer, pointer, number);
    depot_control(DEPOT_SET_NAME, pointer);
    depot_control(DEPOT_GET_SIZE, 0, pointer);
    depot_query(DEPOT_KEY_LABEL, number, pointer, pointer);
    depot_query(DEPOT_KEY_COLOUR, number, pointer, NULL);
    depot_log(0, "%s %.*s", (char *)pointer, (int)number, (char *)pointer);
    int (*volatile log)(int, const char *, ...) = depot_log;
    log(0, pointer, pointer, number);
    depot_log_list("%s %Lf %s", pointer);
    depot_log_list(pointer, pointer);
    depot_join(pointer, pointer, pointer);
}

// A page of the heap, followed by one that cannot be read.
static long *guarded_page(void)
{
    long *page = aligned_alloc(PAGE, 2L * PAGE);
    mprotect(page + WORDS, PAGE, PROT_NONE);
    return page;
}

static void bad(void)
{
    long *page = guarded_page();
    for (size_t i = 0; i < WORDS; i++)
        page[i] = DEPOT_KEY_COLOUR;
    depot_arrange(page + WORDS - 3);
    depot_arrange(page);
    struct depot_item ring[2] = {{ring + 1, 1}, {ring, 2}};
    depot_load(ring);
    depot_load(&(struct depot_item){(void *)(page + WORDS), 1});
    struct depot_lid lid = {DEPOT_TAG_LID, &lid};
    depot_fit(&lid);
    struct depot_tree tree = {&tree, &tree};
    depot_climb(&tree);

    char *unterminated = memset(malloc(8), 'x', 8);
    pass_everywhere(unterminated, 64);

    void *past_file = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    void *pointers[] = {(void *)1,    (void *)-1,       (void *)0xdead0000dead,     past_file,
                        page + WORDS, page + WORDS - 1, (char *)(page + WORDS) - 1, NULL};
    for (size_t i = 0; i < sizeof pointers / sizeof *pointers; i++) {
        pass_everywhere(pointers[i], 8);
        pass_everywhere(pointers[i], SIZE_MAX / 2);
    }
}

// Words that are small numbers, pointers into the page or past it, or pieces of formats.
static void noise(unsigned seed)
{
    long *page = guarded_page();
    for (int round = 0; round < 40; round++) {
        for (size_t i = 0; i < WORDS; i++) {
            long inside = (long)page + rand_r(&seed) % (PAGE + 64) / 4 * 4L;
            long choices[] = {rand_r(&seed) % 9, inside, inside, -1, 0};
            memcpy(&choices[4], &"%s%9$Lf%*d%.*s%n%99$s"[rand_r(&seed) % 13], sizeof(long));
            page[i] = choices[rand_r(&seed) % 5];
        }
        pass_everywhere(page + rand_r(&seed) % WORDS, rand_r(&seed) % 100);
    }
}

int main(int argc, char **argv)
{
    errno = EDOM;
    if (strcmp(argv[1], "good") == 0)
        good();
    else if (strcmp(argv[1], "bad") == 0)
        bad();
    else
        noise(strtoul(argv[argc - 1], NULL, 10));
    puts(errno == EDOM ? "unharmed" : "errno changed");
    return 0;
}
