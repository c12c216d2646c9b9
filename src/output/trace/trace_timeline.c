#include "output/trace/trace_timeline.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define CATEGORY "pipetop"

enum {
    PARCEL_BYTES = 120 * 1024,
    KEY_BYTES = 256,
};

struct timeline_group {
    int pid;
    struct map rows; /* of struct timeline_row */
};

static struct timeline_group *group_named(struct timeline *timeline, const char *name)
{
    struct timeline_group *group = map_get_text(&timeline->groups, name);

    if (group)
        return group;
    group = arena_alloc(&timeline->arena, sizeof *group);
    group->pid = ++timeline->last_id;
    map_put_text(&timeline->groups, arena_strdup(&timeline->arena, name), group);
    trace_write_name(&timeline->writer, "process", (struct trace_place){group->pid, group->pid},
                     name, strcmp(name, TIMELINE_OWN_GROUP) == 0);
    return group;
}

/* The first event goes out at once, so that not even an instant kill leaves an empty file. */
bool timeline_open(struct timeline *timeline, const char *path, nanos origin, struct error *error)
{
    *timeline = (struct timeline){.origin = origin, .spool = trace_spool_open(path, error)};
    if (!timeline->spool)
        return false;
    group_named(timeline, TIMELINE_OWN_GROUP);
    timeline_flush(timeline, origin);
    return true;
}

static void admit_losses(struct timeline *timeline, nanos now)
{
    const int pid = group_named(timeline, TIMELINE_OWN_GROUP)->pid;
    struct json_writer *json =
        timeline_open_point(timeline, (struct trace_place){pid, pid}, 'i', "events dropped", now);

    json_put_text(json, "s", "g");
    json_open_object(json, "args");
    json_put_integer(json, "count", (int64_t)timeline->dropped);
    timeline_close_event(timeline);
    timeline->dropped = 0;
}

void timeline_flush(struct timeline *timeline, nanos now)
{
    if (timeline->dropped > 0 && trace_spool_has_room(timeline->spool))
        admit_losses(timeline, now);
    trace_spool_send(timeline->spool, &timeline->writer.text);
}

bool timeline_close(struct timeline *timeline, nanos now, struct error *error)
{
    if (timeline->dropped > 0)
        admit_losses(timeline, now);
    trace_write_ending(&timeline->writer);
    for (size_t i = 0; i < timeline->groups.count; i++)
        map_free(&((struct timeline_group *)map_at(&timeline->groups, i))->rows, NULL);
    map_free(&timeline->groups, NULL);
    arena_free(&timeline->arena);
    return trace_spool_close(timeline->spool, &timeline->writer.text, error);
}

struct timeline_row *timeline_find_row(const struct timeline *timeline, const char *group,
                                       const char *name)
{
    const struct timeline_group *found = map_get_text(&timeline->groups, group);

    return found ? map_get_text(&found->rows, name) : NULL;
}

struct timeline_row *timeline_row(struct timeline *timeline, const char *group, const char *name)
{
    struct timeline_row *row = timeline_find_row(timeline, group, name);

    if (row || timeline->row_count == TIMELINE_ROW_LIMIT)
        return row;

    struct timeline_group *owner = group_named(timeline, group);
    row = arena_alloc(&timeline->arena, sizeof *row);
    *row = (struct timeline_row){arena_strdup(&timeline->arena, name), owner->pid};
    map_put_text(&owner->rows, row->name, row);
    timeline->row_count++;
    return row;
}

static bool admits(struct timeline *timeline, const struct timeline_row *row)
{
    const bool admitted = row && trace_spool_has_room(timeline->spool);

    timeline->dropped += !admitted;
    return admitted;
}

static void add_lane(struct timeline *timeline, struct timeline_row *row)
{
    const struct trace_place place = {row->pid, ++timeline->last_id};
    char *name =
        row->lanes.count ? xformat("%s #%zu", row->name, row->lanes.count + 1) : xstrdup(row->name);

    *arena_push(&timeline->arena, &row->lanes) = (struct lane){LONG_AGO, place.tid};
    trace_write_name(&timeline->writer, "thread", place, name, 0);
    free(name);
}

bool timeline_place(struct timeline *timeline, struct timeline_row *row, nanos start, nanos end,
                    struct trace_place *place)
{
    size_t lane = 0;

    if (start < timeline->origin || end < start || !admits(timeline, row))
        return false;
    while (lane < row->lanes.count && row->lanes.items[lane].busy_until > start)
        lane++;
    if (lane == TIMELINE_LANE_LIMIT) {
        timeline->dropped++;
        return false;
    }
    if (lane == row->lanes.count)
        add_lane(timeline, row);
    /* A span of no length keeps its lane for a moment, or it would seem to hold the next. */
    row->lanes.items[lane].busy_until = end + (end == start);
    *place = (struct trace_place){row->pid, row->lanes.items[lane].tid};
    return true;
}

struct json_writer *timeline_open_span(struct timeline *timeline, struct trace_place place,
                                       const char *name, nanos start, nanos end)
{
    trace_span_open(&timeline->writer, name, CATEGORY, place, start - timeline->origin,
                    end - timeline->origin);
    return &timeline->writer.json;
}

struct json_writer *timeline_open_point(struct timeline *timeline, struct trace_place place,
                                        char phase, const char *name, nanos time)
{
    trace_event_open(&timeline->writer, phase, name, CATEGORY, place,
                     time > timeline->origin ? time - timeline->origin : 0);
    return &timeline->writer.json;
}

void timeline_close_event(struct timeline *timeline)
{
    trace_event_close(&timeline->writer);
    if (timeline->writer.text.length >= PARCEL_BYTES)
        trace_spool_send(timeline->spool, &timeline->writer.text);
}

void timeline_add_span(struct timeline *timeline, struct timeline_row *row, nanos start, nanos end)
{
    struct trace_place place;

    if (!timeline_place(timeline, row, start, end, &place))
        return;
    timeline_open_span(timeline, place, row->name, start, end);
    timeline_close_event(timeline);
}

void timeline_add_instant(struct timeline *timeline, struct timeline_row *row, const char *name,
                          nanos time, const char *text)
{
    if (!admits(timeline, row))
        return;
    if (row->lanes.count == 0)
        add_lane(timeline, row);

    const struct trace_place place = {row->pid, row->lanes.items[0].tid};
    struct json_writer *json = timeline_open_point(timeline, place, 'i', name, time);
    json_put_text(json, "s", "t");
    if (text) {
        json_open_object(json, "args");
        json_put_text(json, "text", text);
    }
    timeline_close_event(timeline);
}

void counter_set_put(struct counter_set *set, double value, const char *key, ...)
{
    char text[KEY_BYTES];
    va_list args;

    if (!isfinite(value) || set->time < set->timeline->origin)
        return;
    if (!set->series) {
        if (!admits(set->timeline, set->row))
            return;

        const struct trace_place place = {set->row->pid, set->row->pid};
        set->series = timeline_open_point(set->timeline, place, 'C', set->row->name, set->time);
        json_open_object(set->series, "args");
    }
    va_start(args, key);
    vsnprintf(text, sizeof text, key, args);
    va_end(args);
    json_put_rounded(set->series, text, value, fabs(value) >= 1 ? 3 : 9);
}

void counter_set_end(struct counter_set *set)
{
    if (set->series)
        timeline_close_event(set->timeline);
    set->series = NULL;
}
