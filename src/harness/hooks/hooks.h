// The harness for programs that mark their benchmarks for tare, or for a runner like it.
//
// There are two kinds. A libtare program declares its benchmarks, and then runs one in each
// process. A client, which is one of CodSpeed's integrations or anything with Callgrind's macros,
// runs all its benchmarks at once and names each when it is done. A wrapper may start several of
// either kind, so both are served here: a trial of unlisted benchmarks is for clients, and libtare
// programs declare theirs in it.
#pragma once

#include "harness/harness.h"
#include "harness/hooks/conversation.h"
#include "harness/hooks/fifos.h"
#include "harness/hooks/harness_report.h"
#include "symbol/jit_files.h"

// Starts the name of a dump in which a client says who it is.
#define METADATA_PREFIX "Metadata: "

// What is known so far of one side's clients.
typedef struct {
    bool has_counted_regions;
    bool may_print;    // it has told tare nothing, so its output is searched for results
    bool times_itself; // it is built for wall time, whatever it is asked for
    char *integration; // as a client names itself, or NULL
    // For wall time, and for all else. NULL until a plugin has given them.
    GStrv node_timing_flags, node_counting_flags;
} Clients;

typedef struct {
    Clients sides[MOST_SIDES];
    bool counts_from_start; // as the clients never ask for counting to start
    GStrv skipped_objects;  // that the programs have asked for
    bool keeps_interpreter; // in profiles, as it does not name the functions that it runs
    Diagnostics *of_sampling;
    GHashTable *slowest_ns; // a libtare benchmark's name to an iteration on its slowest side
} Hooks;

// A trial's harness_data.
typedef struct {
    Trial *trial;
    bool addresses_clients;
    bool calibrates;
    HarnessReport *report;
    JitFiles *leftovers; // what clients' runtimes write for profilers, to be removed; or NULL
    // If it is spoken to.
    Fifos *fifos;
    Conversation *conversation;
    GByteArray *replies; // not yet sent
    int64_t last_heard_us;
    bool broke_protocol; // so that tare stopped it
} Exchange;

// Answers the trial over the FIFOs.
extern const Attendant FIFO_ATTENDANT;

static inline bool is_timed(const Trial *trial)
{
    return trial->marking == MARK_BY_CLOCK || trial->marking == MARK_BY_SPANS;
}

void libtare_prepare(Hooks *hooks, Trial *trial);
void libtare_read(Hooks *hooks, Trial *trial);

bool clients_prepare(Hooks *hooks, Trial *trial, GError **error);
// Whether the trial only showed how its clients must be started. That is kept.
bool clients_learn(Hooks *hooks, Trial *trial);
void clients_read(Suite *suite, Trial *trial);
bool clients_tidy_profiles(Suite *suite, Marking marking, Profile **profiles, size_t count);
// By what its integration has called itself so far.
bool clients_are(const Clients *clients, const char *integration);
