// All that one invocation measured: a run, or the two runs of a comparison, or a shard of either.
#pragma once

#include "model/run.h"

enum { MOST_SHARDS = 4096 };

typedef struct {
    Run *base; // NULL unless it is a comparison
    Run *head;
    unsigned shard, shard_count; // from 1; 1 of 1 when whole
    char *split;                 // equal in the shards of one split, or NULL
    char *sources;               // equal where the very same files were measured, or NULL
} Record;

// Takes the runs.
Record *record_new(Run *base, Run *head);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

// One record from every shard of a split, whose results it takes. `names` are for messages. A
// missing or repeated shard, or one of other commits or another split, is an error.
Record *record_merge(Record *const *shards, const char *const *names, size_t count, GError **error);
