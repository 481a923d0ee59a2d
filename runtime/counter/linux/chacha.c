// Written here because libraries use the vector registers, which hold the guest's values.
#include "linux/chacha.h"

enum { DOUBLE_ROUNDS = 10 };

static inline uint32_t rotate(uint32_t word, int bits)
{
    return word << bits | word >> (32 - bits);
}

static inline void quarter_round(uint32_t *state, int a, int b, int c, int d)
{
    state[d] = rotate(state[d] ^ (state[a] += state[b]), 16);
    state[b] = rotate(state[b] ^ (state[c] += state[d]), 12);
    state[d] = rotate(state[d] ^ (state[a] += state[b]), 8);
    state[b] = rotate(state[b] ^ (state[c] += state[d]), 7);
}

void chacha_block(const uint32_t key[CHACHA_KEY_WORDS], uint64_t nonce, uint64_t counter,
                  uint32_t block[CHACHA_BLOCK_WORDS])
{
    // The first four spell "expand 32-byte k".
    const uint32_t input[CHACHA_BLOCK_WORDS] = {0x61707865, 0x3320646e,    0x79622d32, 0x6b206574,
                                                key[0],     key[1],        key[2],     key[3],
                                                key[4],     key[5],        key[6],     key[7],
                                                counter,    counter >> 32, nonce,      nonce >> 32};
    uint32_t state[CHACHA_BLOCK_WORDS];
    for (int i = 0; i < CHACHA_BLOCK_WORDS; i++)
        state[i] = input[i];
    for (int round = 0; round < DOUBLE_ROUNDS; round++) {
        quarter_round(state, 0, 4, 8, 12);
        quarter_round(state, 1, 5, 9, 13);
        quarter_round(state, 2, 6, 10, 14);
        quarter_round(state, 3, 7, 11, 15);
        quarter_round(state, 0, 5, 10, 15);
        quarter_round(state, 1, 6, 11, 12);
        quarter_round(state, 2, 7, 8, 13);
        quarter_round(state, 3, 4, 9, 14);
    }
    for (int i = 0; i < CHACHA_BLOCK_WORDS; i++)
        block[i] = state[i] + input[i];
}
