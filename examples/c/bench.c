// The library's benchmarks. Each makes its input, loops over the work, and checks the answer.
#include "src/base32.h"
#include "src/events.h"
#include "src/map.h"
#include "src/matrix.h"
#include "src/tree.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tare.h>

// The same numbers on every run.
static uint32_t next_random(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33);
}

// Returns the directory's weight.
static uint64_t write_directory(FILE *json, int depth)
{
    uint64_t total = 0;
    fprintf(json, "{\"name\": \"module%u\", \"children\": [", next_random() % 100);
    for (int i = 0; i < 6; i++) {
        fputs(i ? ",\n  " : "\n  ", json);
        if (depth > 0 && i < 4) {
            total += write_directory(json, depth - 1);
        } else {
            uint32_t weight = next_random() % 50000;
            fprintf(json, "{\"name\": \"file%d.c\", \"weight\": %u}", i, weight);
            total += weight;
        }
    }
    fputs("]}", json);
    return total;
}

TARE_BENCHMARK(parse_tree)
{
    char *json = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&json, &length);
    uint64_t weight = write_directory(stream, 4);
    fclose(stream);

    tare_set_bytes(length);
    TARE_LOOP {
        Node *tree = tree_parse(json);
        if (!tree || tree->weight != weight)
            tare_fail("the tree has the wrong weight");
        tare_pause();
        tree_free(tree);
        tare_resume();
    }
    free(json);
}

TARE_BENCHMARK(resolve_names)
{
    enum { COUNT = 2000, NAME_SIZE = 48 };
    static char settings[COUNT][NAME_SIZE], queries[COUNT][2 * NAME_SIZE];
    for (int i = 0; i < COUNT; i++) {
        snprintf(settings[i], NAME_SIZE, "app%d.unit%d", i % 20, i);
        snprintf(queries[i], sizeof queries[i], "app%d.unit%d.log.level", i % 20, i);
    }

    tare_set_items(COUNT);
    TARE_LOOP {
        Map *map = map_new();
        for (int i = 0; i < COUNT; i++) {
            if (!map || !map_set(map, settings[i], i))
                tare_fail("out of memory");
        }
        for (int i = 0; i < COUNT; i++) {
            const int64_t *value = map_resolve(map, queries[i]);
            if (!value || *value != i)
                tare_fail("%s resolved wrongly", queries[i]);
        }
        map_free(map);
    }
}

TARE_BENCHMARK(base32)
{
    enum { SIZE = 16384 }; // not a multiple of five, so the text is padded
    static uint8_t bytes[SIZE], decoded[SIZE + 5];
    static char text[2 * SIZE];
    for (size_t i = 0; i < SIZE; i++)
        bytes[i] = (uint8_t)next_random();

    size_t size = 0;
    tare_set_bytes(SIZE);
    TARE_LOOP {
        base32_encode(bytes, SIZE, text);
        TARE_KEEP(base32_decode(text, base32_encoded_length(SIZE), decoded, &size));
    }
    if (size != SIZE || memcmp(bytes, decoded, SIZE) != 0)
        tare_fail("the bytes changed on the way");
}

TARE_BENCHMARK(matrix_kernels)
{
    enum { SIDE = 96, HALF = SIDE / 2, BLOCK = 2 };
    static float values[SIDE], image_cells[SIDE * SIDE], cells[BLOCK * BLOCK][HALF * HALF];
    for (size_t i = 0; i < SIDE; i++)
        values[i] = 2;
    Matrix image = {SIDE, SIDE, image_cells};
    Matrix batch[BLOCK * BLOCK];
    for (int i = 0; i < BLOCK * BLOCK; i++)
        batch[i] = (Matrix){HALF, HALF, cells[i]};

    TARE_LOOP {
        matrix_padded_diagonal(image, values, SIDE, 0, 1);
        matrix_space_to_batch(batch, image, BLOCK);
        matrix_multiply_add(batch[0], batch[1], batch[2]);
    }
    if (cells[0][0] != 2 + HALF)
        tare_fail("the first cell is %g", cells[0][0]);
}

TARE_BENCHMARK_WITH(merge_events, sources, 4, 64)
{
    enum { COUNT = 8192, MOST_SOURCES = 64 };
    static Event events[COUNT], merged[COUNT];
    size_t each = COUNT / sources;
    for (size_t i = 0; i < COUNT; i++) {
        uint64_t previous_ns = i % each ? events[i - 1].time_ns : 0;
        events[i] = (Event){previous_ns + next_random() % 1000, i / each, next_random()};
    }

    tare_set_items(COUNT);
    TARE_LOOP {
        Batch batches[MOST_SOURCES];
        for (int64_t i = 0; i < sources; i++)
            batches[i] = (Batch){events + i * each, events + (i + 1) * each};
        TARE_KEEP(events_merge(batches, sources, merged));
    }
    for (size_t i = 1; i < COUNT; i++) {
        if (merged[i].time_ns < merged[i - 1].time_ns)
            tare_fail("event %zu is out of order", i);
    }
}
