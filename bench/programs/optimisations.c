// Twelve jobs, each done in two ways. Build with -DFAST=0 and -DFAST=1; the argument names the job.
// The fast way takes clearly less time, though often more instructions.
#ifndef FAST
#define FAST 0
#endif

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define JOB(name) __attribute__((noinline)) static uint64_t name(void)
#define HIDE(x) __asm__ volatile("" : "+r"(x))
#define CLOBBER() __asm__ volatile("" ::: "memory")

static uint64_t seed = 88172645463325252ULL;
static inline uint64_t next(void)
{
    seed ^= seed << 13;
    seed ^= seed >> 7;
    return seed ^= seed << 17;
}

JOB(divide)
{
    uint64_t d = 1000003, x = 12345;
    HIDE(d);
    uint64_t m = UINT64_MAX / d;
    for (int i = 0; i < 8000000; i++) {
        x = (x << 21) + i;
#if FAST
        x -= (uint64_t)((__uint128_t)x * m >> 64) * d;
        x = x >= d ? x - d : x;
#else
        x %= d;
#endif
    }
    return x;
}

JOB(branchless)
{
    enum { N = 1 << 17 };
    static uint8_t in[N], out[N];
    uint64_t kept = 0;
    for (int i = 0; i < N; i++)
        in[i] = next() >> 20;
    for (int round = 0; round < 60; round++) {
        size_t n = 0;
        for (int i = 0; i < N; i++) {
#if FAST
            out[n] = in[i];
            n += in[i] < 128;
            HIDE(n);
#else
            if (in[i] < 128) {
                out[n++] = in[i];
                CLOBBER();
            }
#endif
        }
        kept += n + out[round];
    }
    return kept;
}

JOB(tiling)
{
    enum { N = 2048 };
    static uint32_t a[N][N], b[N][N];
    memset(a, 1, sizeof a);
    for (int round = 0; round < 2; round++) {
#if FAST
        for (int i = 0; i < N; i += 8)
            for (int j = 0; j < N; j += 8)
                for (int k = i; k < i + 8; k++)
                    for (int l = j; l < j + 8; l++) {
                        b[l][k] = a[k][l];
                        CLOBBER();
                    }
#else
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                b[j][i] = a[i][j];
                CLOBBER();
            }
#endif
    }
    return b[5][7];
}

JOB(row_order)
{
    enum { N = 1024 };
    static uint32_t a[N][N];
    uint64_t sum = 0;
    memset(a, 1, sizeof a);
    for (int round = 0; round < 10; round++)
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                sum += FAST ? a[i][j] : a[j][i];
                HIDE(sum);
            }
    return sum;
}

JOB(accumulators)
{
    static double v[1024];

    for (int i = 0; i < 1024; i++)
        v[i] = 1 + i * 1e-12;
    double a = 1, b = 1, c = 1, d = 1;
    for (int round = 0; round < 30000; round++)
        for (int i = 0; i < 1024; i += 4) {
#if FAST
            a *= v[i];
            b *= v[i + 1];
            c *= v[i + 2];
            d *= v[i + 3];
#else
            a *= v[i];
            a *= v[i + 1];
            a *= v[i + 2];
            a *= v[i + 3];
#endif
            __asm__("" : "+x"(a), "+x"(b), "+x"(c), "+x"(d));
        }
    return a * b * c * d;
}

JOB(buffering)
{
    int fd = open("/dev/null", O_WRONLY);
    char line[24], buffer[4096];
    size_t used = 0;
    for (int i = 0; i < 200000; i++) {
        size_t n = 0;
        for (unsigned x = i * 7919u; x; x /= 10)
            line[n++] = '0' + x % 10;
        line[n++] = '\n';
#if FAST
        if (used + n > sizeof buffer) {
            if (write(fd, buffer, used) < 0)
                abort();
            used = 0;
        }
        for (size_t k = 0; k < n; k++) {
            buffer[used++] = line[k];
            CLOBBER();
        }
#else
        if (write(fd, line, n) < 0)
            abort();
#endif
    }
    return used;
}

JOB(atomics)
{
    static uint64_t counts[64];
    for (int i = 0; i < 8000000; i++) {
#if FAST
        counts[i & 63]++;
        CLOBBER();
#else
        __atomic_fetch_add(&counts[i & 63], 1, __ATOMIC_SEQ_CST);
#endif
    }
    return counts[3];
}

JOB(reuse_pages)
{
    enum { BYTES = 1 << 20 };
    uint64_t sum = 0;
    char *p = mmap(0, BYTES, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int round = 0; round < 100; round++) {
#if !FAST
        munmap(p, BYTES);
        p = mmap(0, BYTES, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#endif
        for (int i = 0; i < BYTES; i += 16) {
            p[i] = i;
            sum += p[i];
            HIDE(sum);
        }
    }
    return sum;
}

__attribute__((always_inline)) static inline uint64_t fill_blocks(bool copies)
{
    static uint64_t from[2048], to[2048];
    size_t size = sizeof from;
    HIDE(size);
    for (int round = 0; round < 40000; round++) {
#if FAST
        if (copies)
            memcpy(to, from, size);
        else
            memset(to, round, size);
#else
        for (size_t i = 0; i < size / sizeof *to; i++) {
            to[i] = copies ? from[i] : (uint64_t)round;
            CLOBBER();
        }
#endif
        CLOBBER();
    }
    return to[0] & 0xff;
}

JOB(block_copy)
{
    return fill_blocks(true);
}

JOB(block_clear)
{
    return fill_blocks(false);
}

JOB(layout)
{
    enum { N = 1 << 19 };
    static struct Node {
        struct Node *next;
        uint64_t value[3];
    } nodes[N];
    static uint32_t order[N];
    for (int i = 0; i < N; i++)
        order[i] = i;
    for (int i = N - 1; i > 0; i--) {
        int j = next() % (i + 1);
        if (FAST)
            j = i;
        HIDE(j);
        uint32_t t = order[i];
        order[i] = order[j];
        order[j] = t;
    }
    for (int i = 0; i < N; i++)
        nodes[order[i]].next = &nodes[order[(i + 1) % N]];
    struct Node *p = nodes;
    uint64_t sum = 0;
    for (int i = 0; i < 2 * N; i++) {
        sum += p->value[0];
        p = p->next;
    }
    return sum + (p - nodes);
}

static void *spin(void *count)
{
    uint64_t x = 1;
    for (long i = 0; i < (long)count; i++) {
        x = x * 6364136223846793005ULL + 1;
        HIDE(x);
    }
    return (void *)x;
}
JOB(two_threads)
{
#if FAST
    pthread_t other;
    pthread_create(&other, 0, spin, (void *)31000000);
    spin((void *)31000000);
    pthread_join(other, 0);
#else
    spin((void *)60000000);
#endif
    return 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        uint64_t (*run)(void);
    } JOBS[] = {
        {"divide", divide},
        {"branchless", branchless},
        {"tiling", tiling},
        {"row_order", row_order},
        {"accumulators", accumulators},
        {"buffering", buffering},
        {"atomics", atomics},
        {"reuse_pages", reuse_pages},
        {"block_copy", block_copy},
        {"block_clear", block_clear},
        {"layout", layout},
        {"two_threads", two_threads},
    };
    for (size_t i = 0; argc > 1 && i < sizeof JOBS / sizeof *JOBS; i++) {
        if (strcmp(argv[1], JOBS[i].name) == 0)
            return printf("%lu\n", JOBS[i].run()) < 0;
    }
    return 2;
}
