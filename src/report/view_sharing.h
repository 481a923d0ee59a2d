// Where many benchmarks have the same story, the worst of them tells it for the rest.
#pragma once

#include "report/view.h"

// Sets `explained_by` and `shared_cause` in its sections.
void view_share_causes(ComparisonView *view);

// Whether it has more to say than its rows do, and than the section that speaks for it.
bool section_has_details(const Section *section);
