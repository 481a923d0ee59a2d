// An edit shifts the lines after it, so equal numbers need not be the same line. The lines of the
// two sides are aligned in order instead, as a diff does, so that the least cost is left unpaired.
#include "compare/functions_lines.h"

#include <math.h>
#include <string.h>

// Alignment is quadratic, so only the costliest lines take part.
enum { MOST_LINES = 200 };

static const LineCost *line_at(const GArray *lines, size_t index)
{
    return &g_array_index(lines, LineCost, index);
}

static int costlier_first(const void *left, const void *right)
{
    const LineCost *first = left, *second = right;
    return (first->self < second->self) - (first->self > second->self);
}

static int compare_files(const LineCost *first, const LineCost *second)
{
    return strcmp(path_file_name(first->file ?: ""), path_file_name(second->file ?: ""));
}

static int source_order(const void *left, const void *right)
{
    const LineCost *first = left, *second = right;
    return compare_files(first, second)
               ?: (first->line > second->line) - (first->line < second->line);
}

// Sums the entries of each line, which clones of a function repeat, and drops unknown lines.
static void prepare(GArray *lines)
{
    g_array_sort(lines, source_order);
    size_t kept = 0;
    for (size_t i = 0; i < lines->len; i++) {
        const LineCost *line = line_at(lines, i);
        if (kept && source_order(line_at(lines, kept - 1), line) == 0) {
            LineCost *sum = &g_array_index(lines, LineCost, kept - 1);
            sum->self = cost_add(sum->self, line->self);
        } else if (line->line && line->self > 0) {
            g_array_index(lines, LineCost, kept++) = *line;
        }
    }
    g_array_set_size(lines, kept);
    g_array_sort(lines, costlier_first);
    g_array_set_size(lines, MIN(kept, MOST_LINES));
    g_array_sort(lines, source_order);
}

// The worth of pairing two lines: the cost they share. Equal costs and equal numbers are evidence
// of being the same line.
static double affinity(const LineCost *first, const LineCost *second)
{
    if (compare_files(first, second) != 0)
        return 0;
    double evidence =
        1 + 0.5 * (first->self == second->self) + 0.25 * (first->line == second->line);
    return (double)MIN(first->self, second->self) * evidence;
}

const LineCost *lines_find_growth(GArray *grown, GArray *other)
{
    prepare(grown);
    prepare(other);
    // best[g * width + o] is the worth of the best alignment of the lines from g and o onwards.
    size_t width = other->len + 1;
    g_autofree double *best = g_new0(double, (grown->len + 1) * width);
    for (size_t g = grown->len; g-- > 0;) {
        for (size_t o = other->len; o-- > 0;) {
            double *here = &best[g * width + o];
            double paired = here[width + 1] + affinity(line_at(grown, g), line_at(other, o));
            *here = fmax(paired, fmax(here[1], here[width]));
        }
    }

    const LineCost *found = NULL;
    int64_t most = 0;
    for (size_t g = 0, o = 0; g < grown->len; g++) {
        const double *row = &best[g * width];
        while (o < other->len && row[o] == row[o + 1] && row[o] != row[width + o])
            o++;
        int64_t gain = line_at(grown, g)->self;
        if (o < other->len && row[o] != row[width + o])
            gain -= line_at(other, o++)->self;
        if (gain > most) {
            most = gain;
            found = line_at(grown, g);
        }
    }
    return found;
}
