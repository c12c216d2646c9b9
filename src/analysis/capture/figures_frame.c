#include "analysis/capture/figure_measure.h"

#include "base/text.h"

/* A hop has a wake-up in it, which takes this much longer from a core that sleeps deeply. */
#define HOP_RESOLUTION_MS 0.25
/* Of a level: in percentage points, which come from ticks, or in frames. */
#define LEVEL_RESOLUTION 3

struct gatherer {
    struct figures *figures;
    const struct summary_filter *filter;
    struct map first_sources; /* by the name of a stage, buffer or latency */
    struct map shared_names;  /* those that more than one source has */
};

static void note_name(struct gatherer *gatherer, const char *name, const char *source)
{
    const char *first = map_get_text(&gatherer->first_sources, name);

    if (source && !first)
        map_put_text(&gatherer->first_sources, name, (void *)source);
    else if (source && !text_equal(first, source) && !map_get_text(&gatherer->shared_names, name))
        map_put_text(&gatherer->shared_names, name, (void *)name);
}

/* NAME, or SOURCE:NAME where the name alone does not say which. */
static const char *full_name(struct gatherer *gatherer, const char *name, const char *source)
{
    if (source && map_get_text(&gatherer->shared_names, name))
        return arena_format(&gatherer->figures->arena, "%s:%s", source, name);
    return name;
}

/* More time spent waiting may be a queue that grew, or a stage that finishes sooner. */
static enum direction direction_of(const char *latency)
{
    return strcasestr(latency, "wait") || strcasestr(latency, "idle") ? DIRECTION_UNKNOWN
                                                                      : LOWER_IS_BETTER;
}

static void add_latency(struct gatherer *gatherer, const struct latency_row *row)
{
    const struct measure measure = {
        .name = {full_name(gatherer, row->name, row->source)},
        .unit = "ms",
        .direction = direction_of(row->name),
        .resolution = text_starts_with(row->name, HOP_PREFIX) ? HOP_RESOLUTION_MS : 0,
        .added = COMPARED_STATISTICS,
        .presence = ONLY(P50),
        .leading = ONLY(MEAN),
        .supporting = ONLY(P95),
        .flags = FIGURE_LINGERS,
    };
    const struct distribution values = {
        .min = row->min_ms,
        .mean = row->mean_ms,
        .std = row->std_ms,
        .p50 = row->p50_ms,
        .p90 = row->p90_ms,
        .p95 = row->p95_ms,
        .p99 = row->p99_ms,
        .max = row->max_ms,
    };

    /* A service's intervals and metrics already have names of their own. */
    if (summary_wants(gatherer->filter, measure.name[0]) &&
        !figures_have_service(gatherer->figures, row->name))
        figures_add_distribution(gatherer->figures, &measure, &values, row->count);
}

/* One that holds times is a latency too, which came first and so keeps the name. */
static void add_tracker(struct gatherer *gatherer, const char *stage, const struct tracker_row *row)
{
    const struct measure measure = {
        .name = {stage, row->name},
        .unit = row->unit ? row->unit : "",
        .added = ONLY(P50) | ONLY(P95) | ONLY(MAX),
        .supporting = ONLY(P50),
        .flags = FIGURE_LINGERS,
    };
    const struct distribution values = {
        .min = row->min,
        .mean = row->avg,
        .std = row->std,
        .p50 = row->p50,
        .p90 = NAN,
        .p95 = row->p95,
        .p99 = row->p99,
        .max = row->max,
    };

    figures_add_distribution(gatherer->figures, &measure, &values, NAN);
}

static void add_level(struct gatherer *gatherer, const char *subject, const char *name,
                      const char *what, double value)
{
    const bool counts = text_equal(subject, FINDINGS_SUBJECT);
    const struct measure measure = {
        .name = {subject, name, what},
        .direction = LOWER_IS_BETTER,
        .resolution = counts ? 0 : LEVEL_RESOLUTION,
        .added = PLAIN,
        .supporting = counts ? 0 : PLAIN,
        .flags = counts ? FIGURE_COUNT : FIGURE_LINGERS,
    };

    if (summary_wants(gatherer->filter, subject))
        figures_add_plain(gatherer->figures, &measure, value);
}

/* A capture of release 1.0.0 has only the last reading. */
static double mean_or_last(double mean, double last)
{
    return isnan(mean) ? last : mean;
}

static void add_stage(struct gatherer *gatherer, const struct stage_row *row)
{
    const char *name = full_name(gatherer, row->name, row->source);

    add_level(gatherer, "stage", name, "cpuUserPercent",
              mean_or_last(row->cpu_user_mean_percent, row->cpu_user_percent));
    add_level(gatherer, "stage", name, "cpuSystemPercent",
              mean_or_last(row->cpu_system_mean_percent, row->cpu_system_percent));
    if (!summary_wants(gatherer->filter, name))
        return;
    for (size_t i = 0; i < row->trackers.count; i++)
        add_tracker(gatherer, name, &row->trackers.items[i]);
}

/* Those of budgets are left out, or a rule on findings would keep itself broken. */
static void add_findings(struct gatherer *gatherer, const struct frame *frame)
{
    double counts[FINDING_KIND_COUNT] = {0};

    for (size_t i = 0; i < frame->findings.count; i++)
        counts[frame->findings.items[i].kind]++;
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        if (kind != FINDING_BUDGET)
            add_level(gatherer, FINDINGS_SUBJECT, finding_kind_name(kind), "count", counts[kind]);
}

void figures_add_frame(struct figures *figures, const struct frame *frame,
                       const struct summary_filter *filter)
{
    struct gatherer gatherer = {.figures = figures, .filter = filter};

    for (size_t i = 0; i < frame->latencies.count; i++)
        note_name(&gatherer, frame->latencies.items[i].name, frame->latencies.items[i].source);
    for (size_t i = 0; i < frame->stages.count; i++)
        note_name(&gatherer, frame->stages.items[i].name, frame->stages.items[i].source);
    for (size_t i = 0; i < frame->buffers.count; i++)
        note_name(&gatherer, frame->buffers.items[i].name, frame->buffers.items[i].source);

    for (size_t i = 0; i < frame->latencies.count; i++)
        add_latency(&gatherer, &frame->latencies.items[i]);
    for (size_t i = 0; i < frame->stages.count; i++)
        add_stage(&gatherer, &frame->stages.items[i]);
    for (size_t i = 0; i < frame->buffers.count; i++) {
        const struct buffer_row *row = &frame->buffers.items[i];

        add_level(&gatherer, "buffer", full_name(&gatherer, row->name, row->source), "fullFrames",
                  mean_or_last(row->fill_mean, row->full_frames));
        add_level(&gatherer, "buffer", full_name(&gatherer, row->name, row->source),
                  "fullFramesMax", row->fill_max);
    }
    add_findings(&gatherer, frame);
    map_free(&gatherer.first_sources, NULL);
    map_free(&gatherer.shared_names, NULL);
}
