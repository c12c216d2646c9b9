#include "source/kotekan/stage_metrics.h"

#include "source/kotekan/document.h"
#include "wire/prometheus_text.h"

static const struct {
    const char *metric, *unit;
} losses[] = {
    {"kotekan_valve_dropped_frames_total", "frames"},
    {"kotekan_buffer_send_dropped_frame_count", "frames"},
    {"kotekan_buffer_recv_dropped_frame_total", "frames"},
    {"kotekan_dpdk_rx_lost_packets_total", "packets"},
};

static const char *loss_unit(struct slice metric)
{
    for (size_t i = 0; i < COUNT_OF(losses); i++)
        if (slice_is(metric, losses[i].metric))
            return losses[i].unit;
    return NULL;
}

/* A stage can have several series, one for each port or peer, which are summed. */
static void add_loss(struct node *stage, double total, const char *unit)
{
    stage->drops_read = (stage->drop_unit ? stage->drops_read : 0) + total;
    stage->drop_unit = unit;
}

static void add_timing(struct node *stage, const char *name, double seconds, nanos now)
{
    struct tracker *tracker = node_tracker(stage, name);

    tracker->listed |= LISTED_BY_METRICS;
    tracker_set_unit(tracker, "seconds");
    /* A gauge that has not been set again is the same sample. */
    if (seconds == tracker->current)
        return;
    tracker->current = seconds;
    tracker->current_at = now;
    tracker_add(tracker, now, seconds);
}

static void read_sample(struct pipeline *pipeline, const struct metrics_sample *sample, nanos now,
                        struct strbuf *name)
{
    const struct metrics_label *label = metrics_label(sample, "stage_name");
    const char *unit = loss_unit(sample->name);

    if (!label || !(unit || (label->value.start[0] == '/' && sample->role == METRICS_GAUGE &&
                             slice_ends_with(sample->name, "_time_seconds"))))
        return;
    strbuf_clear(name);
    metrics_add_unescaped(name, label->value);
    struct node *stage = document_stage(pipeline, strbuf_text(name), LISTED_BY_METRICS);

    if (unit) {
        add_loss(stage, sample->value, unit);
        return;
    }
    strbuf_clear(name);
    strbuf_add(name, sample->name.start, sample->name.length);
    metrics_add_labels(name, sample, label);
    add_timing(stage, strbuf_text(name), sample->value, now);
}

bool stage_metrics_read(struct pipeline *pipeline, const char *text, size_t length, nanos now,
                        struct error *error)
{
    struct metrics_reader reader;
    struct metrics_sample sample;
    struct strbuf name = {0};

    if (!metrics_open(&reader, text, length, "", error))
        return false;
    pipeline_unlist(pipeline, LISTED_BY_METRICS);
    for (size_t i = 0; i < pipeline->nodes.count; i++)
        ((struct node *)map_at(&pipeline->nodes, i))->drop_unit = NULL;
    while (metrics_next(&reader, &sample))
        read_sample(pipeline, &sample, now, &name);
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *stage = map_at(&pipeline->nodes, i);

        stage->drop_rate =
            counter_advance(&stage->drops, now, stage->drop_unit ? stage->drops_read : NAN);
    }
    pipeline_prune(pipeline);
    metrics_close(&reader);
    strbuf_free(&name);
    return true;
}
