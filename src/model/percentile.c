#include "model/percentile.h"

double observed_percentile(const Observed *observed, double fraction)
{
    int64_t seen = 0;
    for (size_t i = 0; i < observed->buckets->len && fraction > 0 && fraction < 1; i++) {
        const Bucket *bucket = &g_array_index(observed->buckets, Bucket, i);
        seen += bucket->count;
        if ((double)seen >= fraction * (double)observed->count)
            return bucket->high <= 0 ? bucket->high : bucket->low;
    }
    return fraction > 0 ? observed->maximum : observed->minimum;
}
