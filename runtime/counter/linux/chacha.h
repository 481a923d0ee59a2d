// The ChaCha20 block function, in its first form: a 64-bit counter and a 64-bit nonce.
#pragma once

#include <stdint.h>

enum { CHACHA_KEY_WORDS = 8, CHACHA_BLOCK_WORDS = 16 };

void chacha_block(const uint32_t key[CHACHA_KEY_WORDS], uint64_t nonce, uint64_t counter,
                  uint32_t block[CHACHA_BLOCK_WORDS]);
