#include "source/kotekan/endpoint.h"

/* Of the server's time. The promise is 5%; the rest is for costs that rise without warning. */
#define BUDGET 0.035
#define LONGEST_INTERVAL (600 * SECOND)
#define PERIOD_PER_NODE (10 * MILLISECOND)

const struct endpoint_spec endpoints[ENDPOINT_COUNT] = {
    [ENDPOINT_STATUS] = {"/status", SECOND, 5 * SECOND, 1, .essential = true},
    [ENDPOINT_BUFFERS] = {"/buffers", 100 * MILLISECOND, 5 * SECOND, 3, .essential = true},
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
    pacing_reset(pacing);
}

void pacing_reset(struct pacing *pacing)
{
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++)
        pacing->paces[i] = (struct pace){.period = pacing->paces[i].period, .asked = LONG_AGO};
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

void pacing_record(struct pacing *pacing, enum endpoint endpoint, nanos asked, nanos cost)
{
    struct pace *recorded = &pacing->paces[endpoint];
    /* What can be done without is believed to be costly from its first reply, until a second. */
    const bool believed = recorded->costs[0] == 0 && !endpoints[endpoint].essential;

    recorded->costs[2] = believed ? cost : recorded->costs[1];
    recorded->costs[1] = recorded->costs[0];
    recorded->costs[0] = cost;
    recorded->asked = asked;

    const double share = fair_share(pacing);
    for (enum endpoint i = 0; i < ENDPOINT_COUNT; i++) {
        struct pace *pace = &pacing->paces[i];
        const double affordable = usual_cost(pace) / (share * endpoints[i].weight);

        pace->interval = between(pace->period, from_seconds(affordable / 1e9), LONGEST_INTERVAL);
    }
}

nanos pacing_due(const struct pacing *pacing, enum endpoint endpoint)
{
    const struct pace *pace = &pacing->paces[endpoint];

    return pace->asked == LONG_AGO ? LONG_AGO : pace->asked + pace->interval;
}
