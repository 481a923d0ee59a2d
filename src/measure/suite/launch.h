// One start of a suite's command on one side: how it is asked, and what it answered.
#pragma once

#include "base/files.h"
#include "measure/count/counter.h"
#include "measure/memory/recording.h"
#include "measure/suite/conversation.h"
#include "measure/suite/harness_report.h"
#include "symbol/jit_files.h"

typedef enum { PURPOSE_MEASURE, PURPOSE_PROFILE, PURPOSE_LIST } Purpose;

typedef struct {
    // One of libtare's; or NULL, on which clients run and libtare programs declare theirs.
    const char *benchmark;
    Mode mode;
    Purpose purpose;
    uint64_t iterations; // for libtare to time; 0 to leave it the choice
} Request;

// One benchmark's part of a launch. Which members are set depends on the mode.
typedef struct {
    char *name;
    double iterations;
    const Region *region;
    WindowId heap_window;
    double wall_ns;      // per iteration
    const GArray *spans; // of TimeWindow, or NULL
} Result;

typedef struct {
    Request request;
    ScratchDirectory *directory;
    Command *command;
    bool addresses_clients;
    JitFiles *leftovers; // what their runtimes write for profilers, to be removed; or NULL

    // From whatever runs the command.
    GError *failure;
    Counts *counts;
    Recording *recording;
    Conversation *conversation;
    int64_t duration_ms;
    char *last_output; // or NULL

    // From launch_collect(). Results may stand beside a failure.
    HarnessReport *report;
    GArray *results; // of Result, with names that differ
} Launch;

// A libtare benchmark's launch uses nothing of the suite's state, so `job` may be a narrowed one.
Launch *launch_new(Job *job, size_t side, const Request *request, GError **error);
void launch_free(Launch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launch, launch_free)

// One for each side; NULL for a side that was left out.
typedef struct {
    Launch *sides[MAX_SIDES];
} Launches;
void launches_clear(Launches *launches);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Launches, launches_clear)

// Whether a Node plugin only said which flags it needs. They are kept, and the launch is void.
bool launch_asked_for_flags(const Launch *launch, Job *job, size_t side);
