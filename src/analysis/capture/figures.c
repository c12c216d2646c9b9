#include "analysis/capture/figures.h"

#include "analysis/capture/figure_measure.h"
#include "base/text.h"

/* Neighbouring samples are alike, so a capture counts for no more independent ones than this. */
#define INDEPENDENT_SAMPLES 25.0
#define SCATTER_MARGIN 6.0 /* standard errors of one side: about four of a difference */
#define P95_IN_DEVIATIONS 1.645

const char *const statistic_names[] = {"sampleCount", "min", "mean", "std", "p50",
                                       "p90",         "p95", "p99",  "max", NULL};

const char *const figure_plain_endings[] = {"observedReceiveRateHz",
                                            "invalidMessages",
                                            "invalidPercent",
                                            "messages",
                                            "rateHz",
                                            "observedInstances",
                                            "cpuUserPercent",
                                            "cpuSystemPercent",
                                            "fullFrames",
                                            "fullFramesMax",
                                            "count",
                                            NULL};

/* The last row stands for any other name. */
static const struct unit {
    const char *ending, *symbol;
    double resolution;
} units[] = {
    {"Ms", "ms", 0.01},         {"Percent", "%", 0.5}, {"MiB", "MiB", 1}, {"Hz", "Hz", 0},
    {"TemperatureC", "C", 0.5}, {"DrawW", "W", 0.05},  {"", "", 0},
};

static const struct unit *unit_of(const struct measure *measure)
{
    const char *last =
        measure->name[2] ? measure->name[2] : measure->name[measure->name[1] != NULL];
    const struct unit *unit = units;

    while (*unit->ending && !(measure->unit ? text_equal(measure->unit, unit->symbol)
                                            : text_ends_with(last, unit->ending)))
        unit++;
    return unit;
}

static const char *join(struct arena *arena, const char *const parts[3], enum statistic statistic)
{
    const char *const all[] = {parts[0], parts[1], parts[2], statistic_names[statistic]};
    size_t size = 0;

    for (size_t i = 0; i < COUNT_OF(all); i++)
        size += all[i] ? strlen(all[i]) + 1 : 0;

    char *name = arena_alloc(arena, size), *end = stpcpy(name, all[0]);
    for (size_t i = 1; i < COUNT_OF(all); i++)
        if (all[i])
            end = stpcpy(stpcpy(end, "."), all[i]);
    return name;
}

static unsigned flags_of(const struct measure *measure, enum statistic statistic)
{
    const unsigned bit = 1U << statistic;

    return (measure->version_1 & bit ? FIGURE_VERSION_1 : 0U) |
           (measure->summary & bit ? FIGURE_SUMMARY : 0U) |
           (measure->added & bit ? FIGURE_ADDED : 0U) |
           (measure->presence & bit ? FIGURE_PRESENCE : 0U) |
           (measure->leading & bit ? FIGURE_LEADING : 0U) |
           (measure->supporting & bit ? FIGURE_SUPPORTING : 0U) |
           (statistic == STATISTIC_COUNT ? FIGURE_COUNT : 0U) | measure->flags;
}

static struct figure prototype_of(struct figures *figures, const struct measure *measure)
{
    const struct unit *unit = unit_of(measure);

    return (struct figure){
        .resolution = fmax(unit->resolution, measure->resolution),
        .unit = measure->unit ? arena_strdup(&figures->arena, measure->unit) : unit->symbol,
        .direction = measure->direction,
        .pid = measure->pid,
    };
}

static void add(struct figures *figures, const struct measure *measure, struct figure figure)
{
    figure.flags = flags_of(measure, figure.statistic);
    figures->overflowed |= figures->by_name.count == FIGURE_LIMIT;
    if (figures->overflowed || (figures->only_judged && !(figure.flags & FIGURE_JUDGED)))
        return;
    figure.name = join(&figures->arena, measure->name, figure.statistic);
    if (figures_find(figures, figure.name))
        return;
    if (measure->preferred[0])
        figure.preferred = join(&figures->arena, measure->preferred, figure.statistic);
    figure.value = isfinite(figure.value) ? figure.value : NAN;

    struct figure *kept = arena_alloc(&figures->arena, sizeof *kept);
    *kept = figure;
    map_put_text(&figures->by_name, kept->name, kept);
}

void figures_add_plain(struct figures *figures, const struct measure *measure, double value)
{
    struct figure figure = prototype_of(figures, measure);

    figure.statistic = STATISTIC_NONE;
    figure.value = figure.alone = value;
    figure.scatter = measure->flags & FIGURE_LINGERS ? NAN : 0;
    add(figures, measure, figure);
}

static double statistic_of(const struct distribution *values, enum statistic statistic)
{
    const double all[] = {
        [STATISTIC_MIN] = values->min, [STATISTIC_MEAN] = values->mean,
        [STATISTIC_STD] = values->std, [STATISTIC_P50] = values->p50,
        [STATISTIC_P90] = values->p90, [STATISTIC_P95] = values->p95,
        [STATISTIC_P99] = values->p99, [STATISTIC_MAX] = values->max,
    };

    return all[statistic];
}

/* The collector gives no deviation. A tail, or a deviation, can be the work of a few samples. */
static double scatter_of(const struct distribution *values, double samples,
                         enum statistic statistic)
{
    const double deviation = fmax(values->std, (values->p95 - values->p50) / P95_IN_DEVIATIONS);
    const double error = deviation / sqrt(fmin(samples, INDEPENDENT_SAMPLES));

    if (!(samples >= 2) || statistic == STATISTIC_STD)
        return NAN;
    return SCATTER_MARGIN * error * (statistic > STATISTIC_P50 ? 2 : 1);
}

void figures_add_distribution(struct figures *figures, const struct measure *measure,
                              const struct distribution *values, double samples)
{
    struct figure figure = prototype_of(figures, measure);

    add(figures, measure,
        (struct figure){.value = samples,
                        .alone = samples,
                        .unit = "",
                        .pid = measure->pid,
                        .statistic = STATISTIC_COUNT});
    for (figure.statistic = STATISTIC_MIN; figure.statistic <= STATISTIC_MAX; figure.statistic++) {
        figure.value = statistic_of(values, figure.statistic);
        figure.alone = statistic_of(measure->alone ? measure->alone : values, figure.statistic);
        figure.scatter = scatter_of(values, samples, figure.statistic);
        add(figures, measure, figure);
    }
}

bool figures_have_service(const struct figures *figures, const char *name)
{
    char *rate = xformat("%.*s.published.rateHz", (int)strcspn(name, "."), name);
    const bool found = figures_find(figures, rate) != NULL;

    free(rate);
    return found;
}

const char *figure_finding_kind(const struct figure *figure)
{
    const bool counts = text_starts_with(figure->name, FINDINGS_SUBJECT ".") &&
                        text_ends_with(figure->name, ".count");

    return counts ? figure->name + sizeof FINDINGS_SUBJECT : NULL;
}

void figures_free(struct figures *figures)
{
    map_free(&figures->by_name, NULL);
    arena_free(&figures->arena);
}
