#include "analysis/live/flow/growth.h"

#include "analysis/live/habit.h"

#define ABOVE_USUAL 1.25
#define RISE_IN_ITEMS 3.0
#define RISE_IN_BYTES 16384.0
#define TELLING_RISES 5 /* a rise of this many of the least gives its rate closely enough */

enum {
    LONGEST_THIRD = 32 /* in steps */
};

struct trend {
    double rise, per_second;
    nanos since;
};

static double least_rise(const struct link *link)
{
    return link->unit == UNIT_ITEMS ? RISE_IN_ITEMS : RISE_IN_BYTES;
}

static double trough(const struct link *link, size_t back, size_t steps)
{
    double least = NAN;

    for (size_t i = back; i < back + steps; i++)
        least = fmin(least, flow_step_back(link, i)->least_queue);
    return least;
}

/* The last reading among those steps at which the queue was at its shortest. */
static nanos trough_time(const struct link *link, size_t back, size_t steps)
{
    const double least = trough(link, back, steps);

    while (flow_step_back(link, back)->least_queue != least)
        back++;
    return flow_step_back(link, back)->time - from_seconds(flow_step_back(link, back)->least_for);
}

/* Of the last three runs of that many steps; all zero unless each has a higher trough. */
static struct trend trend_over(const struct link *link, size_t third)
{
    const double early = trough(link, 2 * third, third), middle = trough(link, third, third);
    const double late = trough(link, 0, third);
    const double usual = fmin(ABOVE_USUAL * link->history.swell.usual, link->capacity / 2);
    size_t back = 2 * third;

    if (!(early < middle && middle < late && late - early >= least_rise(link) &&
          late > fmax(usual, least_rise(link))) ||
        (third > 1 && trough(link, 0, third / 2) <= late))
        return (struct trend){0};
    const nanos span = trough_time(link, 0, third) - trough_time(link, third, third);

    while (trough(link, back, 1) != early)
        back++;
    while (back + 1 < link->history.steps.count &&
           trough(link, back + 1, 1) < trough(link, back, 1))
        back++;
    return (struct trend){late - middle, (late - middle) / to_seconds(span + 1),
                          trough_time(link, back, 1)};
}

static struct trend find_trend(const struct link *link)
{
    struct trend best = {0};

    for (size_t third = 1; third <= LONGEST_THIRD && 3 * third <= link->history.steps.count &&
                           best.rise < TELLING_RISES * least_rise(link);
         third *= 2) {
        const struct trend trend = trend_over(link, third);

        if (trend.rise > best.rise)
            best = trend;
    }
    return best;
}

/* Whether the queue has shrunk for longer than it does between two bursts. */
static bool drains(const struct link *link)
{
    const size_t back = 1 + (size_t)fmin(link->history.pause.usual + 0.5, LONGEST_THIRD);

    return back < link->history.steps.count &&
           trough(link, 0, 1) + least_rise(link) < trough(link, back, 1);
}

static void learn_swell(struct link_history *history, double queue, double shortest)
{
    history->peak = fmax(history->peak, queue);
    if (queue > shortest)
        return;
    habit_learn(&history->swell, history->peak, history->growing_since != 0);
    history->peak = history->growth = 0;
    history->growing_since = 0;
}

void growth_follow(struct link *link, struct arrival arrival)
{
    struct link_history *history = &link->history;

    learn_swell(history, flow_queue(link), least_rise(link) / 3);
    if (!arrival.ends_step)
        return;
    const struct trend trend = drains(link) ? (struct trend){0} : find_trend(link);

    habit_fade(&history->swell, flow_step_back(link, 0)->seconds);
    if (trend.rise > 0 && history->growth == 0)
        history->growing_since = trend.since;
    /* A queue from which nothing is taken grows again with the next arrival. */
    if (trend.rise > 0 || flow_step_back(link, 0)->taken > 0)
        history->growth = trend.per_second;
}
