#include "source/openpilot/rlog.h"

#include "model/topology/service_intake.h"
#include "source/openpilot/decoder.h"
#include "source/openpilot/rlog_sorter.h"

enum {
    SEGMENT_LIMIT = 2048,
    ROUTE_HOURS_LIMIT = 48,
    EVENT_DATA_LIMIT = 64, /* bytes; an Event has 16, and forks have added little */
};

/* More than this between two segments, and one is missing. */
#define SEAM_LIMIT SECOND
/* In an unsorted log some services' last messages fall into the next segment; at most this much. */
#define RAGGED_LIMIT (2 * SECOND)

struct route {
    struct recording recording;
    ARRAY(struct segment) segments;
    bool thinned;
};

struct player {
    struct source source;
    const struct route *route;
    struct source_state *state;
    struct decoder *decoder;
    struct sorter sorter;
    size_t segment; /* that the last poll was in, or after */
};

static void feed_until(struct player *player, nanos time)
{
    for (struct held_message message; sorter_next(&player->sorter, time, &message);)
        decoder_receive_by_tag(player->decoder, &message.envelope, message.length);
}

/* Nothing is known of the time between segments that do not meet, so nothing is late in it. */
static void follow_segments(struct player *player, struct model *model)
{
    const struct route *route = player->route;

    for (;; player->segment++) {
        const struct segment *current = &route->segments.items[player->segment];
        const nanos next = player->segment + 1 < route->segments.count ? current[1].start : NEVER;
        const bool meets_next = next - current->end <= SEAM_LIMIT;
        const nanos ragged = nanos_min(current->disorder, RAGGED_LIMIT);

        player->decoder->bus->complete_until = meets_next ? NEVER : current->end - ragged;
        if (!meets_next && model->now > current->end) {
            feed_until(player, current->end);
            model->last_gap = model->now;
        }
        if (model->now < next)
            return;
    }
}

static void player_poll(struct source *source, struct model *model)
{
    struct player *player = (struct player *)source;

    follow_segments(player, model);
    bus_begin_round(model, player->decoder->bus);
    feed_until(player, model->now);
    decoder_settle(player->decoder);
    if (player->sorter.failure.text[0])
        source_state_set(player->state, SOURCE_ERROR, "%s", player->sorter.failure.text);
}

static void player_close(struct source *source)
{
    struct player *player = (struct player *)source;

    sorter_free(&player->sorter);
    decoder_free(player->decoder);
    free(player);
}

static void describe(const struct route *route, struct source_state *state)
{
    const struct segment *segments = route->segments.items, *flawed = NULL;
    struct strbuf text = {0};

    for (size_t i = route->segments.count; i-- > 0;)
        flawed = segments[i].flaw ? &segments[i] : flawed;
    strbuf_format(&text, "%zu segment%s", route->segments.count,
                  route->segments.count > 1 ? "s" : "");
    if (route->thinned)
        strbuf_add_text(&text, ", thinned: rates are not judged");
    if (flawed)
        strbuf_format(&text, "; %s (%s)", flawed->flaw, flawed->path);
    source_state_set(state, SOURCE_AVAILABLE, "%s", text.data);
    strbuf_free(&text);
}

static struct source *route_play(const struct recording *recording, struct model *model)
{
    static const struct source_ops ops = {.poll = player_poll, .close = player_close};
    const struct route *route = (const struct route *)recording;
    struct player *player = xmalloc(sizeof *player);

    *player = (struct player){
        .source = {&ops, .wants_polls = true},
        .route = route,
        .state = source_state_add(model, SOURCE_FILE, route->thinned ? "qlog" : "rlog"),
        .sorter = {.segments = route->segments.items, .segment_count = route->segments.count},
    };
    player->sorter.schema = model->schema;
    player->decoder = decoder_create(model, player->state);
    player->decoder->reports_processes = true;
    player->decoder->bus->thinned = route->thinned;
    describe(route, player->state);
    return &player->source;
}

static bool route_part(const struct recording *recording, size_t index, struct recording_part *part)
{
    const struct route *route = (const struct route *)recording;

    if (index >= route->segments.count)
        return false;

    const struct segment *segment = &route->segments.items[index];
    *part = (struct recording_part){segment->path, {segment->start, segment->end}};
    return true;
}

static void route_close(struct recording *recording)
{
    struct route *route = (struct route *)recording;

    for (size_t i = 0; i < route->segments.count; i++)
        segment_free(&route->segments.items[i]);
    array_free(&route->segments);
    free(route);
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

static bool survey_segments(struct route *route, const char *const *paths, size_t count,
                            struct error *error)
{
    if (count == 0 || count > SEGMENT_LIMIT)
        return failed(error, "cannot join %zu logs: a route has 1 to %d", count, SEGMENT_LIMIT);
    for (size_t i = 0; i < count; i++) {
        struct segment segment;

        if (!segment_survey(&segment, paths[i], error))
            return false;
        *array_push(&route->segments) = segment;
    }
    return true;
}

static struct recording *route_open(const char *const *paths, size_t count, struct error *error)
{
    struct route *route = xcalloc(1, sizeof *route);

    route->recording =
        (struct recording){.play = route_play, .part = route_part, .close = route_close};
    if (survey_segments(route, paths, count, error) && join_segments(route, error))
        return &route->recording;
    route_close(&route->recording);
    return NULL;
}

static bool recognise(const uint8_t *head, size_t length)
{
    struct envelope envelope;

    return envelope_open(head, length, &envelope) &&
           capnp_message_size(head, length) <= RLOG_MESSAGE_LIMIT &&
           envelope.event.data_bytes <= EVENT_DATA_LIMIT && envelope.event.pointer_count > 0;
}

const struct recording_format rlog_format = {"rlog", recognise, route_open};
