#include "source/kotekan/endpoint.h"

#include <string.h>

#include "base/alloc.h"

/* Of the server's time. The promise is 5%; the rest is for costs that rise without warning. */
#define BUDGET 0.033
#define LONGEST_INTERVAL (600 * SECOND)
#define PERIOD_PER_NODE (10 * MILLISECOND)
/* No reply is believed to cost less: the server builds each as a tree, and we have to read it. */
#define LEAST_COST (100 * MICROSECOND)
#define LEAST_COST_PER_BYTE 25 /* nanoseconds */
/* Our own time for a reply, and the share of a core that one endpoint of a whole fleet may take. */
#define READING_COST (250 * MICROSECOND)
#define READING_COST_PER_BYTE 12 /* nanoseconds */
#define READING_BUDGET 0.004
#define STEP_PER_NODE (1500 * MICROSECOND)

enum {
    FEW_NODES = 10
};

const struct endpoint_spec endpoints[ENDPOINT_COUNT] = {
    [ENDPOINT_STATUS] = {"/status", SECOND, 5 * SECOND, 1, .essential = true},
    [ENDPOINT_BUFFERS] = {"/buffers", 100 * MILLISECOND, 5 * SECOND, 10, .essential = true},
    [ENDPOINT_CONFIG] = {"/config", LONGEST_INTERVAL, 5 * SECOND, 1},
    [ENDPOINT_CURRENT] = {"/trackers_current", 250 * MILLISECOND, 5 * SECOND, 1.5},
    [ENDPOINT_METRICS] = {"/metrics", SECOND, 5 * SECOND, 1},
    [ENDPOINT_TRACKERS] = {"/trackers", SECOND, 10 * SECOND, 2},
    [ENDPOINT_CPU] = {"/cpu_ult", SECOND, 5 * SECOND, 1},
};

static nanos between(nanos least, nanos time, nanos most)
{
    return time < least ? least : time > most ? most : time;
}

void pacing_init(struct pacing *pacing, nanos frame_period, size_t server_count)
{
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++) {
        nanos period = endpoints[i].period;

        if (period < SECOND)
            period = between(period, (nanos)server_count * PERIOD_PER_NODE, SECOND);
        if (i == ENDPOINT_CURRENT)
            period = between(period, frame_period, SECOND);
        pacing->paces[i].period = period;
    }
    pacing->fleet = server_count > FEW_NODES ? server_count : 0;
    pacing_reset(pacing);
}

void pacing_reset(struct pacing *pacing)
{
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        pacing->paces[i] = (struct pace){.period = pacing->paces[i].period, .asked = LONG_AGO};
    for (size_t i = 0; i < COUNT_OF(pacing->status_times); i++)
        pacing->status_times[i] = NEVER;
    pacing->link_delay = 0;
}

/* The median, so that one stall, the server's or our own, does not silence us for minutes. */
static double usual_cost(const struct pace *pace)
{
    const nanos *costs = pace->costs;

    return (double)(costs[0] < costs[1] ? between(costs[0], costs[2], costs[1])
                                        : between(costs[1], costs[2], costs[0]));
}

/* The share that a weight of one gets, once those who want less have had what they want. */
static double fair_share(const struct pacing *pacing)
{
    double share = 0;

    for (int round = 0; round < ENDPOINT_COUNT; round++) {
        double left = BUDGET, weights = 0;

        for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++) {
            const double wanted = usual_cost(&pacing->paces[i]) / (double)pacing->paces[i].period;

            if (wanted <= share * endpoints[i].weight)
                left -= wanted;
            else
                weights += endpoints[i].weight;
        }
        if (weights == 0)
            return BUDGET;
        share = left / weights;
    }
    return share;
}

/* The quickest of the last few, since /status can wait its turn in the server like any other. */
static void measure_link(struct pacing *pacing, enum endpoint endpoint, nanos taken)
{
    nanos *const times = pacing->status_times;

    if (endpoint == ENDPOINT_STATUS) {
        memmove(times + 1, times, sizeof pacing->status_times - sizeof *times);
        pacing->link_delay = times[0] = taken;
    }
    for (size_t i = 0; i < COUNT_OF(pacing->status_times); i++)
        pacing->link_delay = nanos_min(pacing->link_delay, nanos_min(times[i], taken));
}

/* Readings of /buffers at even times could not tell a whole lap of a buffer from none. */
static nanos unevenness(const struct pacing *pacing, nanos span)
{
    static const int percents[] = {25, 0, 40, 10, 50, 20, 30};

    return span / 100 * percents[pacing->paces[ENDPOINT_BUFFERS].turns % COUNT_OF(percents)];
}

nanos pacing_pause(const struct pacing *pacing)
{
    return unevenness(pacing, pacing->link_delay);
}

/* /buffers has the verdict, and is held only to its period. */
static nanos fleet_interval(const struct pacing *pacing, enum endpoint endpoint)
{
    const nanos cost = READING_COST + (nanos)pacing->paces[endpoint].bytes * READING_COST_PER_BYTE;

    return endpoint == ENDPOINT_BUFFERS
               ? 0
               : nanos_min((nanos)((double)cost * (double)pacing->fleet / READING_BUDGET),
                           LONGEST_INTERVAL);
}

/* Waking costs as much as asking, so the requests to a fleet go out together. */
static nanos in_step(const struct pacing *pacing, nanos time)
{
    const nanos step = (nanos)pacing->fleet * STEP_PER_NODE;

    return step > 0 ? (time + step - 1) / step * step : time;
}

void pacing_record(struct pacing *pacing, enum endpoint endpoint, nanos asked, nanos taken,
                   size_t bytes)
{
    if (taken > 0)
        measure_link(pacing, endpoint, taken);

    const nanos cost =
        nanos_max(taken - pacing->link_delay, LEAST_COST + (nanos)bytes * LEAST_COST_PER_BYTE);
    struct pace *recorded = &pacing->paces[endpoint];
    /* What can be done without is believed to be costly from its first reply, until a second. */
    const bool believed = recorded->costs[0] == 0 && !endpoints[endpoint].essential;

    recorded->costs[2] = believed ? cost : recorded->costs[1];
    recorded->costs[1] = recorded->costs[0];
    recorded->costs[0] = cost;
    recorded->asked = asked;
    recorded->turns++;
    recorded->bytes = bytes;

    const double share = fair_share(pacing);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++) {
        struct pace *pace = &pacing->paces[i];
        const double affordable = usual_cost(pace) / (share * endpoints[i].weight);

        pace->interval = between(nanos_max(pace->period, fleet_interval(pacing, i)),
                                 from_seconds(affordable / 1e9), LONGEST_INTERVAL);
    }
}

nanos pacing_due(const struct pacing *pacing, enum endpoint endpoint)
{
    const struct pace *pace = &pacing->paces[endpoint];

    if (pace->asked == LONG_AGO)
        return LONG_AGO;
    if (endpoint != ENDPOINT_BUFFERS)
        return in_step(pacing, pace->asked + pace->interval);
    const nanos interval = nanos_max(pace->interval, pacing->link_delay * 3 / 2);

    return in_step(pacing, pace->asked + interval * 3 / 4 + unevenness(pacing, interval));
}
