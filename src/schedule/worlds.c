#include "schedule/worlds.h"

#include <math.h>

// Worlds agree if their ratios differ by no more than this share of the change, and of the count.
static const double AGREEMENT_OF_CHANGE = 0.02, AGREEMENT_OF_COUNT = 0.001;
static const double START_UP_SHARE = 0.01;

static double count_in(const Metric *metric, size_t world)
{
    return g_array_index(metric->rounds, double, world);
}

double change_between(double base, double head)
{
    return head == base ? 0 : (head - base) / fmax(base, 1e-9);
}

double worlds_change(const Metric *base, const Metric *head, size_t world)
{
    return change_between(count_in(base, world), count_in(head, world));
}

static double oddness(const Metric *base, const Metric *head, size_t world)
{
    return fabs(worlds_change(base, head, world) - worlds_change(base, head, 0));
}

size_t worlds_oddest(const Metric *base, const Metric *head)
{
    size_t oddest = 0;
    for (size_t world = 1; world < head->rounds->len; world++)
        oddest = oddness(base, head, world) > oddness(base, head, oddest) ? world : oddest;
    return oddest;
}

// Starting a process costs every side a little more in some worlds, which moves a large ratio
// though the difference stays.
bool worlds_agree(const Metric *base, const Metric *head)
{
    double change = worlds_change(base, head, 0);
    double allowed =
        fmin(AGREEMENT_OF_CHANGE * fabs(change), AGREEMENT_OF_COUNT * fmax(1, 1 + change));
    bool agree = true;
    for (size_t world = 1; world < head->rounds->len; world++) {
        double base_moved = count_in(base, world) - count_in(base, 0);
        double head_moved = count_in(head, world) - count_in(head, 0);
        agree &= oddness(base, head, world) <= allowed ||
                 (fabs(head_moved - base_moved) <= allowed * count_in(base, 0) &&
                  fabs(base_moved) <= START_UP_SHARE * count_in(base, 0));
    }
    return agree;
}
