#include "model/series.h"

void series_add(struct series *series, nanos time, double value)
{
    const struct sample *newest = series_newest(series);

    if (newest && time < newest->time)
        time = newest->time;
    *(struct sample *)timed_ring_push(&series->ring, time) = (struct sample){time, value};
}

struct distribution series_distribution(const struct series *series, struct period period)
{
    const struct index_range range = timed_ring_range(&series->ring, period);
    struct tally tally = {0};

    if (range.end > range.first)
        array_reserve(&tally.values, range.end - range.first);
    for (size_t i = range.first; i < range.end; i++)
        tally_add(&tally, series_at(series, i)->value);
    return tally_finish(&tally);
}

const struct sample *series_before(const struct series *series, nanos time)
{
    const size_t after = ring_first_after(&series->ring, time);

    return after > 0 ? series_at(series, after - 1) : NULL;
}

void series_free(struct series *series)
{
    ring_free(&series->ring);
}
