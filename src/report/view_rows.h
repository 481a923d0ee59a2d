// The rows of a view, and the tables that text and Markdown make of them.
#pragma once

#include "report/view.h"

// Of MetricRow. In a long report, more of them are minor.
GArray *metric_rows_new(const BenchmarkChange *change, bool is_long);
// Whether its change comes from pairs of rounds, rather than from the two sides' values.
bool metric_row_is_of_pairs(const MetricChange *metric);

Table *metrics_table_new(void);
// Without its minor rows.
void metrics_table_add(Table *table, const Section *section);

char *ranking_title(const Ranking *ranking, bool names_side);
Table *ranking_table(const Ranking *ranking);
// Each with its title, after a blank line.
void rankings_append(const View *view, const Style *style, GString *out);
