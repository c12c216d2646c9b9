#include "model/topology/tracker.h"

#include <strings.h>

#include "base/number.h"
#include "base/text.h"

struct tracker *tracker_create(const char *name)
{
    const size_t size = strlen(name) + 1;
    struct tracker *tracker = xmalloc(sizeof *tracker + size);

    *tracker = (struct tracker){
        .name = memcpy(tracker + 1, name, size),
        .samples = SERIES_OF(TRACKER_SAMPLE_LIMIT),
    };
    tracker_clear(tracker);
    return tracker;
}

void tracker_set_unit(struct tracker *tracker, const char *unit)
{
    if (text_equal(tracker->unit, unit))
        return;
    text_replace(&tracker->unit, unit);
    tracker->ms_per_unit = unit ? unit_in_ms(unit) : 0;
}

void tracker_add(struct tracker *tracker, nanos time, double value)
{
    const struct sample *newest = series_newest(&tracker->samples);

    tracker->newest_ties = newest && newest->time >= time ? tracker->newest_ties + 1 : 1;
    tracker->added++;
    series_add(&tracker->samples, time, value);
}

void tracker_clear(struct tracker *tracker)
{
    series_free(&tracker->samples);
    tracker->current = tracker->avg = tracker->std = tracker->min = tracker->max = NAN;
    tracker->current_at = LONG_AGO;
    tracker->counter = (struct counter){0};
}

void tracker_free(void *tracker)
{
    series_free(&((struct tracker *)tracker)->samples);
    free(((struct tracker *)tracker)->unit);
    free(((struct tracker *)tracker)->series_name);
    free(tracker);
}

double unit_in_ms(const char *unit)
{
    static const struct {
        double ms;
        const char *names[7];
    } units[] = {
        {1e3, {"s", "sec", "secs", "second", "seconds"}},
        {1, {"ms", "msec", "millis", "millisecond", "milliseconds"}},
        {1e-3, {"us", "usec", "µs", "μs", "microsecond", "microseconds"}},
        {1e-6, {"ns", "nsec", "nanosecond", "nanoseconds"}},
    };

    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (const char *const *name = units[i].names; *name; name++)
            if (strcasecmp(*name, unit) == 0)
                return units[i].ms;
    return 0;
}

struct tracker_row tracker_row_readable(const struct tracker_row *row)
{
    struct tracker_row scaled = *row;
    double *const figures[] = {&scaled.current, &scaled.avg, &scaled.std, &scaled.min,
                               &scaled.max,     &scaled.p50, &scaled.p95, &scaled.p99};
    const double ms_per_unit = row->unit ? unit_in_ms(row->unit) : 0;

    if (ms_per_unit == 0)
        return scaled;

    /* By the mean, which moves less than the newest sample, so that the unit holds still. */
    const struct time_unit unit =
        time_unit_for((row->avg > 0 ? row->avg : row->current) * ms_per_unit);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        *figures[i] *= ms_per_unit / unit.ms;
    scaled.unit = unit.name;
    return scaled;
}

double counter_advance(struct counter *counter, nanos time, double total)
{
    const struct counter last = *counter;

    *counter = (struct counter){isfinite(total), time, total};
    if (!last.known || !counter->known || time <= last.time || total < last.total)
        return NAN;
    return (total - last.total) / to_seconds(time - last.time);
}
