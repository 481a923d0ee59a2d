// Small profiles written as text, random ones, and look-ups by name.
#pragma once

#include "model/profile_analysis.h"

// Adds cost to a stack such as "main;parse@p.c:12;+hash@h.h:3;malloc#libc.so". A frame is
// [+]NAME[#MODULE][@FILE[:LINE]], where + marks it as inlined. Makes the first column if need be.
StackId fixture_add(Profile *profile, const char *stack, int64_t cost);
void fixture_add_edge(Profile *profile, const char *site, const char *callee, int64_t cost);

// The same seed gives the same profile. It has two columns, recursion and inlining.
Profile *fixture_random(uint32_t seed);

// Summed over the functions of that name.
FunctionCost fixture_cost(const Profile *profile, const char *name);
// Sorted lines of "main;parse 12", in the default column.
char *fixture_describe(const Profile *profile);
// Of every function, in every column.
void fixture_assert_same_costs(const Profile *expected, const Profile *actual);
