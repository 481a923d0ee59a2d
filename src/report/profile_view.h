// What `tare show` shows of a profile, chosen and sorted but not yet in any markup.
#pragma once

#include "base/diagnostics.h"
#include "model/profile_analysis.h"
#include "report/style.h"

typedef struct {
    const char *title;
    bool by_total;                 // sort by total cost rather than by self cost
    bool lines;                    // list source lines
    const char *callers, *callees; // list those of the functions that these select, or NULL
    size_t limit;                  // on the rows of each list; 0 for none
} ProfileQuery;

// The functions that call one function, or that it calls.
typedef struct {
    FunctionCost cost;
    GArray *callers, *callees; // of CallCost, costliest first; NULL unless asked for
} Neighbourhood;

typedef struct {
    const Profile *profile;
    ProfileQuery query;
    const Column *column; // the profile's default
    int64_t total;
    int64_t stackless; // the part of the total that is in no function
    bool has_calls;    // whether calls were counted
    // Sorted, complete, and without rows of no cost. The last two are NULL unless asked for.
    GArray *functions;      // of FunctionCost
    GArray *lines;          // of LineCost
    GArray *neighbourhoods; // of Neighbourhood
} ProfileView;

// Borrows the profile and the query's strings. Fails if a pattern selects no function.
ProfileView *profile_view_new(const Profile *profile, const ProfileQuery *query, GError **error);
void profile_view_free(ProfileView *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileView, profile_view_free)

// How many of `rows` are within the limit.
size_t profile_view_shown(const ProfileView *view, const GArray *rows);

// As text or Markdown; the latter ends with the diagnostics.
void profile_view_append_tables(const ProfileView *view, const Style *style,
                                const Diagnostics *diagnostics, GString *out);
void profile_view_append_json(const ProfileView *view, const Diagnostics *diagnostics,
                              GString *out);
