// Which benchmarks an invocation measures: --filter, and the split into shards.
#pragma once

#include "model/run.h"
#include "model/spec.h"

typedef struct Selection Selection;

// Every shard must be given the same `specs`, `filters` and `earlier`, a run whose durations even
// the split out, or NULL. `shard` counts from 1; without sharding it is 1 of 1.
Selection *selection_new(const GPtrArray *specs, const char *const *filters, unsigned shard,
                         unsigned shard_count, const Run *earlier);
void selection_free(Selection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Selection, selection_free)

// Whether to start the entry. A suite is always started, as only it knows its names.
bool selection_has_entry(const Selection *selection, const Spec *spec);
// Whether it is this shard's, whatever the filters say. It is not divided unless it is a `suite`.
bool selection_shard_has(const Selection *selection, const Spec *spec);
// Whether to measure `name`, which is the entry's own or one that its harness reports.
bool selection_has(const Selection *selection, const Spec *spec, const char *name);
// How many entries all shards together are known to start, and at least one.
size_t selection_entry_count(const Selection *selection);
// The filters, with a line break between two; "" if there are none.
const char *selection_filters(const Selection *selection);
// Equal for the shards of one split.
const char *selection_digest(const Selection *selection);

// True without filters.
bool filters_match(const char *const *filters, const char *name);
