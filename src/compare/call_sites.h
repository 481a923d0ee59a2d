// Which function and line of the head are behind a rise in calls.
#pragma once

#include "model/run.h"

// Both arrays are of CallTally. Gives ", from upload (src/app.c:12)", or "" if that is not known.
char *call_sites_describe_rise(const GPtrArray *base, const GPtrArray *head);
