// The harnesses of other projects that tare runs unchanged. driver.h explains how.
#pragma once

#include "harness/harness.h"

extern const Harness HARNESS_GOOGLE_BENCHMARK, HARNESS_CATCH2, HARNESS_CRITERION, HARNESS_LIBTEST,
    HARNESS_GO, HARNESS_PYTEST_BENCHMARK, HARNESS_VITEST, HARNESS_JMH, HARNESS_PRINTED;
