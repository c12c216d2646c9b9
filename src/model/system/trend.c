#include "model/system/trend.h"

enum {
    STEPS_KEPT = 17,
    RECENT_STEPS = 8,
    PARTS = 4, /* growth must show in each of this many parts of the span */
};

/* Every program grows as it starts, and for a while after it may still be warming up. */
#define START_UP (30 * SECOND)
#define YOUTH (300 * SECOND)

struct step {
    nanos time;
    float mib, reserved_mib;
};

static const struct level {
    nanos step, least_span;
    double least_mib;
    bool is_quick; /* too short to tell a leak from a warm-up, or the rise before a collection */
    bool needs_reserving; /* too short to tell it from a heap or table that is being filled */
} levels[TREND_LEVELS] = {
    {400 * MILLISECOND, 2500 * MILLISECOND, 4, .is_quick = true, .needs_reserving = true},
    {5 * SECOND, 30 * SECOND, 4, .is_quick = true, .needs_reserving = true},
    {40 * SECOND, 270 * SECOND, 3, .needs_reserving = true},
    {300 * SECOND, 1800 * SECOND, 8},
    {1800 * SECOND, 10800 * SECOND, 16},
};

void trend_init(struct trend *trend)
{
    *trend = (struct trend){.growth.mib_per_minute = NAN};
    for (size_t i = 0; i < TREND_LEVELS; i++)
        trend->levels[i] = RING_OF(struct step, STEPS_KEPT);
}

/* A run of steps, both ends included. */
struct span {
    const struct ring *steps;
    size_t first, last;
};

static struct span part_of(struct span span, size_t part, size_t parts)
{
    const size_t length = span.last - span.first;

    return (struct span){span.steps, span.first + length * part / parts,
                         span.first + length * (part + 1) / parts};
}

/* The last step less the first. */
static struct step change_over(struct span span)
{
    const struct step *from = ring_at(span.steps, span.first), *to = ring_at(span.steps, span.last);

    return (struct step){to->time - from->time, to->mib - from->mib,
                         to->reserved_mib - from->reserved_mib};
}

static double slope_of(struct span span)
{
    const struct step change = change_over(span);

    return change.mib / to_seconds(change.time);
}

/* A single jump fails this. */
static bool rises_throughout(struct span span, size_t parts)
{
    parts = size_min(parts, span.last - span.first);
    for (size_t part = 0; part < parts; part++)
        if (slope_of(part_of(span, part, parts)) < slope_of(span) / 3)
            return false;
    return true;
}

/* Filling what was set aside beforehand has an end. */
static bool keeps_reserving(struct span span)
{
    for (size_t half = 0; half < 2; half++) {
        const struct step change = change_over(part_of(span, half, 2));

        if (change.reserved_mib < change.mib / 3)
            return false;
    }
    return true;
}

/* Growth that is already known needs less evidence, so that the verdict does not flap. */
static bool is_steady(struct span span, const struct level *level, bool known)
{
    const struct step change = change_over(span);
    const double early = slope_of(part_of(span, 0, 2)), late = slope_of(part_of(span, 1, 2));

    return change.time >= level->least_span &&
           change.mib >= level->least_mib * (known ? 0.75 : 1) &&
           rises_throughout(span, known ? PARTS / 2 : PARTS) &&
           late >= early * (known ? 0.4 : 0.75) &&
           (!level->needs_reserving || keeps_reserving(span));
}

/* A long span is slow to show its end, which the next finer steps show at once. */
static bool goes_on(const struct ring *finer, double mib_per_second)
{
    const struct step *oldest = ring_at(finer, 0), *newest = ring_newest(finer);
    float lowest = oldest->mib, highest = oldest->mib;

    for (size_t i = 1; i < finer->count; i++) {
        const struct step *step = ring_at(finer, i);

        lowest = fminf(lowest, step->mib);
        highest = fmaxf(highest, step->mib);
    }
    return highest - lowest >= mib_per_second * to_seconds(newest->time - oldest->time) / 4;
}

/*
 * A batch job grows with its work. A warm-up slows, so that its present rate, kept up from birth,
 * would not have come near what the process holds.
 */
static bool may_be_warming_up(const struct memory_reading *reading, double mib_per_second,
                              bool known)
{
    return reading->age < YOUTH &&
           (reading->is_flat_out ||
            mib_per_second * to_seconds(reading->age) < reading->mib * (known ? 0.3 : 0.7));
}

static bool leaks_over(const struct trend *trend, size_t level, struct span span,
                       const struct memory_reading *reading)
{
    const bool known = trend->growth.mib_per_minute > 0;

    if (!is_steady(span, &levels[level], known) ||
        (level > 0 && !goes_on(&trend->levels[level - 1], slope_of(span))))
        return false;
    /* No two collections begin at quite the same height. */
    return !levels[level].is_quick ||
           (reading->mib > trend->released_peak_mib * (known ? 1 : 1.15) &&
            !may_be_warming_up(reading, slope_of(span), known));
}

static struct growth judge(const struct trend *trend, const struct memory_reading *reading)
{
    if (reading->age < START_UP || trend->levels[0].count < PARTS)
        return (struct growth){.mib_per_minute = NAN};
    for (size_t level = 0; level < TREND_LEVELS; level++) {
        const struct ring *steps = &trend->levels[level];
        /* A long step that is still open may not have seen its lowest value yet. */
        const size_t count = steps->count - (level > 0);
        const struct span spans[] = {{steps, 0, count - 1},
                                     {steps, count - size_min(count, RECENT_STEPS), count - 1}};

        for (size_t i = 0; count >= PARTS && i < COUNT_OF(spans); i++)
            if (leaks_over(trend, level, spans[i], reading))
                return (struct growth){60 * slope_of(spans[i]), change_over(spans[i]).mib,
                                       ((const struct step *)ring_at(steps, spans[i].first))->time};
    }
    return (struct growth){0};
}

void trend_add(struct trend *trend, const struct memory_reading *reading)
{
    const struct step step = {reading->time, (float)reading->mib, (float)reading->reserved_mib};

    if (!isfinite(reading->mib))
        return;
    for (size_t i = 0; i < TREND_LEVELS; i++) {
        struct step *open = ring_newest(&trend->levels[i]);

        if (open && step.time - open->time < levels[i].step) {
            open->mib = fminf(open->mib, step.mib);
            open->reserved_mib = fminf(open->reserved_mib, step.reserved_mib);
        } else {
            *(struct step *)ring_push(&trend->levels[i]) = step;
        }
    }
    trend->peak_mib = fmax(trend->peak_mib, fmax(reading->mib, reading->peak_mib));
    if (reading->mib < trend->peak_mib - levels[0].least_mib)
        trend->released_peak_mib = trend->peak_mib;
    trend->growth = judge(trend, reading);
}

void trend_free(struct trend *trend)
{
    for (size_t i = 0; i < TREND_LEVELS; i++)
        ring_free(&trend->levels[i]);
}
