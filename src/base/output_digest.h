// Tells whether two runs printed the same, without keeping what they printed.
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    uint64_t bytes;
    uint64_t hash; // equal for equal output, however it was cut into writes
} OutputSum;

typedef struct OutputDigest OutputDigest;

// `own_texts` are what one side may print differently with no fault, such as the path of its tree.
// The nth counts as equal to the nth of another digest. It may be NULL.
OutputDigest *output_digest_new(const char *const *own_texts);
void output_digest_free(OutputDigest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputDigest, output_digest_free)

void output_digest_add(OutputDigest *digest, const char *data, size_t size);
// Of all that was added since the last call.
OutputSum output_digest_take(OutputDigest *digest);
