// Ten more jobs in the manner of optimisations.c, of kinds that the model of cycles was not made
// on.
#ifndef FAST
#define FAST 0
#endif

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JOB(name) __attribute__((noinline)) static uint64_t name(void)
#define HIDE(x) __asm__ volatile("" : "+r"(x))

static uint64_t scatter(uint64_t number)
{
    number *= 0x9e3779b97f4a7c15;
    return (number ^ number >> 32) * 0xbf58476d1ce4e5b9 >> 32;
}

#define SHAPE(name, sides)                                                                         \
    static uint64_t name(uint64_t length)                                                          \
    {                                                                                              \
        return length * (sides);                                                                   \
    }
SHAPE(triangle, 3)
SHAPE(square, 4)
SHAPE(pentagon, 5)

// Objects are grouped by type before their methods are called.
JOB(grouped_calls)
{
    enum { N = 1 << 16 };
    static uint64_t (*const TYPES[])(uint64_t) = {triangle, square, pentagon};
    static uint64_t (*methods[N])(uint64_t);
    size_t count = 0;
    for (size_t type = 0; type < (FAST ? 3 : 1); type++)
        for (size_t i = 0; i < N; i++)
            if (!FAST || scatter(i) % 3 == type)
                methods[count++] = TYPES[scatter(i) % 3];
    uint64_t sum = 0;
    for (int round = 0; round < 60; round++)
        for (size_t i = 0; i < N; i++)
            sum += methods[i](round);
    return sum;
}

JOB(branch_free_search)
{
    enum { N = 4096 };
    static uint32_t keys[N];
    for (size_t i = 0; i < N; i++)
        keys[i] = 3 * i;
    uint64_t sum = 0;
    for (size_t i = 0; i < 500000; i++) {
        size_t key = scatter(i) % (3 * N), at = 0;
        for (size_t half = N / 2; half; half /= 2) {
#if FAST
            at += half & -(size_t)(keys[at + half] <= key);
#else
            if (keys[at + half] <= key) {
                at += half;
                HIDE(at);
            }
#endif
        }
        sum += at;
    }
    return sum;
}

// A field that is read alone gets an array of its own.
JOB(split_fields)
{
    enum { N = 1 << 17, FIELDS = 32 };
    static uint32_t table[N * FIELDS];
    memset(table, 1, sizeof table);
    __asm__ volatile("" : : "r"(table) : "memory");
    uint64_t sum = 0;
    for (int round = 0; round < 100; round++)
        for (size_t i = 0; i < N; i++) {
            sum += table[FAST ? i : i * FIELDS];
            HIDE(sum);
        }
    return sum;
}

// A large buffer is cleared, and not allocated afresh.
JOB(kept_buffer)
{
    enum { BYTES = 33 << 20 };
    uint8_t *buffer = NULL;
    uint64_t sum = 0;
    for (int round = 0; round < 6; round++) {
        if (FAST && buffer) {
            memset(buffer, 0, BYTES);
        } else {
            free(buffer);
            buffer = calloc(BYTES, 1);
        }
        for (size_t i = 0; i < BYTES; i += 1024)
            sum += ++buffer[i];
        __asm__ volatile("" : : "r"(buffer) : "memory");
    }
    free(buffer);
    return sum;
}

// Four lists are walked at once.
JOB(interleaving)
{
    enum { N = 1 << 21, STEPS = 400000 };
    static uint32_t next[N];
    for (size_t i = 0; i < N; i++)
        next[i] = (i * 1664525 + 1013904223) % N;
    size_t a = 1, b = 2, c = 3, d = 4;
    for (int list = 0; list < (FAST ? 1 : 4); list++)
        for (size_t i = 0; i < STEPS; i++) {
            a = next[a];
#if FAST
            b = next[b];
            c = next[c];
            d = next[d];
#endif
        }
    return a + b + c + d;
}

JOB(reciprocal)
{
    static double from[1024], to[1024];
    double scale = 3;
    for (int round = 0; round < 20000; round++) {
        __asm__ volatile("" : "+x"(scale) : "r"(from), "r"(to) : "memory");
        double inverse = 1 / scale;
        for (size_t i = 0; i < 1024; i++)
            to[i] = FAST ? from[i] * inverse : from[i] / scale;
    }
    return to[1];
}

// A hash takes four bytes a step, with more products but a shorter chain.
JOB(wide_hash)
{
    static uint8_t bytes[4096];
    uint32_t hash = 0, by = 31;
    HIDE(by);
    uint32_t by2 = by * by, by3 = by2 * by, by4 = by2 * by2;
    for (int round = 0; round < 8000; round++) {
        __asm__ volatile("" : : "r"(bytes) : "memory");
        for (const uint8_t *at = bytes; at < bytes + sizeof bytes; at += 4) {
#if FAST
            uint32_t step = at[0] * by3 + at[1] * by2 + at[2] * by + at[3];
            HIDE(step);
            hash = hash * by4 + step;
#else
            hash = (((hash * by + at[0]) * by + at[1]) * by + at[2]) * by + at[3];
            (void)by3, (void)by4;
#endif
        }
    }
    return hash;
}

JOB(class_table)
{
    enum { N = 1 << 17 };
    static uint8_t text[N], classes[256];
    for (size_t i = 0; i < N; i++)
        text[i] = ' ' + scatter(i) % 95;
    for (int c = 0; c < 256; c++)
        classes[c] = c >= 'a' ? 1 : c >= 'A' ? 2 : 3;
    uint64_t sum = 0;
    for (int round = 0; round < 40; round++)
        for (size_t i = 0; i < N; i++) {
            if (FAST) {
                sum += classes[text[i]];
            } else if (text[i] >= 'a') {
                __asm__ volatile("add $1, %0" : "+r"(sum));
            } else if (text[i] >= 'A') {
                __asm__ volatile("add $2, %0" : "+r"(sum));
            } else {
                __asm__ volatile("add $3, %0" : "+r"(sum));
            }
        }
    return sum;
}

// A file stays open, and is not opened for each read.
JOB(kept_file)
{
    int descriptor = open("/bin/sh", O_RDONLY);
    uint64_t sum = 0, word = 0;
    for (int i = 0; i < 20000; i++) {
        if (!FAST) {
            close(descriptor);
            descriptor = open("/bin/sh", O_RDONLY);
        }
        if (pread(descriptor, &word, sizeof word, i) < 0)
            abort();
        sum += word;
    }
    return sum;
}

// Several passes over a large array are made on one piece of it at a time.
JOB(fused_passes)
{
    enum { N = 1 << 23, PIECE = FAST ? 2048 : N };
    static uint64_t values[N];
    for (size_t start = 0; start < N; start += PIECE)
        for (uint64_t pass = 1; pass < 20; pass++) {
            for (size_t i = start; i < start + PIECE; i += 8)
                values[i] += pass;
            __asm__ volatile("" ::: "memory");
        }
    return values[8];
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(void);
    } JOBS[] = {
        {"grouped_calls", grouped_calls}, {"branch_free_search", branch_free_search},
        {"split_fields", split_fields},   {"kept_buffer", kept_buffer},
        {"interleaving", interleaving},   {"reciprocal", reciprocal},
        {"wide_hash", wide_hash},         {"class_table", class_table},
        {"kept_file", kept_file},         {"fused_passes", fused_passes},
    };
    for (size_t i = 0; argc > 1 && i < sizeof JOBS / sizeof *JOBS; i++) {
        if (strcmp(argv[1], JOBS[i].name) == 0)
            return printf("%lu\n", JOBS[i].run()) < 0;
    }
    return 2;
}
