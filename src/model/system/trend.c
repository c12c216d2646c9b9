#include "model/system/trend.h"

enum {
    STEPS_KEPT = 17,
    RECENT_STEPS = 8,
    PARTS = 4,       /* growth must show in each of this many parts of the span */
    QUICK_LEVELS = 2 /* these cannot tell a leak from the rise before a garbage collection */
};

static const struct level {
    nanos step, least_span;
    double least_mib;
} levels[TREND_LEVELS] = {
    {400 * MILLISECOND, 2500 * MILLISECOND, 4},
    {5 * SECOND, 30 * SECOND, 4},
    {40 * SECOND, 270 * SECOND, 3},
    {300 * SECOND, 1800 * SECOND, 8},
    {1800 * SECOND, 10800 * SECOND, 16},
};

void trend_init(struct trend *trend)
{
    *trend = (struct trend){.growth.mib_per_minute = NAN};
    for (size_t i = 0; i < TREND_LEVELS; i++)
        trend->levels[i] = RING_OF(struct sample, STEPS_KEPT);
}

static const struct sample *step_at(const struct ring *steps, size_t index)
{
    return ring_at(steps, index);
}

static double slope(const struct sample *from, const struct sample *to)
{
    return (to->value - from->value) / to_seconds(to->time - from->time);
}

/* A single jump fails this, and so does a warm-up that levels off. */
static bool rises_throughout(const struct ring *steps, struct index_range span, size_t parts)
{
    const size_t length = span.end - 1 - span.first;
    const double overall = slope(step_at(steps, span.first), step_at(steps, span.end - 1));

    if (parts > length)
        parts = length;
    for (size_t part = 0; part < parts; part++) {
        const size_t from = span.first + length * part / parts;
        const size_t to = span.first + length * (part + 1) / parts;

        if (slope(step_at(steps, from), step_at(steps, to)) < overall / 3)
            return false;
    }
    return true;
}

/* Growth that is already known needs less evidence, so that the verdict does not flap. */
static bool find_growth(const struct ring *steps, struct index_range span,
                        const struct level *level, bool known, struct growth *growth)
{
    if (span.end < span.first + PARTS)
        return false;
    const struct sample *from = step_at(steps, span.first), *to = step_at(steps, span.end - 1);
    const double gained = to->value - from->value;

    if (to->time - from->time < level->least_span ||
        gained < level->least_mib * (known ? 0.75 : 1) ||
        !rises_throughout(steps, span, known ? PARTS / 2 : PARTS))
        return false;
    *growth = (struct growth){60 * slope(from, to), gained, from->time};
    return true;
}

static struct growth judge(const struct trend *trend, double mib)
{
    const bool known = trend->growth.mib_per_minute > 0;
    struct growth growth = {.mib_per_minute = trend->levels[0].count < PARTS ? NAN : 0};

    for (size_t i = mib > trend->released_peak_mib ? 0 : QUICK_LEVELS; i < TREND_LEVELS; i++) {
        const struct ring *steps = &trend->levels[i];
        /* A long step that is still open may not have seen its lowest value yet. */
        const size_t end = steps->count - (i > 0);
        const struct index_range all = {0, end};
        const struct index_range recent = {end > RECENT_STEPS ? end - RECENT_STEPS : 0, end};

        if (find_growth(steps, all, &levels[i], known, &growth) ||
            find_growth(steps, recent, &levels[i], known, &growth))
            break;
    }
    return growth;
}

void trend_add(struct trend *trend, nanos time, double mib)
{
    if (!isfinite(mib))
        return;
    for (size_t i = 0; i < TREND_LEVELS; i++) {
        struct sample *open = ring_newest(&trend->levels[i]);

        if (open && time - open->time < levels[i].step)
            open->value = fmin(open->value, mib);
        else
            *(struct sample *)ring_push(&trend->levels[i]) = (struct sample){time, mib};
    }
    trend->peak_mib = fmax(trend->peak_mib, mib);
    if (mib < trend->peak_mib - levels[0].least_mib)
        trend->released_peak_mib = trend->peak_mib;
    trend->growth = judge(trend, mib);
}

void trend_free(struct trend *trend)
{
    for (size_t i = 0; i < TREND_LEVELS; i++)
        ring_free(&trend->levels[i]);
}
