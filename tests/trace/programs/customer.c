// Uses shop.h in the way that its first argument names.
#include "shop.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef OLD_VERSION
__asm__(".symver shop_version, shop_version@SHOP_1");
#endif

static long numbers[2]; // the other arguments
static char *program;
static jmp_buf way_out;

static void handles(void)
{
    size_t count = (size_t)&count;
    const char *owner = (const char *)&owner;
    shop_count(NULL, &count, &owner);
    shop_t *shop = shop_open("corner", SHOP_READ | SHOP_APPEND | 0x40), *branch;
    shop_count(shop, &count, &owner);
    shop_branch(shop, &branch);
    shop_close(shop);
    shop_close(shop_open(NULL, SHOP_WRITE));
    shop_close(branch);
}

static void values(void)
{
    shop_colour colours[4] = {SHOP_BLUE, SHOP_BLUE, SHOP_BLUE, SHOP_BLUE};
    shop_paint(SHOP_RED, colours, true, 'q');
    shop_set_options(SHOP_OPTION_FAST | SHOP_OPTION_WIDE | 2);
    shop_set_level(SHOP_LEVEL_HIGH, "a\0\xff", 3);
    printf("%g\n", shop_mix(0.1F, -2.5, 3, -4, 65535, -6, 7, 8, 9, 10));
    struct shop_box box =
        shop_move((struct shop_box){{1, 2}, {3, 4}, 1, {5}}, (shop_point){0.5F, 1});
    printf("%g %ld %d\n", box.corner.x, box.sides[1], box.weight.whole);
    printf("%ld\n", shop_sum((int[]){1, 2, 3}, 2, (int[]){4, 5}));
    printf("%d\n", shop_adder()(1, 2));
    printf("%d\n", shop_renamed());
    printf("%d\n", shop_double(4));
}

static void variadic(void)
{
    char text[100];
    int length = shop_format(text, "%d %d %d %d %d %d %.1f %s", 1, 2, 3, 4, 5, 6, 7.5, "eight");
    printf("%d %s\n", length, text);
}

static void strings(void)
{
    size_t page = getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(pages, 'x', page);
    mprotect(pages + page, page, PROT_NONE);
    shop_write("one two", 3);
    shop_echo("tab\t\"é\"\x1b\xff ##[group]");
    shop_echo(pages + page - 3);
    shop_echo(pages + page);
    shop_echo((const char *)-1);
    shop_echo(pages);
}

static int visit(shop_t *shop, int item)
{
    (void)shop;
    return shop_add(item, 10); // a jump, once optimised
}

static int jump_out(shop_t *shop, int item)
{
    (void)shop;
    longjmp(way_out, item);
}

static void callbacks(void)
{
    shop_each(NULL, visit);
    if (!setjmp(way_out))
        shop_each(NULL, jump_out);
    shop_add(0, 0);
}

static void *add_many(void *first)
{
    for (int i = 0; i < numbers[1]; i++)
        shop_add((int)(intptr_t)first, i);
    return NULL;
}

static void threads(void)
{
    pthread_t running[4];
    for (intptr_t i = 0; i < numbers[0] + 4; i++) {
        if (i >= 4)
            pthread_join(running[i % 4], NULL);
        if (i < numbers[0])
            pthread_create(&running[i % 4], NULL, add_many, (void *)i);
    }
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (int byte; (byte = getc(maps)) != EOF;)
        count += byte == '\n';
    printf("%d\n", count);
}

static void *take_turn(void *turn)
{
    shop_add((int)(intptr_t)turn, 0);
    return NULL;
}

static void turns(void)
{
    for (intptr_t turn = 0; turn < 6; turn += 2) {
        pthread_t thread;
        take_turn((void *)turn);
        pthread_create(&thread, NULL, take_turn, (void *)(turn + 1));
        pthread_join(thread, NULL);
    }
}

static void version(void)
{
    printf("%d\n", shop_version());
}

static void children(void)
{
    shop_t *shop = shop_open("parent", SHOP_READ);
    if (fork() == 0) {
        shop_close(shop);
        execl(program, program, "version", NULL);
    }
    wait(NULL);
    int parent_is_alive[2];
    if (pipe(parent_is_alive) == 0 && fork() == 0) {
        close(parent_is_alive[1]);
        _exit(shop_add((int)read(parent_is_alive[0], &(char){0}, 1), 0));
    }
    shop_close(shop);
}

static void die(void)
{
    add_many(NULL);
    shop_signal((int)numbers[0]);
}

static void errors(void)
{
    int changed = 0;
    for (int i = 0; i < 20000; i++) {
        errno = EDOM;
        changed += shop_fail(ERANGE) != EDOM || errno != ERANGE;
        shop_echo((const char *)0x10000);
        changed += errno != ERANGE;
    }
    printf("%d\n", changed);
}

static volatile sig_atomic_t alarm_count;

static void on_alarm(int number)
{
    shop_write("", number); // NOLINT(bugprone-signal-handler)
    // On a slow machine the signals could otherwise keep the loop from ever ending.
    if (++alarm_count == 100)
        ualarm(0, 0); // NOLINT(bugprone-signal-handler)
}

static void alarms(void)
{
    shop_write("", 0);
    signal(SIGALRM, on_alarm);
    ualarm(200, 200);
    int count = 0;
    for (; alarm_count < 100; count++)
        shop_add(1, 1);
    printf("%d %d\n", count, alarm_count + 1);
}

static void probe(void)
{
    printf("%d ", dlsym(RTLD_DEFAULT, "shop_absent") != NULL);
    printf("%d ", dlerror() != NULL);
    printf("%d\n", dlsym(RTLD_NEXT, "puts") == dlsym(RTLD_DEFAULT, "puts"));
    dlopen("/no/such/library", RTLD_NOW);
    shop_add(1, 1);
    puts(shop_echo(dlerror()));
}

static void repeat(void)
{
    shop_close(shop_open("shop", (enum shop_mode)numbers[0]));
    for (int i = 0; i < numbers[1]; i++)
        shop_add(i, i);
    for (long i = numbers[1]; i < 100; i++)
        shop_echo("");
}

static void addresses(void)
{
    for (long i = 0; i < numbers[0]; i++)
        shop_set_level(0, (char *)0x10000 + i, 0);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } USES[] = {
        {"handles", handles}, {"values", values},       {"variadic", variadic},
        {"strings", strings}, {"callbacks", callbacks}, {"threads", threads},
        {"turns", turns},     {"version", version},     {"children", children},
        {"die", die},         {"errors", errors},       {"probe", probe},
        {"repeat", repeat},   {"addresses", addresses}, {"alarms", alarms},
    };
    program = argv[0];
    for (int i = 2; i < argc && i < 4; i++)
        numbers[i - 2] = strtol(argv[i], NULL, 0);
    for (size_t i = 0; argc > 1 && i < sizeof USES / sizeof *USES; i++)
        if (strcmp(argv[1], USES[i].name) == 0)
            USES[i].run();
    return 0;
}
