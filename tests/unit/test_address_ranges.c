// Each structure that maps addresses is held against an array with an entry for every address.
#include "symbol/address_space.h"
#include "symbol/keyed_array.h"
#include "symbol/range_map.h"

enum { SEED = 1, TRIALS = 200, SPACE = 300, MAX_RANGES = 60, NONE = -1 };

static AddressRange random_range(GRand *random)
{
    uint64_t start = g_rand_int_range(random, 0, SPACE);
    uint64_t end = start + g_rand_int_range(random, 0, SPACE / 4);
    return (AddressRange){start, MIN(end, SPACE)};
}

static void check_range_map(RangeMap *map, const int *expected)
{
    for (uint64_t address = 0; address < SPACE; address++) {
        AddressRange same = {0, SPACE};
        uint32_t value = 0;
        g_assert_cmpint(range_map_find(map, address, &value, &same) ? (int)value : NONE, ==,
                        expected[address]);
        g_assert_true(same.start <= address && address < same.end);
        for (uint64_t other = same.start; other < same.end; other++)
            g_assert_cmpint(expected[other], ==, expected[address]);
    }
}

static void test_the_last_range_wins(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(RangeMap) map = range_map_new();
        int expected[SPACE];
        memset(expected, NONE, sizeof expected);
        for (int value = 0; value < trial % MAX_RANGES; value++) {
            AddressRange range = random_range(random);
            range_map_add(map, range.start, range.end, value);
            for (uint64_t address = range.start; address < range.end; address++)
                expected[address] = value;
        }
        check_range_map(map, expected);
    }
}

static void check_offsets(const AddressSpace *space, const int *expected)
{
    for (uint64_t address = 0; address < SPACE; address++) {
        const Mapping *mapping = address_space_find(space, address);
        g_assert_cmpint(mapping ? (int)(mapping->file_offset + address - mapping->start) : NONE, ==,
                        expected[address]);
    }
}

static void test_mappings_replace_each_other_and_spare_copies(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(AddressSpace) space = address_space_new();
    int expected[SPACE], before[SPACE];
    memset(expected, NONE, sizeof expected);
    for (int trial = 0; trial < TRIALS; trial++) {
        g_autoptr(AddressSpace) copy = address_space_copy(space);
        memcpy(before, expected, sizeof before);
        AddressRange range = random_range(random);
        address_space_map(space, (Mapping){range.start, range.end, (uint64_t)trial * SPACE});
        for (uint64_t address = range.start; address < range.end; address++)
            expected[address] = trial * SPACE + (int)(address - range.start);
        check_offsets(space, expected);
        check_offsets(copy, before);
    }
}

static void test_sorting_keeps_equal_keys_in_order(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (uint64_t length = 0; length < TRIALS; length++) {
        g_autoptr(GArray) array = g_array_new(false, false, sizeof(AddressRange));
        for (uint64_t position = 0; position < length; position++) {
            AddressRange entry = {(uint64_t)g_rand_int(random) % 8 << g_rand_int(random) % 64,
                                  position};
            g_array_append_val(array, entry);
        }
        keyed_array_sort(array);
        const AddressRange *sorted = (const AddressRange *)array->data;
        for (size_t i = 1; i < length; i++) {
            g_assert_cmpuint(sorted[i - 1].start, <=, sorted[i].start);
            g_assert_true(sorted[i - 1].start < sorted[i].start ||
                          sorted[i - 1].end < sorted[i].end);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/ranges/last-wins", test_the_last_range_wins);
    g_test_add_func("/ranges/mappings", test_mappings_replace_each_other_and_spare_copies);
    g_test_add_func("/ranges/sorting", test_sorting_keeps_equal_keys_in_order);
    return g_test_run();
}
