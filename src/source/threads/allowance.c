#include "source/threads/allowance.h"

#include <math.h>

#define SHORTEST_BURST (500 * MILLISECOND)

/* Seconds for each switch, by scripts/bench threads. A tracepoint's filter runs for everyone. */
static const struct switch_rates costs[] = {
    [VANTAGE_SWITCHES] = {.traced = 2.5e-6},
    [VANTAGE_WAKES] = {.traced = 2.0e-6, .machine = 0.3e-6},
};

double tracing_cost(enum vantage vantage, struct switch_rates rates)
{
    return costs[vantage].traced * rates.traced + costs[vantage].machine * rates.machine;
}

double tracing_duty(double cost)
{
    const double duty = cost > ALLOWED_SHARE ? ALLOWED_SHARE / cost : 1;

    return duty * to_seconds(ALLOWANCE_SLOT) >= to_seconds(SHORTEST_BURST) ? duty : 0;
}

void tracing_spend(struct tracing_allowance *allowance, double cost, nanos time)
{
    allowance->spent += cost * to_seconds(time);
}

bool tracing_is_allowed(struct tracing_allowance *allowance, double cost, nanos now, nanos ahead)
{
    const double allowed = ALLOWED_SHARE * to_seconds(ALLOWANCE_SLOT);

    /* What a sudden rush of switches overspent is owed by the next slot. */
    if (now - allowance->slot_start >= ALLOWANCE_SLOT)
        *allowance = (struct tracing_allowance){now, fmax(0, allowance->spent - allowed)};
    return tracing_duty(cost) > 0 && allowance->spent + cost * to_seconds(ahead) <= allowed;
}
