#include "source/kotekan/dump_player.h"

#include "base/text.h"
#include "source/kotekan/buffers.h"
#include "source/kotekan/cpu_monitor.h"
#include "source/kotekan/trackers.h"

struct dumped_thread {
    struct node *stage;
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
        ((struct dumped_thread *)map_at(&player->threads, i))->stage->cpu = NODE_CPU_UNKNOWN;
    for (size_t i = 0; i < player->threads.count; i++) {
        const struct dumped_thread *thread = map_at(&player->threads, i);

        if (model->now - thread->sampled_at <= CPU_SAMPLE_LIFE)
            node_cpu_add(&thread->stage->cpu, thread->user, thread->system);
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

struct source *dump_play(const struct recording *recording, struct model *model)
{
    static const struct source_ops ops = {
        .poll = player_poll, .frame = player_frame, .close = player_close};
    const struct dump *dump = (const struct dump *)recording;
    const cJSON *trackers = json_member(dump->document, "trackers");
    struct source_state *state = source_state_add(model, SOURCE_FILE, dump->name);
    struct player *player = xmalloc(sizeof *player);
    struct pipeline *pipeline = pipeline_add(model, state);
    struct track *track = xcalloc(dump->track_count, sizeof *track);

    *player = (struct player){{&ops}, dump, pipeline, track};
    source_state_set(state, SOURCE_AVAILABLE,
                     "crash dump; its buffers are one snapshot, taken after the stages stopped");
    pipeline->snapshot_at = recording->end;
    buffers_read(pipeline, json_member(dump->document, "buffers"), recording->wall_offset);
    for (const cJSON *owner = first_member(trackers); owner; owner = owner->next)
        for (const cJSON *entry = first_member(owner); entry; entry = entry->next)
            if (text_equal(owner->string, CPU_MONITOR))
                *track++ = thread_track(player, entry->string);
            else
                track++->tracker = trackers_declare(pipeline, owner, entry, LISTED_BY_TRACKERS);
    pipeline_mark_read(pipeline, recording->end);
    return &player->source;
}
