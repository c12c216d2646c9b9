#include "source/openpilot/log/rlog_route.h"

#include "base/strbuf.h"
#include "source/openpilot/log/rlog_folder.h"

enum {
    SEGMENT_LIMIT = 2048,
    ROUTE_HOURS_LIMIT = 48,
};

/* More than this between two segments, and one is missing. */
#define SEAM_LIMIT SECOND

bool route_continues_after(const struct route *route, size_t segment)
{
    const struct segment *current = &route->segments.items[segment];

    return segment + 1 < route->segments.count && current[1].start - current->end <= SEAM_LIMIT;
}

static void note_flaw(struct route *route, const char *flaw)
{
    if (!route->flaw)
        route->flaw = arena_strdup(&route->arena, flaw);
}

/* A bad log that was found in a folder costs only its own minute. */
static bool survey_segments(struct route *route, const struct found_logs *logs, const char *title,
                            const struct reading *reading, struct error *error)
{
    const size_t count = logs->list.count;

    if (count == 0 || count > SEGMENT_LIMIT)
        return failed(error, "cannot join %zu logs: a route has 1 to %d", count, SEGMENT_LIMIT);
    for (size_t i = 0; i < count; i++) {
        const struct found_log *log = &logs->list.items[i];
        struct segment segment;

        if (reading->progress && count > 1)
            reading->progress("Surveying", title, (double)i / (double)count);
        if (segment_survey(&segment, log->path, error)) {
            segment.number = log->segment;
            *array_push(&route->segments) = segment;
            if (segment.flaw)
                note_flaw(route, arena_format(&route->arena, "%s (%s)", segment.flaw, log->path));
        } else if (log->named) {
            return false;
        } else {
            note_flaw(route, error->text);
        }
    }
    return route->segments.count > 0;
}

static int by_start(const void *left, const void *right)
{
    const struct segment *a = left, *b = right;

    return (a->start > b->start) - (a->start < b->start);
}

/* Neighbours overlap a little, as messages straggle. Two logs of one minute would count twice. */
static bool cover_same_time(const struct segment *earlier, const struct segment *later)
{
    return later->start - earlier->start <= (earlier->end - earlier->start) / 2;
}

static bool join_segments(struct route *route, struct error *error)
{
    struct recording *recording = &route->recording;
    struct segment *segments = route->segments.items;

    qsort(segments, route->segments.count, sizeof *segments, by_start);
    recording->start = segments[0].start;
    for (size_t i = 0; i < route->segments.count; i++) {
        if (i > 0 && cover_same_time(&segments[i - 1], &segments[i]))
            return failed(error, "cannot join %s and %s: they cover the same time",
                          segments[i - 1].path, segments[i].path);
        if (segments[i].end - recording->start > ROUTE_HOURS_LIMIT * 3600 * SECOND)
            return failed(error, "cannot read %s: it ends over %d hours after the route begins",
                          segments[i].path, ROUTE_HOURS_LIMIT);
        if (segments[i].end > recording->end)
            recording->end = segments[i].end;
        if (segments[i].wall_offset)
            recording->wall_offset = segments[i].wall_offset;
        route->thinned |= segments[i].thinned;
    }
    return true;
}

static bool skip_start(struct recording *recording, nanos skip, const char *title,
                       struct error *error)
{
    if (skip > 0 && skip >= recording->end - recording->start)
        return failed(error, "cannot skip %g s of %s: it lasts only %.1f s", to_seconds(skip),
                      title, to_seconds(recording->end - recording->start));
    recording->start += skip;
    recording->skipped = skip;
    return true;
}

static void find_stretches(struct route *route)
{
    struct period stretch = {route->recording.start};

    for (size_t i = 0; i < route->segments.count; i++) {
        const struct segment *segment = &route->segments.items[i];

        stretch.to = nanos_max(stretch.to, segment->end);
        if (route_continues_after(route, i))
            continue;
        if (stretch.to > stretch.from)
            *arena_push(&route->arena, &route->stretches) = stretch;
        if (i + 1 < route->segments.count)
            stretch.from = nanos_max(segment[1].start, nanos_max(stretch.from, stretch.to));
    }
    route->recording.stretches = route->stretches.items;
    route->recording.stretch_count = route->stretches.count;
}

static const char *spell_numbers(struct route *route)
{
    const struct segment *segments = route->segments.items;
    struct strbuf text = {0};
    bool known = true;

    for (size_t i = 0; i < route->segments.count; i++) {
        const int first = segments[i].number;

        known &= first >= 0;
        while (i + 1 < route->segments.count && segments[i + 1].number == segments[i].number + 1)
            i++;
        strbuf_format(&text, "%s%d", text.length > 0 ? "," : "", first);
        if (segments[i].number > first)
            strbuf_format(&text, "-%d", segments[i].number);
    }
    const char *numbers = known ? arena_strdup(&route->arena, text.data) : NULL;
    strbuf_free(&text);
    return numbers;
}

bool route_survey(struct route *route, const char *const *paths, size_t count,
                  const struct reading *reading, struct error *error)
{
    const char *title = count > 0 ? paths[0] : "";
    struct found_logs logs = {0};
    const bool surveyed = rlog_find(&logs, paths, count, error) &&
                          survey_segments(route, &logs, title, reading, error) &&
                          join_segments(route, error) &&
                          skip_start(&route->recording, reading->skip, title, error);

    found_logs_free(&logs);
    if (surveyed) {
        find_stretches(route);
        route->numbers = spell_numbers(route);
    }
    return surveyed;
}

void route_free(struct route *route)
{
    for (size_t i = 0; i < route->segments.count; i++)
        segment_free(&route->segments.items[i]);
    array_free(&route->segments);
    arena_free(&route->arena);
}
