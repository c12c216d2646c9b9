#include "source/kotekan/stage_metrics.h"

#include "source/kotekan/document.h"

struct reading {
    struct pipeline *pipeline;
    struct losses *losses;
    nanos now;
    struct strbuf name;
};

static bool is_timing(const struct metrics_sample *sample)
{
    return sample->role == METRICS_GAUGE && slice_ends_with(sample->name, "_time_seconds");
}

static void add_timing(struct tracker *tracker, double seconds, nanos now)
{
    tracker_set_unit(tracker, "seconds");
    /* A gauge that has not been set again is the same sample. */
    if (seconds == tracker->current)
        return;
    tracker->current = seconds;
    tracker->current_at = now;
    tracker_add(tracker, now, seconds);
}

/* A counter is shown as its rate. */
static void add_figure(struct tracker *tracker, const struct metrics_sample *sample, nanos now)
{
    const bool is_rate = sample->role == METRICS_COUNTER || losses_count(sample);
    const double rate = counter_advance(&tracker->counter, now, sample->value);

    tracker_set_unit(tracker, is_rate                                     ? "/s"
                              : slice_ends_with(sample->name, "_seconds") ? "seconds"
                                                                          : "");
    tracker->ms_per_unit = 0;
    tracker->current = is_rate ? rate : sample->value;
    tracker->current_at = now;
    if (isfinite(tracker->current))
        tracker_add(tracker, now, tracker->current);
}

/* Parts of kotekan that are not stages have series too, which are shown only if they matter. */
static struct node *stage_of(struct reading *reading, const struct metrics_sample *sample,
                             const struct metrics_label *label)
{
    strbuf_clear(&reading->name);
    metrics_add_unescaped(&reading->name, label->value);

    const char *name = strbuf_text(&reading->name);
    const struct node *known = map_get_text(&reading->pipeline->nodes, name);

    if (reading->pipeline->wants_all_metrics || losses_count(sample) ||
        (name[0] == '/' && is_timing(sample)) ||
        (known && known->listed & (LISTED_BY_BUFFERS | LISTED_BY_CONFIG)))
        return document_stage(reading->pipeline, name, LISTED_BY_METRICS);
    return NULL;
}

static void read_sample(struct reading *reading, const struct metrics_sample *sample)
{
    const struct metrics_label *label = metrics_label(sample, "stage_name");
    struct node *stage = label ? stage_of(reading, sample, label) : NULL;

    if (!stage)
        return;
    if (losses_count(sample))
        losses_add(reading->losses, stage, sample);
    strbuf_clear(&reading->name);
    strbuf_add(&reading->name, sample->name.start, sample->name.length);
    metrics_add_labels(&reading->name, sample, label);
    if (stage->trackers.count >= KOTEKAN_SERIES_LIMIT && !is_timing(sample) &&
        !map_get_text(&stage->trackers, reading->name.data))
        return;
    struct tracker *tracker = node_tracker(stage, reading->name.data);

    tracker->listed |= LISTED_BY_METRICS;
    if (is_timing(sample))
        add_timing(tracker, sample->value, reading->now);
    else
        add_figure(tracker, sample, reading->now);
}

bool stage_metrics_read(struct pipeline *pipeline, struct losses *losses, const char *text,
                        size_t length, nanos now, struct error *error)
{
    struct reading reading = {pipeline, losses, now};
    struct metrics_reader reader;
    struct metrics_sample sample;

    if (!metrics_open(&reader, text, length, "", error))
        return false;
    pipeline_unlist(pipeline, LISTED_BY_METRICS);
    while (metrics_next(&reader, &sample))
        read_sample(&reading, &sample);
    losses_settle(losses, pipeline, now);
    pipeline_prune(pipeline);
    metrics_close(&reader);
    strbuf_free(&reading.name);
    return true;
}

void stage_metrics_forget(struct pipeline *pipeline, struct losses *losses)
{
    losses_free(losses);
    losses_settle(losses, pipeline, 0);
    pipeline_unlist(pipeline, LISTED_BY_METRICS);
    pipeline_prune(pipeline);
}
