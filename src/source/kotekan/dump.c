#include "source/kotekan/dump.h"

#include "base/text.h"
#include "model/flow.h"
#include "source/kotekan/buffers.h"
#include "source/kotekan/cpu_monitor.h"
#include "source/kotekan/trackers.h"
#include "wire/stream.h"
#include "wire/unicode.h"

#define SIZE_LIMIT ((size_t)128 << 20)
/* A tracker that was sampled once, at start-up, must not stretch the slider over weeks. */
#define SPAN_LIMIT (6 * 3600 * SECOND)
#define FINEST_STEP (100 * MILLISECOND)

enum {
    READ_SIZE = 65536,
    MOST_STEPS = 1200,
    MOST_ROWS = 1200000, /* in the frames of all the steps together */
};

/* A sample of the tracker at that place in the document. */
struct happening {
    nanos time; /* wall */
    double value;
    uint32_t track, order;
};

struct dump {
    struct recording recording;
    char *name;
    cJSON *document; /* without its samples */
    size_t track_count;
    ARRAY(struct happening) happenings; /* in order of time */
};

struct dumped_thread {
    struct stage *stage;
    double user, system;
    nanos sampled_at;
};

/* Where the samples of one tracker in the document go: to a tracker, a thread, or nowhere. */
struct track {
    struct tracker *tracker;
    double count, squares; /* of the samples so far, and of their distances from the mean */
    struct dumped_thread *thread;
    bool is_system;
};

struct player {
    struct source source;
    const struct dump *dump;
    struct pipeline *pipeline;
    struct track *tracks;
    struct map threads; /* of struct dumped_thread, by STAGE|TID */
    size_t played;
};

static void play_sample(struct track *track, nanos time, double value)
{
    struct tracker *tracker = track->tracker;

    if (track->thread) {
        *(track->is_system ? &track->thread->system : &track->thread->user) = value;
        track->thread->sampled_at = time;
    }
    if (!tracker)
        return;
    tracker_add(tracker, time, value);
    tracker->current = value;
    tracker->current_at = time;
    if (!isfinite(value))
        return;
    /* Welford's running mean and variance. */
    const double mean = track->count++ > 0 ? tracker->avg : value;
    tracker->avg = mean + (value - mean) / track->count;
    track->squares += (value - mean) * (value - tracker->avg);
    tracker->std = track->count > 1 ? sqrt(track->squares / (track->count - 1)) : NAN;
    tracker->min = fmin(tracker->min, value);
    tracker->max = fmax(tracker->max, value);
}

static void player_poll(struct source *source, struct model *model)
{
    struct player *player = (struct player *)source;
    const struct dump *dump = player->dump;

    for (; player->played < dump->happenings.count; player->played++) {
        const struct happening *next = &dump->happenings.items[player->played];
        const nanos time = next->time - dump->recording.wall_offset;

        if (time > model->now)
            break;
        play_sample(&player->tracks[next->track], time, next->value);
    }
}

static void player_frame(struct source *source, struct model *model)
{
    struct player *player = (struct player *)source;

    for (size_t i = 0; i < player->threads.count; i++)
        ((struct dumped_thread *)map_at(&player->threads, i))->stage->cpu = STAGE_CPU_UNKNOWN;
    for (size_t i = 0; i < player->threads.count; i++) {
        const struct dumped_thread *thread = map_at(&player->threads, i);

        if (model->now - thread->sampled_at <= CPU_SAMPLE_LIFE)
            stage_cpu_add(&thread->stage->cpu, thread->user, thread->system);
    }
}

static void player_close(struct source *source)
{
    struct player *player = (struct player *)source;

    map_free(&player->threads, free);
    free(player->tracks);
    free(player);
}

static struct track thread_track(struct player *player, const char *name)
{
    struct cpu_tracker_name parts;

    if (!cpu_monitor_split_name(name, &parts))
        return (struct track){0};
    const size_t key_length = strlen(name) - strlen("|usr");
    struct dumped_thread *thread = map_get(&player->threads, name, key_length);

    if (!thread) {
        char *stage = xstrndup(name, parts.stage_length);

        thread = xmalloc(sizeof *thread);
        *thread = (struct dumped_thread){document_stage(player->pipeline, stage, LISTED_BY_CPU),
                                         NAN, NAN, LONG_AGO};
        map_put(&player->threads, name, key_length, thread);
        free(stage);
    }
    return (struct track){.thread = thread, .is_system = parts.is_system};
}

static struct source *dump_play(const struct recording *recording, struct model *model)
{
    static const struct source_ops ops = {
        .poll = player_poll, .frame = player_frame, .close = player_close};
    const struct dump *dump = (const struct dump *)recording;
    const cJSON *trackers = json_member(dump->document, "trackers");
    struct source_state *state = source_state_add(model, SOURCE_FILE, dump->name);
    struct player *player = xmalloc(sizeof *player);
    struct pipeline *pipeline = pipeline_add(model, state);
    struct track *track = xcalloc(dump->track_count + 1, sizeof *track);

    *player = (struct player){{&ops}, dump, pipeline, track};
    source_state_set(state, SOURCE_AVAILABLE,
                     "crash dump; its buffers are one snapshot, taken after the stages stopped");
    pipeline->snapshot = true;
    buffers_read(pipeline, json_member(dump->document, "buffers"), recording->wall_offset);
    for (const cJSON *owner = first_member(trackers); owner; owner = owner->next)
        for (const cJSON *entry = first_member(owner); entry; entry = entry->next)
            if (text_equal(owner->string, CPU_MONITOR))
                *track++ = thread_track(player, entry->string);
            else
                track++->tracker = trackers_declare(pipeline, owner, entry, LISTED_BY_TRACKERS);
    flow_assess(pipeline, model);
    return &player->source;
}

static void dump_close(struct recording *recording)
{
    struct dump *dump = (struct dump *)recording;

    cJSON_Delete(dump->document);
    array_free(&dump->happenings);
    free(dump->name);
    free(dump);
}

static int compare_happenings(const void *left, const void *right)
{
    const struct happening *a = left, *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static void take_samples(struct dump *dump)
{
    const cJSON *trackers = json_member(dump->document, "trackers");
    sample_list samples = {0};

    for (const cJSON *owner = first_member(trackers); owner; owner = owner->next) {
        for (cJSON *entry = cJSON_IsObject(owner) ? owner->child : NULL; entry;
             entry = entry->next) {
            trackers_list_samples(entry, &samples);
            for (size_t i = 0; i < samples.count; i++)
                *array_push(&dump->happenings) =
                    (struct happening){samples.items[i].time, samples.items[i].value,
                                       (uint32_t)dump->track_count, (uint32_t)i};
            dump->track_count++;
            if (cJSON_IsObject(entry))
                cJSON_DeleteItemFromObjectCaseSensitive(entry, "samples");
        }
    }
    array_free(&samples);
    if (dump->happenings.count > 0)
        qsort(dump->happenings.items, dump->happenings.count, sizeof *dump->happenings.items,
              compare_happenings);
}

static int64_t count_steps(const struct dump *dump)
{
    const int64_t rows =
        1 + (int64_t)dump->track_count + cJSON_GetArraySize(json_member(dump->document, "buffers"));

    return rows * MOST_STEPS <= MOST_ROWS ? MOST_STEPS : 1 + MOST_ROWS / rows;
}

/* A dump does not say when it was written. Its newest sample, or else arrival, comes closest. */
static struct recording span_of(const struct dump *dump)
{
    const size_t count = dump->happenings.count;
    const nanos last = count ? dump->happenings.items[count - 1].time
                             : buffers_newest_arrival(&(struct pipeline){0},
                                                      json_member(dump->document, "buffers"));
    const nanos whole = count ? last - dump->happenings.items[0].time : 0;
    const nanos span = whole < SPAN_LIMIT ? whole : SPAN_LIMIT;

    return (struct recording){
        .start = SECOND,
        .end = SECOND + span,
        .wall_offset = last ? last - span - SECOND : 0,
        .step = FINEST_STEP * (1 + span / count_steps(dump) / FINEST_STEP),
        .opens_at_end = true,
        .play = dump_play,
        .close = dump_close,
    };
}

static bool read_content(const char *path, struct strbuf *content, struct error *error)
{
    struct stream *stream = stream_open(path, error);
    ssize_t length = -1;

    while (stream && content->length <= SIZE_LIMIT &&
           (length = stream_read(stream, strbuf_room(content, READ_SIZE), READ_SIZE, error)) > 0)
        strbuf_truncate(content, content->length + (size_t)length);
    stream_close(stream);
    if (content->length > SIZE_LIMIT)
        return failed(error, "cannot read %s: it is larger than %zu MiB", path, SIZE_LIMIT >> 20);
    unicode_to_utf8(content);
    return length == 0;
}

static cJSON *read_document(const char *path, struct error *error)
{
    struct strbuf content = {0};
    cJSON *document = NULL;

    if (read_content(path, &content, error)) {
        document = document_parse(strbuf_text(&content), content.length, error);
        if (!document || !buffers_check(json_member(document, "buffers"), error) ||
            !document_check_map(json_member(document, "trackers"), "stages", error)) {
            error_prefix(error, "cannot read %s as a crash dump", path);
            cJSON_Delete(document);
            document = NULL;
        }
    }
    strbuf_free(&content);
    return document;
}

static struct recording *dump_open(const char *const *paths, size_t count, struct error *error)
{
    if (count != 1) {
        error_set(error, "crash dumps cannot be joined: give one at a time");
        return NULL;
    }
    cJSON *document = read_document(paths[0], error);
    if (!document)
        return NULL;

    const char *slash = strrchr(paths[0], '/');
    struct dump *dump = xmalloc(sizeof *dump);
    *dump = (struct dump){.name = xstrdup(slash ? slash + 1 : paths[0]), .document = document};
    take_samples(dump);
    dump->recording = span_of(dump);
    return &dump->recording;
}

static bool dump_recognise(const uint8_t *head, size_t length)
{
    static const struct {
        const char *start, *sign;
    } forms[] = {
        {"{\"buffers\":{\"", "\"last_frame_a"},  {"{\"buffers\":{\"", "\"num_frames\":"},
        {"{\"buffers\":null,\"trackers\":", ""}, {"{\"buffers\":null}", ""},
        {"{\"buffers\":{},\"trackers\":", ""},   {"{\"trackers\":{\"", "\"samples\":["},
        {"{\"trackers\":{\"", "\"unit\":"},      {"{\"trackers\":null,\"buffers\":", ""},
    };
    char *text = xmalloc(length + 1), *end = text;
    bool recognised = false;

    /* What is left is the same whatever the indentation, the mark and the encoding. */
    for (size_t i = 0; i < length; i++)
        if (head[i] > ' ' && (head[i] < 0x80 || i >= 3))
            *end++ = (char)head[i];
    *end = '\0';
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        recognised |= text_starts_with(text, forms[i].start) && strstr(text, forms[i].sign);
    free(text);
    return recognised;
}

const struct recording_format dump_format = {"crash dump", dump_recognise, dump_open};
