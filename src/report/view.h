// What a report says about a comparison, laid out once. Text, Markdown, GitHub's annotations, JSON
// and the HTML page only render it, so that none of them drops a sentence or words it otherwise.
//
// A view holds one comparison for each side after the first, and then any rankings. A comparison
// has a section for each benchmark: its rows, its explanation by function, and its sentences. All
// text is plain, and not yet escaped. A view borrows from the runs.
#pragma once

#include "compare/comparison.h"
#include "compare/overall.h"
#include "compare/ranking.h"
#include "report/explanation.h"

// With more benchmarks than this, the rows of what is unchanged would push the rest off the screen.
enum { VIEW_MOST_UNFOLDED = 30 };

// One metric, or what there is to show of a benchmark that was not judged. Any text may be NULL.
typedef struct {
    const MetricChange *judged; // or NULL
    char *metric, *base, *head, *change, *interval;
    const char *verdict;
    Tone tone;     // of the change and the verdict
    bool is_minor; // it decides nothing and would be clutter, so a short report leaves it out
} MetricRow;

typedef struct Section Section;
struct Section {
    const BenchmarkChange *change;
    char *heading;            // after the name: "regressed: faster, but uses more memory"
    GArray *rows;             // of MetricRow
    char *failure;            // which side failed and how, then its last output; or NULL
    Explanation *explanation; // or NULL
    GPtrArray *sentences;     // of char *: what a reader of the verdict needs
    GPtrArray *notes;         // of char *: how it was measured
    // Where many benchmarks changed through one function, or have only their time in doubt, the
    // worst of them speaks for the rest.
    const Section *explained_by; // or NULL
    char *shared_cause;          // on that one, a sentence that names the rest; or NULL
};

typedef struct {
    const Comparison *comparison;
    char *base_title, *head_title;
    GPtrArray *sections;    // of Section, in the head's order
    GPtrArray *worst_first; // the same
    GPtrArray *remarks;     // of char *: sentences about the whole
    Overall overall;
    char *mean;  // that, as a sentence; or NULL
    char *tally; // "1 regressed, 4 unchanged"
} ComparisonView;

typedef struct {
    const Ranking *ranking;
    char *title; // "parse, by CPU time"
    Table *table;
} RankingView;

typedef struct {
    const char *column; // of the profiles, to rank functions by; or NULL
    size_t limit;       // of functions for each benchmark; 0 for those that matter
    bool ranks_benchmarks;
    bool shows_all; // a long report does not fold what is unchanged or has a shared cause
} ViewOptions;

typedef struct {
    ViewOptions options;
    Verdict verdict;        // the worst of the comparisons'
    char *tally;            // of them all
    GPtrArray *comparisons; // of ComparisonView; empty for a lone run
    GPtrArray *rankings;    // of RankingView
    Diagnostics *diagnostics;
    GPtrArray *owned_comparisons, *owned_rankings;
} View;

View *view_of_record(const Record *record, ViewOptions options);
View *view_of_comparison(const Comparison *comparison);
void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)
