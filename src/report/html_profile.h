// A profile or a pair of them as the page needs it: the Profile of web/types.d.ts.
#pragma once

#include "base/json.h"
#include "compare/comparison.h"
#include "report/html_sources.h"

// `room` is how many stacks it may hold. `run` may be NULL.
json_t *html_profile_json(const Profile *profile, const Run *run, Sources *sources, size_t room);
// `change` must have its two profiles.
json_t *html_profile_change_json(const Comparison *comparison, const BenchmarkChange *change,
                                 Sources *sources, size_t room);
