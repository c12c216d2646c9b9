#include "demo/replies.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "wire/json/json_writer.h"

#define JSON_TYPE "Application/JSON"

static const struct {
    const char *name, *unit;
} tracker_kinds[TRACKER_COUNT] = {
    [TRACKER_WORK] = {"frame_time", "ms"},
    [TRACKER_WAIT] = {"wait_time", "ms"},
    [TRACKER_CPU_USER] = {"usr", "percent"},
    [TRACKER_CPU_SYSTEM] = {"sys", "percent"},
};

static void write_status(const struct stages *stages, struct strbuf *out)
{
    (void)stages;
    strbuf_add_text(out, "{\"running\":true}");
}

static void write_version(const struct stages *stages, struct strbuf *out)
{
    (void)stages;
    strbuf_add_text(out, "{\"kotekan_version\":\"pipetop-demo\"}");
}

/* Flat, where kotekan's would nest the stages that share a folder; their paths are the same. */
static void write_config(const struct stages *stages, struct strbuf *out)
{
    struct json_writer json = {.out = out};

    json_open_object(&json, NULL);
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        json_open_object(&json, stages->stages[i].name + strlen("/"));
        json_put_text(&json, "kotekan_stage", "DemoStage");
        json_close_object(&json);
    }
    json_close_object(&json);
}

/* Flags the slots that hold the frames from `first` to before `end`. */
static void put_slots(struct json_writer *json, const char *key, int64_t first, int64_t end)
{
    json_open_array(json, key);
    for (int64_t slot = 0; slot < BUFFER_FRAMES; slot++) {
        const int64_t distance = (slot - first % BUFFER_FRAMES + BUFFER_FRAMES) % BUFFER_FRAMES;

        json_put_integer(json, NULL, first + distance < end);
    }
    json_close_array(json);
}

static void put_peers(struct json_writer *json, const struct stages *stages, size_t buffer,
                      bool consumers)
{
    const int64_t freed = stages_freed(stages, buffer);

    json_open_object(json, consumers ? "consumers" : "producers");
    for (const struct stage *stage = stages->stages; stage < stages->stages + STAGE_COUNT;
         stage++) {
        if (!((consumers ? stage->inputs : stage->outputs) >> buffer & 1))
            continue;
        json_open_object(json, stage->name);
        json_put_integer(json, "last_frame_acquired", (stage->acquired - 1) % BUFFER_FRAMES);
        json_put_integer(json, "last_frame_released", (stage->released - 1) % BUFFER_FRAMES);
        put_slots(json, "marked_frame_empty", freed, consumers ? stage->released : freed);
        json_close_object(json);
    }
    json_close_object(json);
}

static void write_buffers(const struct stages *stages, struct strbuf *out)
{
    struct json_writer json = {.out = out};

    json_open_object(&json, NULL);
    for (size_t i = 0; i < BUFFER_COUNT; i++) {
        const struct buffer *buffer = &stages->buffers[i];
        const int64_t freed = stages_freed(stages, i);

        json_open_object(&json, buffer->name);
        put_peers(&json, stages, i, true);
        json_put_integer(&json, "frame_size", FRAME_BYTES);
        put_slots(&json, "frames", freed, buffer->written);
        json_put_number(&json, "last_frame_arrival_time", to_seconds(buffer->last_arrival));
        json_put_integer(&json, "num_frames", BUFFER_FRAMES);
        json_put_integer(&json, "num_full_frame", buffer->written - freed);
        put_peers(&json, stages, i, false);
        json_put_text(&json, "type", "standard");
        json_close_object(&json);
    }
    json_close_object(&json);
}

static double value_at(const struct ring *tracker, size_t index)
{
    return ((const struct reading *)ring_at(tracker, index))->value;
}

static void put_statistics(struct json_writer *json, const struct ring *tracker)
{
    double sum = 0, squares = 0, min = NAN, max = NAN;

    for (size_t i = 0; i < tracker->count; i++) {
        sum += value_at(tracker, i);
        min = fmin(min, value_at(tracker, i));
        max = fmax(max, value_at(tracker, i));
    }
    const double mean = tracker->count > 0 ? sum / tracker->count : NAN;
    for (size_t i = 0; i < tracker->count; i++)
        squares += pow(value_at(tracker, i) - mean, 2);
    json_put_rounded(json, "avg", mean, 6);
    json_put_rounded(json, "max", max, 6);
    json_put_rounded(json, "min", min, 6);
    json_put_rounded(json, "std", tracker->count > 1 ? sqrt(squares / (tracker->count - 1)) : NAN,
                     6);
}

static void put_reading(struct json_writer *json, const char *key, const struct reading *reading)
{
    json_open_object(json, key);
    if (reading)
        json_put_integer(json, "timestamp", reading->time / MILLISECOND);
    else
        json_put_null(json, "timestamp");
    json_put_rounded(json, "value", reading ? reading->value : NAN, 6);
    json_close_object(json);
}

static void put_tracker(struct json_writer *json, const struct stage *stage, enum tracker_kind kind,
                        bool with_samples)
{
    const struct ring *tracker = &stage->trackers[kind];
    char cpu_name[64];

    snprintf(cpu_name, sizeof cpu_name, "%s|%d|%s", stage->name, stage->tid,
             tracker_kinds[kind].name);
    json_open_object(json, kind < TRACKER_CPU_USER ? tracker_kinds[kind].name : cpu_name);
    put_statistics(json, tracker);
    if (!with_samples) {
        put_reading(json, "cur", ring_newest(tracker));
    } else if (tracker->count > 0) {
        json_open_array(json, "samples");
        for (size_t i = 0; i < tracker->count; i++)
            put_reading(json, NULL, ring_at(tracker, i));
        json_close_array(json);
    }
    json_put_text(json, "unit", tracker_kinds[kind].unit);
    json_close_object(json);
}

static void write_trackers(const struct stages *stages, bool with_samples, struct strbuf *out)
{
    struct json_writer json = {.out = out};

    json_open_object(&json, NULL);
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        json_open_object(&json, stages->stages[i].name);
        put_tracker(&json, &stages->stages[i], TRACKER_WORK, with_samples);
        put_tracker(&json, &stages->stages[i], TRACKER_WAIT, with_samples);
        json_close_object(&json);
    }
    json_open_object(&json, "cpu_monitor");
    for (size_t i = 0; i < STAGE_COUNT; i++) {
        put_tracker(&json, &stages->stages[i], TRACKER_CPU_SYSTEM, with_samples);
        put_tracker(&json, &stages->stages[i], TRACKER_CPU_USER, with_samples);
    }
    json_close_object(&json);
    json_close_object(&json);
}

static void write_full_trackers(const struct stages *stages, struct strbuf *out)
{
    write_trackers(stages, true, out);
}

static void write_current_trackers(const struct stages *stages, struct strbuf *out)
{
    write_trackers(stages, false, out);
}

static double newest_value(const struct ring *tracker)
{
    return tracker->count > 0 ? value_at(tracker, tracker->count - 1) : NAN;
}

static void write_cpu(const struct stages *stages, struct strbuf *out)
{
    struct json_writer json = {.out = out};

    json_open_object(&json, NULL);
    for (const struct stage *stage = stages->stages; stage < stages->stages + STAGE_COUNT;
         stage++) {
        char tid[16];

        snprintf(tid, sizeof tid, "%d", stage->tid);
        json_open_object(&json, stage->name);
        json_open_object(&json, tid);
        json_put_number(&json, "sys_cpu_ult", newest_value(&stage->trackers[TRACKER_CPU_SYSTEM]));
        json_put_number(&json, "usr_cpu_ult", newest_value(&stage->trackers[TRACKER_CPU_USER]));
        json_close_object(&json);
        json_close_object(&json);
    }
    json_close_object(&json);
}

static void write_metrics(const struct stages *stages, struct strbuf *out)
{
    strbuf_add_text(out, "# TYPE kotekan_frames_total counter\n");
    for (const struct stage *stage = stages->stages; stage < stages->stages + STAGE_COUNT; stage++)
        strbuf_format(out, "kotekan_frames_total{stage_name=\"%s\"} %" PRId64 "\n", stage->name,
                      stage->released);
}

const struct endpoint *replies_find(const char *path)
{
    static const struct endpoint endpoints[] = {
        {"/status", JSON_TYPE, write_status},
        {"/version", JSON_TYPE, write_version},
        {"/config", JSON_TYPE, write_config},
        {"/buffers", JSON_TYPE, write_buffers},
        {"/trackers", JSON_TYPE, write_full_trackers},
        {"/trackers_current", JSON_TYPE, write_current_trackers},
        {"/cpu_ult", JSON_TYPE, write_cpu},
        {"/metrics", "text/plain", write_metrics},
    };

    for (size_t i = 0; i < COUNT_OF(endpoints); i++)
        if (strcmp(path, endpoints[i].path) == 0)
            return &endpoints[i];
    return NULL;
}
