#include "source/kotekan/trackers.h"

#include "base/text.h"

/* A sample this far ahead was taken before the server's clock was set back. */
#define FUTURE_LIMIT (2 * SECOND)

enum {
    CURRENT_SEARCH_DEPTH = 256
};

struct tracker *trackers_declare(struct pipeline *pipeline, const cJSON *owner, const cJSON *entry,
                                 enum listing listing)
{
    struct node *stage = document_stage(pipeline, owner->string, listing);
    struct tracker *tracker = node_tracker(stage, entry->string);
    const char *command = owner->string + strlen(stage->name);

    /* Two commands of one stage can have trackers of the same name. */
    if (tracker->listed & listing && *command) {
        char *name = xformat("%s/%s", command + 1, entry->string);

        tracker = node_tracker(stage, name);
        free(name);
    }
    tracker->listed |= listing;
    tracker->has_statistics = true;
    tracker_set_unit(tracker, json_text(entry, "unit"));
    return tracker;
}

static void reverse(struct sample *samples, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const struct sample swapped = samples[i];

        samples[i] = samples[count - 1 - i];
        samples[count - 1 - i] = swapped;
    }
}

static size_t rising_length(const sample_list *samples)
{
    size_t length = samples->count > 0;

    while (length < samples->count &&
           samples->items[length].time >= samples->items[length - 1].time)
        length++;
    return length;
}

/* They come as a ring is stored. Turning it back keeps the order within one millisecond too. */
static void put_in_order(sample_list *samples)
{
    const size_t oldest = rising_length(samples);

    if (oldest == samples->count)
        return;
    reverse(samples->items, oldest);
    reverse(samples->items + oldest, samples->count - oldest);
    reverse(samples->items, samples->count);
    if (rising_length(samples) < samples->count)
        qsort(samples->items, samples->count, sizeof *samples->items, nanos_compare);
}

void trackers_list_samples(const cJSON *entry, sample_list *samples)
{
    samples->count = 0;
    for (const cJSON *item = first_item(entry, "samples"); item; item = item->next) {
        const nanos time = document_stamp(json_number(item, "timestamp") / 1000);

        if (time)
            *array_push(samples) = (struct sample){time, json_number(item, "value")};
    }
    put_in_order(samples);
}

static void read_statistics(struct tracker *tracker, const cJSON *entry)
{
    tracker->avg = json_number(entry, "avg");
    tracker->std = json_number(entry, "std");
    tracker->min = json_number(entry, "min");
    tracker->max = json_number(entry, "max");
}

/* The time that comes with the current value is off by up to a minute, so the samples date it. */
static void date_current(struct tracker *tracker)
{
    const size_t count = tracker->samples.ring.count;

    tracker->current_at = LONG_AGO;
    for (size_t back = 1; back <= count && back <= CURRENT_SEARCH_DEPTH; back++) {
        const struct sample *sample = series_at(&tracker->samples, count - back);

        if (sample->value == tracker->current) {
            tracker->current_at = sample->time;
            return;
        }
    }
}

void trackers_read_current(struct pipeline *pipeline, const cJSON *trackers)
{
    pipeline_unlist(pipeline, LISTED_BY_CURRENT);
    for (const cJSON *owner = first_member(trackers); owner; owner = owner->next) {
        if (text_equal(owner->string, CPU_MONITOR))
            continue;
        for (const cJSON *entry = first_member(owner); entry; entry = entry->next) {
            struct tracker *tracker = trackers_declare(pipeline, owner, entry, LISTED_BY_CURRENT);

            read_statistics(tracker, entry);
            tracker->current = json_number(json_member(entry, "cur"), "value");
            date_current(tracker);
        }
    }
    pipeline_prune(pipeline);
}

/* Several samples can share a millisecond, so those of the last one are told apart by count. */
static void add_unseen(struct tracker *tracker, const sample_list *samples, nanos clock_offset,
                       nanos now)
{
    const struct sample *newest = series_newest(&tracker->samples);
    const nanos seen_until = newest ? newest->time : LONG_AGO;
    uint32_t seen_ties = tracker->newest_ties;

    for (size_t i = 0; i < samples->count; i++) {
        const nanos time = samples->items[i].time - clock_offset;

        if (time == seen_until && seen_ties > 0)
            seen_ties--;
        else if (time >= seen_until && time < now + FUTURE_LIMIT)
            tracker_add(tracker, time, samples->items[i].value);
    }
}

void trackers_read_samples(struct pipeline *pipeline, const cJSON *trackers, nanos clock_offset,
                           nanos now)
{
    sample_list samples = {0};

    pipeline_unlist(pipeline, LISTED_BY_TRACKERS);
    for (const cJSON *owner = first_member(trackers); owner; owner = owner->next) {
        if (text_equal(owner->string, CPU_MONITOR))
            continue;
        for (const cJSON *entry = first_member(owner); entry; entry = entry->next) {
            struct tracker *tracker = trackers_declare(pipeline, owner, entry, LISTED_BY_TRACKERS);

            trackers_list_samples(entry, &samples);
            add_unseen(tracker, &samples, clock_offset, now);
            if (!(tracker->listed & LISTED_BY_CURRENT)) {
                read_statistics(tracker, entry);
                tracker->current = samples.count ? samples.items[samples.count - 1].value : NAN;
            }
            date_current(tracker);
        }
    }
    pipeline_prune(pipeline);
    array_free(&samples);
}

static void follow_clock(struct tracker *tracker, nanos change)
{
    /* After a step back, the samples that we hold would hide the new ones. */
    if (change < 0)
        series_free(&tracker->samples);
    for (size_t i = 0; i < tracker->samples.ring.count; i++)
        ((struct sample *)ring_at(&tracker->samples.ring, i))->time -= change;
    date_current(tracker);
}

void trackers_follow_clock(struct pipeline *pipeline, nanos change)
{
    for (size_t i = 0; change != 0 && i < pipeline->nodes.count; i++) {
        const struct node *stage = map_at(&pipeline->nodes, i);

        for (size_t j = 0; j < stage->trackers.count; j++)
            if (((struct tracker *)map_at(&stage->trackers, j))->has_statistics)
                follow_clock(map_at(&stage->trackers, j), change);
    }
}
