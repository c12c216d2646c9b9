#include "analysis/live/flow/throughput.h"

#include "analysis/live/flow/flow.h"

#define SHORTEST_SILENCE (1500 * MILLISECOND)

enum {
    FEWEST_PAST_SAMPLES = 10,
    MOST_PAST_SAMPLES = 100,
    PAUSES_TO_STOP = 4,
};

/* The rate at which a link's slots are seen to advance. */
struct slot_rate {
    double hz;     /* a lower bound; NaN if the link has not been watched for long enough */
    bool is_exact; /* no lap of the link can have gone unseen */
};

static struct slot_rate slot_rate(const struct link *link, nanos span, double expected_hz)
{
    const struct flow flow = flow_lately(link, to_seconds(span), 0);
    bool could_lap = false;

    /* A link's first step lacks the first rise of a service's counter. */
    if (flow.seconds < 0.9 * to_seconds(span) ||
        (link->is_reported && flow.steps == link->history.steps.count))
        return (struct slot_rate){NAN, false};
    for (size_t back = 0; back < flow.steps; back++) {
        const struct flow_step *step = flow_step_back(link, back);

        could_lap |= step->seconds * expected_hz > link->capacity * step->readings;
    }
    return (struct slot_rate){flow.put / flow.seconds, !could_lap || !link_may_lap(link)};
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
    const struct link *link = node->load.items        ? node_meter(node)
                              : node->standing.output ? node->standing.output
                                                      : node->standing.fullest_input;

    if (!link || link->unit != UNIT_ITEMS)
        return NAN;
    const nanos span = time_for(10, expected_hz, THROUGHPUT_SHORTEST_SPAN);
    const nanos silence = link_silence(link);
    const struct slot_rate slots = slot_rate(link, span, expected_hz);
    const double sampled = sample_rate(node, pipeline->assessed_at, span);

    if (silence >= time_for(3, expected_hz, SHORTEST_SILENCE))
        return fmin(fmin(slots.hz, sampled), 1 / to_seconds(silence));
    if (slots.is_exact)
        return fmax(slots.hz, sampled);
    /* A tracker that is slower than the slots are known to be does not count frames. */
    return sampled >= slots.hz / 2 ? fmax(slots.hz, sampled) : NAN;
}

static struct past_pace pace_of(const struct series *samples, nanos last_arrival)
{
    const size_t count = samples->ring.count;
    const size_t first = count > MOST_PAST_SAMPLES ? count - MOST_PAST_SAMPLES : 0;
    nanos pause = 0;

    if (count < FEWEST_PAST_SAMPLES)
        return (struct past_pace){NAN, NEVER};
    for (size_t i = first + 1; i < count; i++)
        pause = nanos_max(pause, series_at(samples, i)->time - series_at(samples, i - 1)->time);

    const nanos newest = series_newest(samples)->time;
    const nanos span = newest - series_at(samples, first)->time;
    /* Samples that end at another time are not of these items, and one burst shows no pace. */
    if (llabs(newest - last_arrival) > pause + SECOND || span < SECOND)
        return (struct past_pace){NAN, NEVER};
    return (struct past_pace){(double)(count - 1 - first) / to_seconds(span),
                              nanos_max(PAUSES_TO_STOP * pause, SHORTEST_SILENCE)};
}

struct past_pace throughput_before(const struct node *node, const struct link *output)
{
    struct past_pace pace = {NAN, NEVER};

    for (size_t i = 0; output->arrived != LONG_AGO && isnan(pace.hz) && i < node->trackers.count;
         i++) {
        const struct tracker *tracker = map_at(&node->trackers, i);

        if (tracker->has_statistics)
            pace = pace_of(&tracker->samples, output->arrived);
    }
    return pace;
}
