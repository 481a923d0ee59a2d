// Matches a plan's directives against the input, in the order and places that each kind demands.
#pragma once

#include "check/plan.h"

// Reports every failure. Leaves the plan's variables pointing into the input.
bool check_plan_match(CheckPlan *plan, Origin input);
