// The tables that the text and Markdown forms of a comparison share.
#pragma once

#include "report/phrases.h"

Table *metrics_table_new(void);
void metrics_table_add(Table *table, const BenchmarkChange *change);

// With a last column for the call path, if `with_paths`. NULL if there are no functions.
Table *functions_table(const Comparison *comparison, const BenchmarkChange *change,
                       bool with_paths);
