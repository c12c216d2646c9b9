#include "analysis/live/throughput.h"

#define SHORTEST_SILENCE (1500 * MILLISECOND)

/* The rate at which a link's slots are seen to advance. */
struct slot_rate {
    double hz;     /* a lower bound; NaN if the link has not been watched for long enough */
    bool is_exact; /* no lap of the link can have gone unseen */
};

static struct slot_rate slot_rate(const struct link *link, nanos span, double expected_hz)
{
    const size_t first = ring_first_after(&link->history.arrivals, link->history.read_at - span);
    size_t idle_readings = 0;
    double frames = 0;
    nanos watched = 0;
    bool could_lap = false;

    for (size_t i = first; i < link->history.arrivals.count; i++) {
        const struct arrival *arrival = ring_at(&link->history.arrivals, i);

        frames += arrival->amount;
        watched += arrival->span;
        idle_readings += arrival->amount == 0;
        could_lap |= to_seconds(arrival->span) * expected_hz > link->capacity;
    }
    if (watched < span * 9 / 10)
        return (struct slot_rate){NAN, false};
    return (struct slot_rate){frames / to_seconds(watched),
                              !could_lap ||
                                  2 * idle_readings > link->history.arrivals.count - first};
}

/* Most trackers take one sample a frame. NaN if none has a sample lately, and one before it. */
static double sample_rate(const struct node *node, nanos now, nanos span)
{
    double fastest = NAN;

    for (size_t i = 0; i < node->trackers.count; i++) {
        const struct tracker *tracker = map_at(&node->trackers, i);
        const struct sample *newest = series_newest(&tracker->samples);

        if (!tracker->has_statistics || tracker->samples.ring.count < 2 ||
            newest->time < now - span)
            continue;
        const size_t after = ring_first_after(&tracker->samples.ring, newest->time - span);
        const size_t first = after - (after > 0);
        const nanos taken = newest->time - series_at(&tracker->samples, first)->time;

        if (taken > 0)
            fastest = fmax(fastest,
                           (double)(tracker->samples.ring.count - 1 - first) / to_seconds(taken));
    }
    return fastest;
}

static nanos time_for(double frames, double hz, nanos shortest)
{
    return nanos_max(from_seconds(frames / hz), shortest);
}

double throughput_of(const struct pipeline *pipeline, const struct node *node, double expected_hz)
{
    const struct link *link =
        node->standing.output ? node->standing.output : node->standing.fullest_input;

    if (!link || link->unit != UNIT_ITEMS)
        return NAN;
    const nanos span = time_for(10, expected_hz, THROUGHPUT_SHORTEST_SPAN);
    const nanos silence = pipeline->assessed_at - link->history.moved_at;
    const struct slot_rate slots = slot_rate(link, span, expected_hz);
    const double sampled = sample_rate(node, pipeline->assessed_at, span);

    if (silence >= time_for(3, expected_hz, SHORTEST_SILENCE))
        return fmin(fmin(slots.hz, sampled), 1 / to_seconds(silence));
    if (slots.is_exact)
        return fmax(slots.hz, sampled);
    /* A tracker that is slower than the slots are known to be does not count frames. */
    return sampled >= slots.hz / 2 ? fmax(slots.hz, sampled) : NAN;
}
