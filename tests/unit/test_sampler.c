// Samples a second copy of this program, which says when it ran each of two functions.
#include "base/process.h"
#include "instrument/sampler/sampler.h"

#include <stdio.h>
#include <time.h>

enum { SPIN_CPU_NS = 60000000, STEPS_PER_LOOK = 100000 };

static uint64_t now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static TimeWindow spin(void)
{
    TimeWindow window = {now_ns(CLOCK_MONOTONIC)};
    uint64_t end_ns = now_ns(CLOCK_THREAD_CPUTIME_ID) + SPIN_CPU_NS;
    while (now_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
        for (volatile int step = 0; step < STEPS_PER_LOOK; step++) {
        }
    }
    window.end_ns = now_ns(CLOCK_MONOTONIC);
    return window;
}

__attribute__((noinline)) static void run_first(TimeWindow *windows)
{
    windows[0] = spin();
}

__attribute__((noinline)) static void run_second(TimeWindow *windows)
{
    windows[1] = spin();
}

static bool has_function(const Profile *profile, const char *name)
{
    for (FunctionId function = 0; function < profile_function_count(profile); function++) {
        if (g_str_equal(profile_function(profile, function)->name, name))
            return true;
    }
    return false;
}

static void test_a_window_holds_only_what_ran_in_it(void)
{
    if (!sampler_available(NULL)) {
        g_test_skip("this machine does not allow sampling");
        return;
    }
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(Command) command = command_new((const char *[]){program, "spin", NULL});
    g_autoptr(Sampler) sampler = sampler_new(NULL, 0, NULL);
    g_autoptr(GString) output = g_string_new(NULL);
    ProcessOptions options = {.before_exec = sampler_attach, .data = sampler, .capture = output};
    sampler_prepare(sampler, command);
    g_assert_true(command_run(command, &options, NULL));
    sampler_finish(sampler);

    TimeWindow windows[2];
    g_assert_cmpuint(output->len, ==, sizeof windows);
    memcpy(windows, output->str, sizeof windows);
    g_autoptr(Profile) first = sampler_profile(sampler, &windows[0], 1, 1);
    g_autoptr(Profile) second = sampler_profile(sampler, &windows[1], 1, 1);
    g_assert_true(has_function(first, "run_first") && !has_function(first, "run_second"));
    g_assert_true(has_function(second, "run_second") && !has_function(second, "run_first"));

    g_autoptr(Profile) per_iteration = sampler_profile(sampler, &windows[0], 1, 1000);
    g_assert_cmpfloat_with_epsilon(profile_total(per_iteration, 0), profile_total(first, 0) / 1e3,
                                   profile_function_count(first));
}

int main(int argc, char **argv)
{
    if (g_strcmp0(argv[1], "spin") == 0) {
        TimeWindow windows[2];
        run_first(windows);
        run_second(windows);
        return fwrite(windows, sizeof windows, 1, stdout) != 1;
    }
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/sampler/windows", test_a_window_holds_only_what_ran_in_it);
    return g_test_run();
}
