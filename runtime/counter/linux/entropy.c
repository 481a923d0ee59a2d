#include "linux/entropy.h"

#include "linux/memory.h"

static uint64_t state;

void entropy_seed(uint64_t seed)
{
    state = seed;
}

// SplitMix64.
uint64_t entropy_next(void)
{
    uint64_t value = state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

long entropy_fill(uint64_t address, size_t size)
{
    uint64_t words[64];
    for (size_t done = 0; done < size; done += sizeof words) {
        size_t part = MINIMUM(size - done, sizeof words);
        for (size_t i = 0; i * sizeof *words < part; i++)
            words[i] = entropy_next();
        if (!memory_write(address + done, words, part))
            return -EFAULT;
    }
    return size;
}
