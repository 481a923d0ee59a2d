// A parsed check file, with the variables and implicit directives of the command line.
#pragma once

#include "check/check.h"
#include "check/pattern.h"

// One directive that moves the position forward, with the DAG and NOT directives before it.
typedef struct {
    size_t first, end; // those before it, in the plan's patterns
    Pattern *anchor;   // NULL in a last step that runs to the end of the input
} CheckStep;

typedef struct {
    const CheckOptions *options;
    Variables *variables;
    GArray *prefixes;
    GPtrArray *arguments;     // of Document: the definitions and implicit patterns
    GPtrArray *implicit_nots; // of Pattern; they open every step
    GPtrArray *patterns;      // in the file's order
    GArray *steps;
} CheckPlan;

// The options outlive the plan.
CheckPlan *check_plan_new(const CheckOptions *options);
void check_plan_free(CheckPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CheckPlan, check_plan_free)

// Reports its own errors, and returns the exit code for them. The prefixes are valid.
CheckOutcome check_plan_parse(CheckPlan *plan, Origin check_file);
