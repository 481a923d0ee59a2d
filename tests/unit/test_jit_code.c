#include "symbol/jit_code.h"
#include "symbol/jitdump.h"
#include "symbol/perf_map.h"

#include <string.h>

enum { FILE_HEADER_SIZE = 40, LOAD_HEADER_SIZE = 56, MOVE_SIZE = 64, PID = 77, LOAD_COUNT = 6 };

static void append_words(GString *dump, const uint64_t *words, size_t count)
{
    g_string_append_len(dump, (const char *)words, (gssize)(count * sizeof *words));
}

static GString *new_dump(void)
{
    GString *dump = g_string_new_len("DTiJ\1\0\0\0", 8);
    append_words(dump, (uint64_t[]){FILE_HEADER_SIZE, (uint64_t)PID << 32, 1, 0}, 4);
    return dump;
}

// The address doubles as the code's index.
static void add_load(GString *dump, uint64_t time, uint64_t address, uint64_t size,
                     const char *name)
{
    uint64_t total = LOAD_HEADER_SIZE + strlen(name) + 1 + size;
    append_words(dump, (uint64_t[]){total << 32, time, PID, address, address, size, address}, 7);
    g_string_append_len(dump, name, (gssize)strlen(name) + 1);
    for (uint64_t i = 0; i < size; i++)
        g_string_append_c(dump, '\x90');
}

static void add_move(GString *dump, uint64_t time, uint64_t from, uint64_t to, uint64_t size)
{
    append_words(
        dump, (uint64_t[]){(uint64_t)MOVE_SIZE << 32 | 1, time, PID, to, from, to, size, from}, 8);
}

static const char *name_at(JitCode *code, uint64_t address, uint64_t time)
{
    const SourceFrame *frame = jit_code_find(code, address, time);
    return frame ? frame->function : NULL;
}

static void test_reused_and_moved_addresses_go_by_time(void)
{
    g_autoptr(GString) dump = new_dump();
    add_load(dump, 10, 0x1000, 0x100, "first");
    add_move(dump, 20, 0x1000, 0x5000, 0x100);
    add_load(dump, 30, 0x1080, 0x3000, "second");
    g_autoptr(JitCode) code = jit_code_new();
    jit_code_add_dump(code, dump->str, dump->len, NULL);

    g_assert_cmpstr(name_at(code, 0x1090, 15), ==, "first");
    g_assert_cmpstr(name_at(code, 0x1090, 30), ==, "second");
    g_assert_cmpstr(name_at(code, 0x1090, JIT_LATEST), ==, "second");
    g_assert_cmpstr(name_at(code, 0x1090, 9), ==, "first");
    g_assert_cmpstr(name_at(code, 0x50ff, 25), ==, "first");
    g_assert_null(name_at(code, 0x5100, 25));
}

static void test_random_loads_resolve_as_a_search_would(void)
{
    enum { LOADS = 300, SPACE = 1 << 15 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) dump = new_dump();
    uint64_t starts[LOADS], sizes[LOADS];
    for (int i = 0; i < LOADS; i++) {
        g_autofree char *name = g_strdup_printf("%d", i);
        starts[i] = g_rand_int(random) % SPACE;
        sizes[i] = g_rand_int(random) % (2U << i % 13);
        add_load(dump, i, starts[i], sizes[i], name);
    }
    g_autoptr(JitCode) code = jit_code_new();
    jit_code_add_dump(code, dump->str, dump->len, NULL);
    for (int trial = 0; trial < 5000; trial++) {
        uint64_t address = g_rand_int(random) % SPACE;
        int time = g_rand_int_range(random, 0, LOADS), expected = -1;
        for (int i = 0; i < LOADS; i++) {
            if (address - starts[i] < sizes[i] && (i <= time || expected < 0))
                expected = i;
        }
        g_assert_cmpint(g_ascii_strtoll(name_at(code, address, time) ?: "-1", NULL, 10), ==,
                        expected);
    }
}

// `ends` receives where each load ends.
static GString *sample_dump(size_t ends[LOAD_COUNT])
{
    GString *dump = new_dump();
    for (size_t i = 0; i < LOAD_COUNT; i++) {
        g_autofree char *name = g_strdup_printf("function_%zu", i);
        add_load(dump, i + 1, 0x1000 * (i + 1), 10 + i, name);
        ends[i] = dump->len;
    }
    return dump;
}

static GString *convert(const char *data, size_t size, size_t *warnings)
{
    g_autofree char *exact = g_memdup2(data, size);
    g_autoptr(Diagnostics) diagnostics = diagnostics_new();
    GString *map = g_string_new(NULL);
    g_assert_true(jitdump_write_perf_map(exact, size, map, diagnostics, NULL));
    *warnings = diagnostics_count(diagnostics);
    return map;
}

static void test_a_cut_at_any_byte_keeps_what_is_whole(void)
{
    size_t ends[LOAD_COUNT], warnings = 0;
    g_autoptr(GString) dump = sample_dump(ends);
    g_autoptr(GString) expected = g_string_new(NULL);
    for (size_t size = 0, whole = 0; size <= dump->len; size++) {
        bool is_boundary = size == 0 || size == FILE_HEADER_SIZE || size == ends[whole];
        if (size == ends[whole]) {
            g_string_append_printf(expected, "%zx %zx function_%zu\n", 0x1000 * (whole + 1),
                                   10 + whole, whole);
            whole++;
        }
        g_autoptr(GString) map = convert(dump->str, size, &warnings);
        g_assert_cmpstr(map->str, ==, expected->str);
        g_assert_cmpuint(warnings, ==, !is_boundary);
    }
}

static void test_zeros_at_the_end_are_no_damage(void)
{
    size_t ends[LOAD_COUNT], warnings = 0;
    g_autoptr(GString) dump = sample_dump(ends);
    g_string_append_len(dump, (char[64]){0}, 64);
    g_autoptr(GString) map = convert(dump->str, dump->len, &warnings);
    g_assert_true(g_str_has_suffix(map->str, " function_5\n"));
    g_assert_cmpuint(warnings, ==, 0);
}

// A forked child flushes the parent's buffer as far as it was filled, and then the parent does.
static void test_a_second_copy_is_found_after_any_byte(void)
{
    size_t ends[LOAD_COUNT], warnings = 0;
    g_autoptr(GString) dump = sample_dump(ends);
    g_autoptr(GString) whole = convert(dump->str, dump->len, &warnings);
    for (size_t size = FILE_HEADER_SIZE; size <= dump->len; size++) {
        g_autoptr(GString) damaged = g_string_new_len(dump->str, (gssize)size);
        g_string_append_len(damaged, dump->str, (gssize)dump->len);
        g_autoptr(GString) map = convert(damaged->str, damaged->len, &warnings);
        g_assert_true(g_str_has_suffix(map->str, whole->str));
    }
}

static void test_the_later_entry_of_a_map_wins(void)
{
    const char *map = "\xef\xbb\xbf"
                      "1000 100 old\r\n\r\n0x1080 0x10 new name\r\nnonsense\r\n2000 8 last";
    g_autoptr(JitCode) code = jit_code_new();
    jit_code_add_map(code, map, strlen(map), NULL);
    g_assert_cmpstr(name_at(code, 0x1080, 1), ==, "new name");
    g_assert_cmpstr(name_at(code, 0x1090, 1), ==, "old");
    g_assert_cmpstr(name_at(code, 0x2000, 1), ==, "last");
    g_assert_null(name_at(code, 0x2008, 1));
}

static void test_the_map_takes_over_where_the_dump_is_cut(void)
{
    g_autoptr(GString) dump = new_dump();
    add_load(dump, 10, 0x1000, 0x10, "early");
    add_load(dump, 20, 0x2000, 0x10, "other");
    add_load(dump, 30, 0x1000, 0x10, "late");
    const char *map = "1000 10 early\n2000 10 other\n1000 10 late\n";
    g_autoptr(JitCode) code = jit_code_new();
    jit_code_add_dump(code, dump->str, dump->len - 1, NULL);
    jit_code_add_map(code, map, strlen(map), NULL);
    g_assert_cmpstr(name_at(code, 0x1000, 15), ==, "early");
    g_assert_cmpstr(name_at(code, 0x1000, 35), ==, "late");
}

// The lines of the load that follows: 1, 2 and so on, for 16 bytes each.
static void add_lines(GString *dump, uint64_t address, const char *const *files)
{
    enum { DEBUG_INFO = 2, ELF_HEADER_SIZE = 0x40 };
    g_autoptr(GString) entries = g_string_new(NULL);
    uint64_t count = 0;
    for (; files[count]; count++) {
        append_words(entries, (uint64_t[]){address + ELF_HEADER_SIZE + 16 * count, count + 1}, 2);
        g_string_append_len(entries, files[count], (gssize)strlen(files[count]) + 1);
    }
    append_words(dump, (uint64_t[]){(32 + entries->len) << 32 | DEBUG_INFO, 0, address, count}, 4);
    g_string_append_len(dump, entries->str, (gssize)entries->len);
}

static void test_lines_are_read_as_node_18_and_20_write_them(void)
{
    const char *own = "/srv/shop/prices2", *other = "/srv/shop/inlined.js";
    g_autoptr(GString) dump = new_dump();
    add_lines(dump, 0x1000, (const char *[]){own, "\xff", other, "\xff", own, NULL});
    add_load(dump, 1, 0x1000, 80, "LazyCompile:*add /srv/shop/prices2:1");
    add_lines(dump, 0x2000, (const char *[]){own, own, other, other, own, NULL});
    add_load(dump, 2, 0x2000, 80, "JS:*add /srv/shop/prices2:1:13");
    g_autoptr(JitCode) code = jit_code_new();
    jit_code_add_dump(code, dump->str, dump->len, NULL);

    const uint32_t lines[] = {1, 2, 0, 0, 5};
    for (uint64_t start = 0x1000; start <= 0x2000; start += 0x1000) {
        for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
            g_assert_cmpuint(jit_code_find(code, start + 16 * i, JIT_LATEST)->line, ==, lines[i]);
    }
}

static void test_folded_stacks_are_no_map(void)
{
    const char *map = "7f00a000 20 Builtin:Add\n", *folded = "add 12\nface;feed 3\n";
    g_assert_true(perf_map_recognise(map, strlen(map)));
    g_assert_false(perf_map_recognise(folded, strlen(folded)));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jit/by-time", test_reused_and_moved_addresses_go_by_time);
    g_test_add_func("/jit/random", test_random_loads_resolve_as_a_search_would);
    g_test_add_func("/jit/cut", test_a_cut_at_any_byte_keeps_what_is_whole);
    g_test_add_func("/jit/zeros", test_zeros_at_the_end_are_no_damage);
    g_test_add_func("/jit/forked", test_a_second_copy_is_found_after_any_byte);
    g_test_add_func("/jit/map", test_the_later_entry_of_a_map_wins);
    g_test_add_func("/jit/map-after-cut", test_the_map_takes_over_where_the_dump_is_cut);
    g_test_add_func("/jit/lines", test_lines_are_read_as_node_18_and_20_write_them);
    g_test_add_func("/jit/recognise", test_folded_stacks_are_no_map);
    return g_test_run();
}
