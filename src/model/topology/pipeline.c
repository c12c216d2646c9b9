#include "model/topology/pipeline.h"

#include "model/model.h"

enum {
    ARRIVAL_LIMIT = 2048 /* two minutes of readings at 10 Hz, with room to spare */
};

struct pipeline *pipeline_add(struct model *model, const struct source_state *source)
{
    struct pipeline *pipeline = xmalloc(sizeof *pipeline);

    *pipeline = (struct pipeline){.source = source, .assessed_at = LONG_AGO};
    *array_push(&model->pipelines) = pipeline;
    return pipeline;
}

static void clear_stage(struct stage *stage)
{
    for (size_t i = 0; i < stage->trackers.count; i++)
        tracker_clear(map_at(&stage->trackers, i));
    for (size_t i = 0; i < stage->histograms.count; i++)
        histogram_clear(map_at(&stage->histograms, i));
    stage->cpu = STAGE_CPU_UNKNOWN;
    stage->flow = (struct flow){.waited_at = LONG_AGO, .strained_at = LONG_AGO};
    stage->drops = (struct counter){0};
    stage->drop_rate = NAN;
}

static void clear_buffer(struct buffer *buffer)
{
    buffer->full = -1;
    buffer->arrived = buffer->read_at = LONG_AGO;
    ring_free(&buffer->arrivals);
}

struct stage *pipeline_stage(struct pipeline *pipeline, const char *name)
{
    struct stage *stage = map_get_text(&pipeline->stages, name);

    if (!stage) {
        stage = xcalloc(1, sizeof *stage);
        stage->name = xstrdup(name);
        clear_stage(stage);
        map_put_text(&pipeline->stages, stage->name, stage);
    }
    return stage;
}

struct buffer *pipeline_buffer(struct pipeline *pipeline, const char *name)
{
    struct buffer *buffer = map_get_text(&pipeline->buffers, name);

    if (!buffer) {
        buffer = xcalloc(1, sizeof *buffer);
        buffer->name = xstrdup(name);
        buffer->arrivals = RING_OF(struct arrival, ARRIVAL_LIMIT);
        clear_buffer(buffer);
        map_put_text(&pipeline->buffers, buffer->name, buffer);
    }
    return buffer;
}

struct tracker *stage_tracker(struct stage *stage, const char *name)
{
    struct tracker *tracker = map_get_text(&stage->trackers, name);

    if (!tracker) {
        tracker = tracker_create(name);
        map_put_text(&stage->trackers, tracker->name, tracker);
    }
    return tracker;
}

struct histogram *stage_histogram(struct stage *stage, const char *name)
{
    struct histogram *histogram = map_get_text(&stage->histograms, name);

    if (!histogram) {
        histogram = histogram_create(name);
        map_put_text(&stage->histograms, histogram->name, histogram);
    }
    return histogram;
}

static void free_stage(void *value)
{
    struct stage *stage = value;

    map_free(&stage->trackers, tracker_free);
    map_free(&stage->histograms, histogram_free);
    free(stage->name);
    free(stage);
}

static void free_buffer(void *value)
{
    struct buffer *buffer = value;

    array_free(&buffer->producers);
    array_free(&buffer->consumers);
    ring_free(&buffer->arrivals);
    free(buffer->name);
    free(buffer->type);
    free(buffer);
}

void pipeline_unlist(struct pipeline *pipeline, unsigned listings)
{
    for (size_t i = 0; i < pipeline->buffers.count; i++)
        ((struct buffer *)map_at(&pipeline->buffers, i))->listed &= ~listings;
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        struct stage *stage = map_at(&pipeline->stages, i);

        stage->listed &= ~listings;
        for (size_t j = 0; j < stage->trackers.count; j++)
            ((struct tracker *)map_at(&stage->trackers, j))->listed &= ~listings;
        for (size_t j = 0; j < stage->histograms.count; j++)
            ((struct histogram *)map_at(&stage->histograms, j))->listed &= ~listings;
    }
}

static bool release_unless(unsigned listed, void (*release)(void *value), void *value)
{
    if (!listed)
        release(value);
    return !listed;
}

static bool prune_tracker(void *tracker, void *unused)
{
    (void)unused;
    return release_unless(((struct tracker *)tracker)->listed, tracker_free, tracker);
}

static bool prune_histogram(void *histogram, void *unused)
{
    (void)unused;
    return release_unless(((struct histogram *)histogram)->listed, histogram_free, histogram);
}

static bool prune_buffer(void *buffer, void *unused)
{
    (void)unused;
    return release_unless(((struct buffer *)buffer)->listed, free_buffer, buffer);
}

static const struct buffer *if_listed(const struct buffer *buffer)
{
    return buffer && buffer->listed ? buffer : NULL;
}

static bool prune_stage(void *value, void *unused)
{
    struct stage *stage = value;

    stage->flow.input = if_listed(stage->flow.input);
    stage->flow.lean_input = if_listed(stage->flow.lean_input);
    stage->flow.output = if_listed(stage->flow.output);
    stage->flow.ring = if_listed(stage->flow.ring);
    map_remove_if(&stage->trackers, prune_tracker, unused);
    map_remove_if(&stage->histograms, prune_histogram, unused);
    return release_unless(stage->listed, free_stage, stage);
}

void pipeline_prune(struct pipeline *pipeline)
{
    map_remove_if(&pipeline->stages, prune_stage, NULL);
    map_remove_if(&pipeline->buffers, prune_buffer, NULL);
}

void pipeline_go_stale(struct pipeline *pipeline)
{
    pipeline->stale = true;
    for (size_t i = 0; i < pipeline->stages.count; i++)
        clear_stage(map_at(&pipeline->stages, i));
    for (size_t i = 0; i < pipeline->buffers.count; i++)
        clear_buffer(map_at(&pipeline->buffers, i));
}

void pipelines_free(struct model *model)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        map_free(&model->pipelines.items[i]->stages, free_stage);
        map_free(&model->pipelines.items[i]->buffers, free_buffer);
        free(model->pipelines.items[i]);
    }
    array_free(&model->pipelines);
}
