#include "schedule/track.h"

#include <math.h>

// In thresholds: sides that are known to be this close are level.
static const double LEVEL_SHARE = 1.0 / 3;

Track track_new(const char *name, Sampling sampling, const Spec *spec, const SideList *timed)
{
    Track track = {.timed = timed};
    for (size_t side = 0; side < timed->count; side++)
        track.sides[side] = spec_new_metric(spec, name, sampling);
    return track;
}

void track_clear(Track *track)
{
    for (size_t side = 0; side < MOST_SIDES; side++)
        g_clear_pointer(&track->sides[side], metric_free);
}

void track_add(Track *track, const Timing *timings, size_t offset)
{
    const SideList *timed = track->timed;
    for (size_t i = 0; i < timed->count; i++) {
        if (track->settled || !(G_STRUCT_MEMBER(double, &timings[timed->sides[i]], offset) > 0))
            return;
    }
    for (size_t i = 0; i < timed->count; i++) {
        size_t side = timed->sides[i];
        metric_add_round(track->sides[side], G_STRUCT_MEMBER(double, &timings[side], offset));
    }
}

void track_drop_rounds(Track *track)
{
    track->settled = false;
    for (size_t side = 0; side < MOST_SIDES && track->sides[side]; side++)
        g_array_set_size(track->sides[side]->rounds, 0);
}

void track_set_error_rate(Track *track, double error_rate)
{
    for (size_t i = 0; i < track->timed->count; i++)
        track->sides[track->timed->sides[i]]->error_rate = error_rate;
}

const Metric *track_baseline(const Track *track)
{
    return track->sides[track->timed->sides[0]];
}

size_t track_length(const Track *track)
{
    return track_baseline(track)->rounds->len;
}

MetricChange track_judge(const Track *track, size_t side)
{
    const Metric *base = track_baseline(track);
    return (MetricChange){base, track->sides[side], judge_metric(base, track->sides[side], true)};
}

typedef struct {
    const Metric *metric;
    double ratio;
} Place;

static int by_ratio(const void *left, const void *right)
{
    const Place *a = left;
    const Place *b = right;
    return (a->ratio > b->ratio) - (a->ratio < b->ratio);
}

static bool is_ranked(const Track *track)
{
    size_t count = track->timed->count;
    Place places[MOST_SIDES];
    for (size_t i = 0; i < count; i++) {
        MetricChange change = track_judge(track, track->timed->sides[i]);
        places[i] = (Place){change.head, change.judgement.ratio};
    }
    qsort(places, count, sizeof *places, by_ratio);
    double level = 1 + track_baseline(track)->threshold * LEVEL_SHARE;
    for (size_t i = 1; i < count; i++) {
        Judgement step = judge_metric(places[i - 1].metric, places[i].metric, true);
        if (step.low <= 1 && fmax(step.high, 1 / step.low) > level)
            return false;
    }
    return true;
}

bool track_may_settle(const Track *track)
{
    for (size_t i = 1; i < track->timed->count; i++) {
        if (!judge_is_settled(track_baseline(track), track->sides[track->timed->sides[i]]))
            return false;
    }
    return track->timed->count == 2 || is_ranked(track);
}

Metric *track_hand_over(const Track *track, size_t side, Benchmark *into)
{
    const Metric *from = track->sides[side];
    if (from->rounds->len == 0)
        return NULL;
    Metric *to =
        metric_new_known(from->name, track->timed->count > 1 ? from->sampling : SAMPLING_ALONE);
    g_array_append_vals(to->rounds, from->rounds->data, from->rounds->len);
    to->threshold = from->threshold;
    to->error_rate = from->error_rate;
    to->secondary = from->secondary;
    to->informative = from->informative;
    return benchmark_take_metric(into, to);
}
