// Benchmarks that go wrong, between two that do not. It has its own main().
#include <stdlib.h>
#include <tare.h>
#include <unistd.h>

static void sound(void *text)
{
    TARE_LOOP {
        TARE_KEEP(text);
    }
}

static void crashes(void)
{
    TARE_LOOP {
        abort();
    }
}

static void exits(void)
{
    TARE_LOOP {
        exit(getenv("EXITS_AS_FAILED") ? 3 : 0);
    }
}

static void breaks(void)
{
    TARE_LOOP {
        break;
    }
}

static void has_no_loop(void)
{
}

static void gives_up(void)
{
    tare_fail("the answer was %d", 41);
}

static void hangs(void)
{
    TARE_LOOP {
        pause();
    }
}

int main(int argc, char **argv)
{
    tare_add_with_data("first", sound, NULL);
    tare_add("crashes", crashes);
    tare_add("exits", exits);
    tare_add("breaks", breaks);
    tare_add("has no loop", has_no_loop);
    tare_add("gives up", gives_up);
    if (getenv("ALL_FAULTS")) {
        tare_add("hangs", hangs);
        tare_add_with_data("twice", sound, NULL);
        tare_add_with_data("twice", sound, NULL);
    }
    tare_add_with_data("last, é", sound, NULL);
    return tare_main(argc, argv);
}
