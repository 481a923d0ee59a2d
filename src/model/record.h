// All that one invocation measured: a run for each side, or a shard of those.
#pragma once

#include "model/run.h"

enum { MOST_SIDES = 16, MOST_SHARDS = 4096 };

typedef struct {
    Run *runs[MOST_SIDES]; // with more than one, each further one is judged against the first
    size_t run_count;
    unsigned shard, shard_count; // from 1; 1 of 1 when whole
    char *split;                 // equal in the shards of one split, or NULL
    char *sources;               // equal where the very same files were measured, or NULL
} Record;

// Takes the runs. Either may be NULL, and is then left out.
Record *record_new(Run *base, Run *head);
void record_free(Record *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

void record_take_run(Record *record, Run *run);
// The first run, or NULL if there is only one.
Run *record_base(const Record *record);
// The last run, which holds the diagnostics of measuring.
Run *record_head(const Record *record);

// The environment's name for the variant that a run was built as.
#define FACT_VARIANT "variant"
// Adds each run's variant, if it has one, to its benchmarks' names, or takes it off again.
void record_name_by_variant(Record *record, bool adds);

// One record from every shard of a split, whose results it takes. `names` are for messages. A
// missing or repeated shard, or one of other commits or another split, is an error.
Record *record_merge(Record *const *shards, const char *const *names, size_t count, GError **error);
