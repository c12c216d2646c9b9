#include "analysis/live/flow/flow.h"

#include <math.h>

#include "model/series.h"

#define STEP_SECONDS 0.95 /* so that readings a second apart are a step each */
#define RATE_SECONDS 1.9
/* A stamp can be older than the reading before by this much: replies travel, and clocks differ. */
#define STAMP_SLACK (2 * SECOND)
#define IDLE_BITS 4.0

double flow_queue_at(const struct link *link, const struct port *reader)
{
    return link->unit == UNIT_ITEMS ? reader->backlog - reader->held : link->fill;
}

double flow_queue(const struct link *link)
{
    double longest = NAN;

    for (size_t i = 0; i < link->readers.count; i++)
        longest = fmax(longest, flow_queue_at(link, &link->readers.items[i]));
    return longest;
}

struct flow flow_lately(const struct link *link, double seconds, size_t moving_steps)
{
    struct flow flow = {0};

    while (flow.steps < link->history.steps.count &&
           (flow.seconds < seconds || flow.moving_steps < moving_steps)) {
        const struct flow_step *step = flow_step_back(link, flow.steps++);

        flow.put += step->put;
        flow.taken += step->taken;
        flow.seconds += step->seconds;
        flow.span += step->span;
        flow.moving_steps += step->span > 0;
    }
    return flow;
}

/*
 * Readings come at uneven times, so a writer that laps the link seems to stride at random. Each
 * stride of at most half a lap makes that less likely, and the more so the shorter it is.
 */
static void weigh_laps(struct link *link, double stride)
{
    const double bits = stride > 0 ? fmin(log2(link->capacity / stride), IDLE_BITS) : IDLE_BITS;

    link->history.lapless_bits = bits >= 1 ? link->history.lapless_bits + bits : 0;
}

/* An arrival time is trusted only as far as our own readings bear it out. */
static struct arrival note_arrival(struct link *link, nanos now)
{
    struct link_history *history = &link->history;
    const nanos before = history->moved_at;
    const bool was_timed =
        history->moves > 0 || (link->arrived != LONG_AGO && link_silence(link) < STAMP_SLACK &&
                               before < history->read_at);

    history->has_moved = link->progress > history->progress;
    if (!history->has_moved)
        return (struct arrival){0};
    const double silence = to_seconds(link_silence(link));
    struct arrival arrival = {link->progress - history->progress};

    history->moves++;
    history->moved_at = link->arrived > nanos_max(before, history->read_at - STAMP_SLACK)
                            ? nanos_min(link->arrived, now)
                            : now;
    arrival.seconds = was_timed ? to_seconds(history->moved_at - before) : 0;
    /* Stamps show the pauses between items, however seldom the link is read. */
    arrival.pause = link->unit != UNIT_ITEMS || link->arrived == LONG_AGO
                        ? arrival.seconds
                        : fmax(silence, link_may_lap(link) ? 0 : arrival.seconds / arrival.amount);
    return arrival;
}

static bool add_to_step(struct link *link, struct arrival arrival, nanos now)
{
    struct link_history *history = &link->history;
    struct flow_step *step = ring_newest(&history->steps);

    if (!step || step->seconds >= STEP_SECONDS) {
        step = timed_ring_push(&history->steps, now);
        *step = (struct flow_step){.least_queue = NAN, .least_fill = NAN, .most_fill = NAN};
    }
    /* An arrival with no start to its span would swell the rate. */
    const double put = arrival.seconds > 0 ? arrival.amount : 0;

    step->time = now;
    step->seconds += (float)to_seconds(now - history->read_at);
    step->span += (float)arrival.seconds;
    step->put += (float)put;
    step->taken += (float)(put == arrival.amount ? put + history->fill - link->fill : 0);
    step->least_for = flow_queue(link) > step->least_queue
                          ? step->least_for + (float)to_seconds(now - history->read_at)
                          : 0;
    step->least_queue = fminf(step->least_queue, (float)flow_queue(link));
    step->least_fill = fminf(step->least_fill, (float)link->fill);
    step->most_fill = fmaxf(step->most_fill, (float)link->fill);
    step->fill_sum += (float)link->fill;
    step->readings++;
    return step->seconds >= STEP_SECONDS;
}

/* From arrival to arrival, which is exact for a steady flow however seldom it moves. */
static void measure_rates(struct link *link)
{
    struct link_history *history = &link->history;
    const double pause = history->pause.usual, silence = to_seconds(link_silence(link));
    const struct flow flow = flow_lately(link, fmax(RATE_SECONDS, 2 * pause), 0);
    const bool flows = flow.span > 0 && silence < fmax(RATE_SECONDS, 2 * pause);
    const double seconds = flows ? flow.span + fmax(0, silence - 2 * pause) : flow.seconds;

    if (!flows && (flow.seconds < STEP_SECONDS || (history->moves > 0 && silence < RATE_SECONDS)))
        return;
    link->rate_hz = flows ? flow.put / seconds : 0;
    link->bytes_per_second = link->rate_hz * link->item_bytes;
    history->out_hz = flow.taken < 0 ? 0 : flow.taken / seconds;
}

struct arrival flow_follow(struct link *link, nanos now)
{
    struct link_history *history = &link->history;

    if (history->read_at == LONG_AGO) {
        history->read_at = now;
        history->moved_at = link->arrived == LONG_AGO ? now : nanos_min(link->arrived, now);
        history->progress = link->progress;
        history->fill = link->fill;
    }
    struct arrival arrival = note_arrival(link, now);

    if (link->wraps && now > history->read_at)
        weigh_laps(link, arrival.amount);
    arrival.ends_step = add_to_step(link, arrival, now);
    history->read_at = now;
    history->progress = link->progress;
    history->fill = link->fill;
    if (link->unit == UNIT_ITEMS && !isnan(link->progress))
        measure_rates(link);
    return arrival;
}
