#include "profile_fixtures.h"

#include "format/folded.h"

#include <string.h>

static const char *cut_at(char *text, char separator)
{
    char *found = text ? strchr(text, separator) : NULL;
    if (!found)
        return NULL;
    *found = '\0';
    return found + 1;
}

static FrameId parse_frame(Profile *profile, const char *description)
{
    g_autofree char *text = g_strdup(description);
    char *file = (char *)cut_at(text, '@');
    const char *line = cut_at(file, ':');
    const char *module = cut_at(text, '#');
    Function function = {text + (*text == '+'), module, file};
    Frame frame = {.function = profile_intern_function(profile, function),
                   .line = line ? g_ascii_strtoull(line, NULL, 10) : 0,
                   .inlined = *text == '+'};
    return profile_intern_frame(profile, frame);
}

StackId fixture_add(Profile *profile, const char *stack, int64_t cost)
{
    if (!profile_column_count(profile))
        profile_add_column(profile, "instructions", "count");
    g_auto(GStrv) frames = g_strsplit(stack, ";", -1);
    StackId id = STACK_EMPTY;
    for (char **frame = frames; *frame; frame++)
        id = profile_intern_stack(profile, id, parse_frame(profile, *frame));
    profile_add_cost(profile, id, 0, cost);
    return id;
}

void fixture_add_edge(Profile *profile, const char *site, const char *callee, int64_t cost)
{
    StackId stack = fixture_add(profile, site, 0);
    FunctionId function = profile_frame(profile, parse_frame(profile, callee))->function;
    profile_add_edge_cost(profile, profile_add_edge(profile, (Edge){stack, function, .calls = 1}),
                          0, cost);
}

Profile *fixture_random(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Profile *profile = profile_new();
    profile_add_column(profile, "objects", "count");
    profile_set_default_column(profile, profile_add_column(profile, "space", "bytes"));
    for (int sample = g_rand_int_range(random, 1, 40); sample > 0; sample--) {
        g_autoptr(GString) stack = g_string_new(NULL);
        int module = -1;
        for (int depth = g_rand_int_range(random, 1, 9); depth > 0; depth--) {
            int function = g_rand_int_range(random, 0, 9);
            bool inlined = module == function % 3 && g_rand_boolean(random);
            module = function % 3;
            g_string_append_printf(stack, "%s%sf%d(int, é)#lib%d.so@src/%d.c:%d",
                                   stack->len ? ";" : "", inlined ? "+" : "", function, module,
                                   function % 4, g_rand_int_range(random, 1, 4));
        }
        StackId id = fixture_add(profile, stack->str, g_rand_int_range(random, 1, 1000));
        profile_add_cost(profile, id, 1, g_rand_int_range(random, 1, 1 << 30));
    }
    return profile;
}

static FunctionCost cost_in_column(const Profile *profile, size_t column, const char *name)
{
    g_autoptr(GArray) costs = profile_function_costs(profile, column);
    FunctionCost sum = {0};
    for (FunctionId id = 0; id < costs->len; id++) {
        if (!g_str_equal(profile_function(profile, id)->name, name))
            continue;
        sum.self += g_array_index(costs, FunctionCost, id).self;
        sum.total += g_array_index(costs, FunctionCost, id).total;
    }
    return sum;
}

FunctionCost fixture_cost(const Profile *profile, const char *name)
{
    return cost_in_column(profile, profile_default_column(profile), name);
}

static int compare_lines(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

char *fixture_describe(const Profile *profile)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_assert_true(folded_write(profile, text, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text->str), "\n", -1);
    qsort(lines, g_strv_length(lines), sizeof *lines, compare_lines);
    return g_strjoinv("\n", lines);
}

void fixture_assert_same_costs(const Profile *expected, const Profile *actual)
{
    for (size_t column = 0; column < profile_column_count(expected); column++) {
        size_t other = 0;
        g_assert_true(
            profile_find_column(actual, profile_column(expected, column)->name, &other, NULL));
        g_assert_cmpstr(profile_column(actual, other)->unit, ==,
                        profile_column(expected, column)->unit);
        g_assert_cmpint(profile_total(actual, other), ==, profile_total(expected, column));
        for (FunctionId id = 0; id < profile_function_count(expected); id++) {
            const char *name = profile_function(expected, id)->name;
            FunctionCost want = cost_in_column(expected, column, name);
            FunctionCost have = cost_in_column(actual, other, name);
            g_assert_cmpint(have.self, ==, want.self);
            g_assert_cmpint(have.total, ==, want.total);
        }
    }
}
