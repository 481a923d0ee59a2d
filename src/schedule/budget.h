// How long timing may take. A budget that the user set is taken as it is, for each benchmark.
#pragma once

#include "model/spec.h"

// A default budget is for two sides, and grows in proportion for more.
int64_t budget_for_sides_us(const Spec *spec, size_t side_count);
// What each benchmark of a suite gets, so that a large suite still has its verdict in a minute or
// two.
int64_t budget_share_ms(const Spec *spec, size_t benchmark_count);
// What a suite's benchmarks have between them, beyond their shares, for verdicts that are in doubt.
int64_t budget_spare_us(const Spec *spec, size_t side_count, size_t benchmark_count);
