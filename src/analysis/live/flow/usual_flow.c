#include "analysis/live/flow/usual_flow.h"

#include "analysis/live/habit.h"
#include "model/distribution.h"

/* Shares of the usual rate. */
#define LOW_BELOW 0.65
#define LOW_UNTIL 0.8
#define USUAL_ABOVE 0.9

#define RECENT_SECONDS 2.8
#define BEFORE_SECONDS 30.0
#define SPREADS_TO_FALL 3
#define QUIET_SECONDS 1.0
#define NEW_RATE_AFTER (600 * SECOND) /* a fall that lasts this long becomes the usual rate */

enum {
    RECENT_STEPS = 3,
    STEPS_COMPARED = 128,
};

/* Bytes come in bursts, as buffers are flushed, so more is asked of them. */
static const struct terms {
    double shortest_stop; /* in seconds */
    double pauses_to_stop, pauses_to_learn;
    double shortest_learning; /* in seconds */
    size_t steps_to_learn;
} terms[] = {
    [UNIT_ITEMS] = {2, 4, 5, 2.5, 4},
    [UNIT_BYTES] = {3, 6, 5, 4, 8},
};

static bool is_a_stop(const struct link *link, double seconds)
{
    const struct terms *own = &terms[link->unit];
    const double pause = link->history.pause.usual;

    return link->history.flowed_seconds >=
               fmax(own->shortest_learning, own->pauses_to_learn * pause) &&
           seconds >= fmax(own->shortest_stop, own->pauses_to_stop * pause);
}

bool flow_has_stopped(const struct link *link)
{
    const struct link_history *history = &link->history;

    return is_a_stop(link,
                     to_seconds(history->read_at - nanos_max(history->moved_at, history->full_at)));
}

bool flow_is_quiet(const struct link *link)
{
    return to_seconds(link_silence(link)) > fmax(QUIET_SECONDS, 2 * link->history.pause.usual);
}

bool flow_is_as_before(const struct link *link, nanos time)
{
    double put = 0, span = 0;

    for (size_t back = 0; back < link->history.steps.count && span < BEFORE_SECONDS; back++) {
        const struct flow_step *step = flow_step_back(link, back);

        if (step->time <= time) {
            put += step->put;
            span += step->span;
        }
    }
    return span > 0 && !flow_is_quiet(link) &&
           link->history.recent_rate >= USUAL_ABOVE * fmax(link->history.usual_rate, put / span);
}

double flow_usual_rate(const struct link *link)
{
    const struct link_history *history = &link->history;

    if (history->usual_rate > 0)
        return history->usual_rate;
    return history->flowed_seconds > 0 ? history->flowed / history->flowed_seconds : NAN;
}

static void learn_pause(struct link *link, struct arrival arrival)
{
    struct link_history *history = &link->history;
    const bool was_stop = is_a_stop(link, arrival.pause);

    /* A pause for lack of room is the reader's, and one as long as a stop is no habit. */
    if (arrival.pause > terms[link->unit].shortest_stop &&
        to_seconds(history->moved_at - history->full_at) < arrival.seconds)
        return;
    habit_learn(&history->pause, arrival.pause, was_stop);
    flow_step_back(link, 0)->is_unusual |= was_stop;
    if (!was_stop) {
        history->flowed_unseen = link_may_lap(link);
        history->flowed += arrival.amount;
        history->flowed_seconds += arrival.seconds;
    }
}

/* Learns the median rate before the recent steps. Returns its lead over the slowest tenth. */
static double learn_rate(struct link *link, size_t recent_steps)
{
    double rates[STEPS_COMPARED];
    size_t count = 0;

    for (size_t back = recent_steps; back < link->history.steps.count && count < STEPS_COMPARED;
         back++) {
        const struct flow_step *step = flow_step_back(link, back);

        if (step->span > 0 && !step->is_unusual)
            rates[count++] = step->put / step->span;
    }
    link->history.usual_rate =
        count >= terms[link->unit].steps_to_learn ? percentile_of(rates, count, 0.5) : 0;
    return link->history.usual_rate - percentile_of(rates, count, 0.1);
}

/* When the run of slow steps began, if it has that many; else 0. One pause is no fall. */
static nanos find_fall(const struct link *link, size_t steps)
{
    const struct link_history *history = &link->history;
    nanos since = 0;

    for (size_t back = 0; back < history->steps.count; back++) {
        const struct flow_step *step = flow_step_back(link, back);

        if (step->span > 0 && step->put / step->span >= LOW_UNTIL * history->usual_rate)
            return back < steps ? 0 : since;
        since = step->time - from_seconds(step->seconds);
    }
    return since;
}

/* An alarm needs more evidence than the screen does that no lap went unseen. */
static bool is_surely_lapless(const struct link *link)
{
    return !link->wraps || link->history.lapless_bits >= 2 * LAPLESS_BITS;
}

static void judge_rate(struct link *link)
{
    struct link_history *history = &link->history;
    const struct flow recent = flow_lately(link, RECENT_SECONDS, RECENT_STEPS);
    const double rate = recent.span > 0 && is_surely_lapless(link) ? recent.put / recent.span : NAN;

    if (history->low_since && !(rate < LOW_UNTIL * history->usual_rate &&
                                history->read_at - history->low_since < NEW_RATE_AFTER))
        history->low_since = 0;
    if (!history->low_since) {
        const double spread = learn_rate(link, recent.steps);

        if (rate < LOW_BELOW * history->usual_rate &&
            history->usual_rate - rate > SPREADS_TO_FALL * spread)
            history->low_since = find_fall(link, recent.steps);
    }
    history->recent_rate = history->usual_rate > 0 ? rate : NAN;
    for (size_t back = 0; history->low_since && back < recent.steps; back++)
        flow_step_back(link, back)->is_unusual = true;
}

void usual_flow_follow(struct link *link, struct arrival arrival)
{
    struct flow_step *step = flow_step_back(link, 0);

    step->is_unusual |= link->level == LEVEL_FULL;
    if (arrival.seconds > 0)
        learn_pause(link, arrival);
    if (arrival.ends_step) {
        habit_fade(&link->history.pause, step->span);
        judge_rate(link);
    }
}
