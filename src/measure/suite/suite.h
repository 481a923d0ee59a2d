// What is known so far about the program behind a `suite:` entry, kept from one mode to the next.
//
// It may hold libtare programs, which declare their benchmarks and then run one in each process,
// and clients: CodSpeed's integrations and whatever else runs all its benchmarks at once, naming
// each when it is done. A wrapper may start several of either kind.
#pragma once

#include "measure/job.h"

typedef struct {
    GPtrArray *declared;      // of char *: libtare's benchmarks, in order
    GHashTable *declared_set; // the same strings
    bool may_have_clients;
    bool has_counted_regions;
    char *integration; // as a client names itself, or NULL
    // For wall time, and for all other modes. NULL until a plugin has given them.
    GStrv node_timing_flags, node_counting_flags;
    GPtrArray *skipped_objects; // of char *: the job's, then the program's own; NULL-terminated
} SuiteSide;

typedef struct {
    SuiteSide sides[MAX_SIDES];
    GHashTable *client_names; // that any side has reported
    bool counts_from_start;   // as the clients never ask for counting to start
} Suite;

// Made on first use, and freed with the job.
Suite *suite_of(Job *job);

// Whether that side has the libtare benchmark `name`, or with NULL its clients, still to be run.
bool suite_side_runs(Job *job, size_t side, const char *name);
// Whether the clients may have a benchmark that --filter and --shard leave to this invocation.
bool suite_wants_clients(Job *job);
// The selected libtare benchmarks of either side, each once. The strings are borrowed.
GPtrArray *suite_declared(Job *job);
// How many benchmarks share the chance of a false alarm, over all entries and shards.
size_t suite_family_size(Job *job);

// A copy of the job with only the sides that run the libtare benchmark `name`; there may be none.
Job suite_narrow(Job *job, const char *name);
// A copy with that side alone.
Job job_with_only(const Job *job, size_t side);

// Adds the time since `start_us`, in equal shares, to the durations of those benchmarks.
void suite_charge_time(Job *job, const char *const *names, size_t count, int64_t start_us);

// By what its integration has called itself so far.
bool suite_side_is_node(const SuiteSide *side);
bool suite_side_is_pytest(const SuiteSide *side);

// Both pass over what the side has already.
void suite_declare(SuiteSide *side, const char *name);
void suite_skip_object(SuiteSide *side, const char *glob);
