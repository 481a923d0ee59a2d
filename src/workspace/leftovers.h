// What the first run of a benchmark did to files, which decides how the others are made.
//
// A run that leaves files behind may have filled a cache, so it is a warm-up. Sides that write to
// one path must not run at once. A side that runs what was built for another cannot be measured.
#pragma once

#include "workspace/stage.h"

// Sets `options` to watch one run on that stage: the first, or one after a warm-up, since a cache
// may be filled in stages. It may be counted, but not timed, and the watched
// runs of different sides take turns. Only commands that leave no process running can be watched.
void leftovers_watch(Stage *stage, ProcessOptions *options);

// Whether the watch itself may have failed the run, as it does one that needs sudo. Make such a run
// again, unwatched.
bool leftovers_hindered(const Stage *stage);

typedef struct {
    bool left_files;         // on any side: the watched runs were warm-ups
    bool warm_again;         // what the sides find has changed: watch them all once more
    const char *shared_path; // one that two sides wrote, or NULL; it lasts as long as the stages
} Leftovers;

// Once the watched runs of a benchmark's stages have ended, well or not. Stages that had none are
// passed over. Fails, with an error that stops tare, if a side ran another's code.
bool leftovers_assess(Stage *stages, size_t count, Leftovers *found, GError **error);
