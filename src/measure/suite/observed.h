// The values that one libtare benchmark observed, over its rounds: histograms to show, and
// percentiles to judge. A percentile is a metric named like "latency.p99". It decides a verdict
// only if a threshold has that name or the id's.
#pragma once

#include "measure/job.h"
#include "measure/suite/harness_report.h"

// Adds a round from each report, indexed by side; one that is NULL leaves its side out.
void observed_add_round(Job *job, const char *name, const HarnessReport *const *reports,
                        size_t family_size);

bool observed_has_gate(const Job *job, const HarnessReport *report);
// Fixes how each percentile is judged, given the rounds so far. Returns whether every gated one has
// its verdict.
bool observed_review(Job *job, const char *name);

// The least value that at least `fraction` of the observations do not exceed, rounded to its
// bucket's edge nearer zero.
double observed_percentile(const Observed *observed, double fraction);
