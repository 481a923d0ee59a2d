// Runs whole commands again and again, each through a small process of its own: runtime/launch.
#pragma once

#include "measure/job.h"
#include "schedule/turn.h"

typedef struct Launchers Launchers;

// For the commands of the job's sides, which it borrows.
Launchers *launchers_new(const Job *job, GError **error);
void launchers_free(Launchers *launchers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Launchers, launchers_free)

// A TimingSource's take_turn, whose `data` is the Launchers.
bool launchers_take_turn(void *data, const Turn *turn, Timing *timings, GError **failures,
                         GError **error);
