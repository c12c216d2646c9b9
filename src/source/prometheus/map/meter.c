#include "source/prometheus/map/meter.h"

#include <math.h>

#define RATE_SPAN (2900 * MILLISECOND)
#define SHORTEST_SPAN (300 * MILLISECOND)
#define RATIO_MEMORY (10 * SECOND)

enum {
    READING_LIMIT = 16 /* those of RATE_SPAN at the quickest polling, and some to spare */
};

struct meter_reading {
    nanos time;
    double risen[];
};

/* The readings that a rate is taken between. */
struct stretch {
    const struct tallied *stage;
    const struct meter_reading *first, *last;
    double seconds; /* NaN if that is too short */
};

void stage_meter_init(struct stage_meter *meter, const struct stage_kind *kind)
{
    const size_t count = kind->selectors.count;

    *meter = (struct stage_meter){
        kind,
        xcalloc(count, sizeof *meter->values),
        {.item_size = (uint32_t)(sizeof(struct meter_reading) + count * sizeof(double)),
         .limit = READING_LIMIT},
    };
    for (size_t i = 0; i < count; i++)
        meter->values[i] = NAN;
    for (size_t i = 0; i < MAP_FIGURE_COUNT; i++)
        meter->ratios[i].time = LONG_AGO;
}

void stage_meter_free(struct stage_meter *meter)
{
    free(meter->values);
    ring_free(&meter->readings);
}

/* A labelled counter appears with its first item, so one that is new has risen from zero. */
static double rise_of(const struct formula *formula, double before, double value, double seconds)
{
    if (isnan(value) || isnan(seconds))
        return 0;
    if (formula->is_rate)
        return value * seconds;
    return formula->is_counted ? value - fmax(before, 0) : 0;
}

static void add_reading(struct stage_meter *meter, const struct tallied *stage, nanos now)
{
    const struct stage_kind *kind = meter->kind;
    struct meter_reading *reading = ring_push(&meter->readings);
    const size_t earlier = meter->readings.count - 1;
    const struct meter_reading *last = earlier ? ring_at(&meter->readings, earlier - 1) : NULL;
    bool was_reset = false;

    reading->time = now;
    for (size_t i = 0; i < kind->selectors.count; i++) {
        const double rise = rise_of(formula_of(kind, i), meter->values[i], stage->values[i],
                                    last ? to_seconds(now - last->time) : NAN);

        reading->risen[i] = (last ? last->risen[i] : 0) + fmax(rise, 0);
        was_reset |= rise < 0;
        if (!isnan(stage->values[i]))
            meter->values[i] = stage->values[i];
    }
    const size_t too_old = ring_first_after(&meter->readings, now - RATE_SPAN);
    ring_drop_oldest(&meter->readings, was_reset ? earlier : too_old - (too_old > 0));
}

/* Of the values that one side of a line has just now; NaN if it has none. */
static double sum_now(const struct stretch *stretch, const struct formula *formula, bool divisor)
{
    double sum = NAN;

    for (size_t i = formula->first; i < formula->end; i++)
        if (stretch->stage->kind->selectors.items[i].divides == divisor &&
            !isnan(stretch->stage->values[i]))
            sum = fmax(sum, 0) + stretch->stage->values[i];
    return sum;
}

static double sum_risen(const struct stretch *stretch, const struct meter_reading *reading,
                        const struct formula *formula, bool divisor)
{
    double sum = 0;

    for (size_t i = formula->first; i < formula->end; i++)
        if (stretch->stage->kind->selectors.items[i].divides == divisor)
            sum += reading->risen[i];
    return sum;
}

static double rate_of(const struct stretch *stretch, const struct formula *formula, bool divisor)
{
    if (!formula)
        return NAN;
    if (formula->is_rate)
        return sum_now(stretch, formula, false);
    return (sum_risen(stretch, stretch->last, formula, divisor) -
            sum_risen(stretch, stretch->first, formula, divisor)) /
           stretch->seconds;
}

static double total_of(const struct stretch *stretch, const struct formula *formula)
{
    return formula ? sum_risen(stretch, stretch->last, formula, false) : NAN;
}

static bool has_value(const struct stretch *stretch, const struct formula *formula)
{
    return !isnan(sum_now(stretch, formula, false)) &&
           (!formula->is_ratio || !isnan(sum_now(stretch, formula, true)));
}

static const struct formula *first_with_value(const struct stretch *stretch, enum map_figure figure)
{
    const struct stage_kind *kind = stretch->stage->kind;

    for (size_t i = 0; i < kind->formulas.count; i++)
        if (kind->formulas.items[i].figure == figure &&
            has_value(stretch, &kind->formulas.items[i]))
            return &kind->formulas.items[i];
    return NULL;
}

/* A share or a time: as it stands, as a ratio of two rises, or as the rise of a time. */
static double measure(struct stage_meter *meter, const struct stretch *stretch,
                      enum map_figure figure)
{
    const struct formula *formula = first_with_value(stretch, figure);

    if (!formula)
        return NAN;
    if (!formula->is_counted)
        return sum_now(stretch, formula, false) * formula->scale;
    if (!formula->is_ratio)
        return rate_of(stretch, formula, false) * formula->scale / fmax(meter->kind->workers, 1);

    const double divisor = rate_of(stretch, formula, true);
    if (divisor > 0) {
        meter->ratios[figure].value = rate_of(stretch, formula, false) * formula->scale / divisor;
        meter->ratios[figure].time = stretch->last->time;
    }
    return stretch->last->time - meter->ratios[figure].time < RATIO_MEMORY
               ? meter->ratios[figure].value
               : NAN;
}

/* Each line is a loss of its own, and the quickest is the one to tell of. */
static void find_loss(const struct stretch *stretch, struct stage_figures *figures)
{
    const struct stage_kind *kind = stretch->stage->kind;

    for (size_t i = 0; i < kind->formulas.count; i++) {
        const struct formula *formula = &kind->formulas.items[i];

        if (formula->figure != MAP_DROPS || !has_value(stretch, formula) ||
            (figures->loss && !(rate_of(stretch, formula, false) > fmax(figures->drop_rate, 0))))
            continue;
        figures->loss = formula;
        figures->drop_rate = rate_of(stretch, formula, false);
        figures->dropped =
            formula->is_rate ? total_of(stretch, formula) : sum_now(stretch, formula, false);
    }
}

struct stage_figures stage_meter_read(struct stage_meter *meter, const struct tallied *stage,
                                      nanos now)
{
    add_reading(meter, stage, now);

    const struct meter_reading *first = ring_at(&meter->readings, 0);
    const struct stretch stretch = {
        stage, first, ring_newest(&meter->readings),
        now - first->time >= SHORTEST_SPAN ? to_seconds(now - first->time) : NAN};
    const struct formula *in = first_with_value(&stretch, MAP_IN);
    const struct formula *out = first_with_value(&stretch, MAP_OUT);
    struct stage_figures figures = {
        .in = total_of(&stretch, in),
        .out = total_of(&stretch, out),
        .in_rate = rate_of(&stretch, in, false),
        .out_rate = rate_of(&stretch, out, false),
        .drop_rate = NAN,
        .dropped = NAN,
        .busy = measure(meter, &stretch, MAP_BUSY),
        .item_ms = measure(meter, &stretch, MAP_TIME),
        .queued_ms = measure(meter, &stretch, MAP_WAIT),
        .seconds = stretch.seconds,
    };

    find_loss(&stretch, &figures);
    return figures;
}
