// How the change in a count differs between worlds. Round i of both metrics is of one world.
#pragma once

#include "model/run.h"

// As a share of the base.
double change_between(double base, double head);
double worlds_change(const Metric *base, const Metric *head, size_t world);
// The one whose change is least like the first one's.
size_t worlds_oddest(const Metric *base, const Metric *head);
// Whether the change is as good as the same in all, so that it is exact.
bool worlds_agree(const Metric *base, const Metric *head);
