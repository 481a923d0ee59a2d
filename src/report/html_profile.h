// The Profile of web/types.d.ts. `room` is how many stacks it may hold.
#pragma once

#include "report/listing.h"

// `changes` holds the FunctionChanges between the subject's profiles, or is NULL if it has one.
json_t *html_profile_json(const Subject *subject, const GPtrArray *changes, size_t room);
