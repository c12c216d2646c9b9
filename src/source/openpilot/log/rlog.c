#include "source/openpilot/log/rlog.h"

#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/decoder.h"
#include "source/openpilot/log/rlog_folder.h"
#include "source/openpilot/log/rlog_route.h"
#include "source/openpilot/log/rlog_sorter.h"

enum {
    EVENT_DATA_LIMIT = 64, /* bytes; an Event has 16, and forks have added little */
};

/* In an unsorted log some services' last messages fall into the next segment; at most this much. */
#define RAGGED_LIMIT (2 * SECOND)

struct player {
    struct source source;
    const struct route *route;
    struct source_state *state;
    struct decoder *decoder;
    struct sorter sorter;
    size_t segment; /* that the last poll was in, or after */
    struct origin_row origin;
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
        const bool meets_next = route_continues_after(route, player->segment);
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

/* As on attaching to a running system, the newest of each service gives its age and its state. */
static void recall_skipped(struct player *player)
{
    struct held_message *newest = xcalloc(TAG_LIMIT, sizeof *newest);

    for (struct held_message message;
         sorter_next(&player->sorter, player->route->recording.start - 1, &message);) {
        if (message.envelope.tag >= TAG_LIMIT)
            continue;
        free(newest[message.envelope.tag].bytes);
        newest[message.envelope.tag] = message;
        sorter_give_away(&player->sorter);
    }
    for (size_t tag = 0; tag < TAG_LIMIT; tag++) {
        if (newest[tag].length > 0)
            decoder_recall_by_tag(player->decoder, &newest[tag].envelope);
        free(newest[tag].bytes);
    }
    free(newest);
}

static void player_poll(struct source *source, struct model *model)
{
    struct player *player = (struct player *)source;

    follow_segments(player, model);
    player->origin.segment = player->route->segments.items[player->segment].number;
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

static struct origin_row origin_of(const struct route *route)
{
    const struct segment *labelled = route->segments.items;

    for (size_t i = 1; !labelled->version && i < route->segments.count; i++)
        labelled = &route->segments.items[i];
    return (struct origin_row){
        .version = labelled->version,
        .commit = labelled->commit,
        .branch = labelled->branch,
        .dirty = labelled->dirty,
        .thinned = route->thinned,
        .segment = route->segments.items[0].number,
        .segments = route->numbers,
        .skipped_seconds = to_seconds(route->recording.skipped),
        .flaw = route->flaw,
    };
}

static void describe(const struct route *route, struct source_state *state)
{
    struct strbuf text = {0};

    strbuf_format(&text, "%zu segment%s", route->segments.count, plural(route->segments.count));
    if (route->thinned)
        strbuf_add_text(&text, ", thinned");
    if (route->flaw)
        strbuf_format(&text, "; %s", route->flaw);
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
        .origin = origin_of(route),
    };
    player->sorter.schema = model->schema;
    model->origin = &player->origin;
    player->decoder = decoder_create(model, player->state);
    player->decoder->reports_processes = true;
    player->decoder->bus->thinned = route->thinned;
    describe(route, player->state);
    if (recording->skipped > 0)
        recall_skipped(player);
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
    route_free((struct route *)recording);
    free(recording);
}

static struct recording *route_open(const char *const *paths, size_t count,
                                    const struct reading *reading, struct error *error)
{
    struct route *route = xcalloc(1, sizeof *route);

    route->recording =
        (struct recording){.play = route_play, .part = route_part, .close = route_close};
    if (route_survey(route, paths, count, reading, error))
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

const struct recording_format rlog_format = {"rlog", recognise, route_open, rlog_gathers};
