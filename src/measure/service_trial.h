// A benchmark's service, measured over one run of its client and without its own start-up.
//
// An instrument that must wrap the service gets a fresh one for each trial, and the client runs
// once before the window opens, so that it is warm. Under any other, one service serves every
// trial.
#pragma once

#include "instrument/instrument.h"
#include "workspace/stage.h"

// `service` is NULL if there is none or it is not measured. What it does wrong becomes the client's
// failure.
bool service_trial_begin(Stage *stage, const Instrument *instrument, Trial *service, Trial *client,
                         GError **error);
bool service_trial_end(Stage *stage, Instrument *instrument, Trial *service, Trial *client,
                       GError **error);
// Adds to the client's observation.
bool service_trial_observe(Instrument *instrument, Trial *service, Observation *observation,
                           GError **error);
