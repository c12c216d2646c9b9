#include "monitor/session/message_track.h"

#include "base/text.h"
#include "model/topology/bus.h"
#include "monitor/session/session_kind.h"
#include "source/openpilot/catalog.h"
#include "source/openpilot/log/rlog_file.h"
#include "source/openpilot/message_listener.h"

enum {
    KEPT_LIMIT = 2048,
    KEPT_BYTE_LIMIT = 32 << 20,
};

struct message_track {
    struct message_listener listener;
    struct session *session;
    char *service, *source;
    struct ring kept; /* of struct kept_message */
    size_t kept_bytes;

    const struct recording *recording; /* NULL when live, and then so is the rest unused */
    bool has_tag[TAG_LIMIT];
    nanos from;          /* parts that end before this offset were passed over */
    nanos dropped_until; /* no message is left for the frames before this offset */
    size_t next_part;
    struct recording_part part;
    struct rlog_file file;
};

static size_t bytes_of(const struct kept_message *message)
{
    return message->envelope.event.segment.message_length;
}

static void release(struct message_track *track, struct kept_message *message)
{
    track->kept_bytes -= bytes_of(message);
    free(message->bytes);
}

static void drop_oldest(struct message_track *track)
{
    release(track, ring_at(&track->kept, 0));
    ring_drop_oldest(&track->kept, 1);
}

/* Whether a frame was made at `from` or later, and before `to`. */
static bool has_frame_between(const struct session *session, nanos from, nanos to)
{
    if (session->state.first == session->state.end)
        return false;

    const nanos offset = session_moment(session, session_index_at(session, to - 1)).offset;
    return offset >= from && offset < to;
}

/* A message takes the place of the one before it, unless a frame shows that one. */
static void hear(struct message_listener *listener, const struct heard_message *heard)
{
    struct message_track *track = (struct message_track *)listener;
    const struct capnp_segment *whole = &heard->envelope->event.segment;
    struct kept_message *message = ring_newest(&track->kept);
    const nanos offset = message ? nanos_max(message->offset, heard->offset) : heard->offset;
    uint8_t *bytes = memcpy(xmalloc(whole->message_length), whole->message, whole->message_length);

    if (message && !has_frame_between(track->session, message->offset, offset))
        release(track, message);
    else
        message = ring_push(&track->kept);
    *message =
        (struct kept_message){offset, bytes, .is_cut = whole->message_length < heard->length};
    envelope_open(bytes, whole->message_length, &message->envelope);
    track->kept_bytes += bytes_of(message);
    while (track->kept.count == KEPT_LIMIT ||
           (track->kept_bytes > KEPT_BYTE_LIMIT && track->kept.count > 2)) {
        drop_oldest(track);
        track->dropped_until = ((const struct kept_message *)ring_at(&track->kept, 0))->offset;
    }
}

static bool wants(const struct message_listener *listener, const struct service *service,
                  unsigned tag)
{
    const struct message_track *track = (const struct message_track *)listener;

    (void)tag;
    return text_equal(service->name, track->service) &&
           text_equal(service->bus->pipeline->source->name, track->source);
}

static void forget_all(struct message_track *track)
{
    while (track->kept.count > 0)
        drop_oldest(track);
    rlog_file_close(&track->file);
}

struct message_track *message_track_open(struct session *session, const struct service_row *service,
                                         struct error *why)
{
    const struct message_schema *schema = session->config->monitor.schema;
    struct attention *attention = session_attention(session);
    char name[SERVICE_NAME_SIZE];

    if (!attention && !(session->recording && session->recording->part)) {
        error_set(why, "this file has figures, and not the messages behind them");
        return NULL;
    }
    if (!schema || !schema->event) {
        error_set(why, "%s", schema ? schema->problem.text : "there is no schema");
        return NULL;
    }

    struct message_track *track = xmalloc(sizeof *track);
    *track = (struct message_track){
        .listener = {wants, hear, .wants_past = true},
        .session = session,

        .kept = RING_OF(struct kept_message, KEPT_LIMIT),
        .recording = session->recording,
        .from = NEVER,
    };
    text_replace(&track->service, service->name);
    text_replace(&track->source, service->source);
    if (attention)
        *array_push(&attention->listeners) = &track->listener;
    for (unsigned tag = 0; tag < TAG_LIMIT && !attention; tag++)
        track->has_tag[tag] = text_equal(message_schema_service(schema, tag, name), service->name);
    return track;
}

void message_track_close(struct message_track *track)
{
    struct attention *attention = session_attention(track->session);

    for (size_t i = 0; attention && i < attention->listeners.count; i++)
        if (attention->listeners.items[i] == &track->listener)
            attention->listeners.items[i] =
                attention->listeners.items[--attention->listeners.count];
    forget_all(track);
    ring_free(&track->kept);
    free(track->service);
    free(track->source);
    free(track);
}

const struct message_schema *message_track_schema(const struct message_track *track)
{
    return track->session->config->monitor.schema;
}

bool message_track_is_redacted(const struct message_track *track)
{
    return track->session->config->monitor.redacted;
}

/* Returns false if no part is left that begins by that offset. */
static bool open_next_part(struct message_track *track, nanos until)
{
    const struct recording *recording = track->recording;
    struct recording_part part;
    struct error ignored; /* the session has the same file, and reports it */

    if (!recording->part(recording, track->next_part, &part) ||
        part.period.from - recording->start > until)
        return false;
    track->next_part++;
    track->part = part;
    if (part.period.to - recording->start >= track->from)
        rlog_file_open(&track->file, part.path, &ignored);
    return true;
}

/* Returns false once all that was sent by that offset has been read. */
static bool read_on(struct message_track *track, nanos until)
{
    const struct kept_message *newest = ring_newest(&track->kept);
    struct rlog_message message;

    if (newest && newest->offset > until)
        return false;
    if (!track->file.stream)
        return open_next_part(track, until);
    if (!rlog_file_next(&track->file, &message)) {
        rlog_file_close(&track->file);
        return true;
    }

    const struct envelope *envelope = &message.envelope;
    if (envelope->tag < TAG_LIMIT && track->has_tag[envelope->tag] &&
        envelope->stamp >= track->part.period.from && envelope->stamp <= track->part.period.to)
        hear(&track->listener, &(struct heard_message){envelope, message.length,
                                                       envelope->stamp - track->recording->start});
    return true;
}

/* A long route's frames lie far apart, and reading back over all of them would take too long. */
static nanos offset_before(const struct session *session, size_t index, size_t frames)
{
    const nanos reach = (nanos)frames * session->config->monitor.sources.frame_period;

    return nanos_max(session_moment(session, index).offset - reach, 0);
}

bool message_track_seek(struct message_track *track, size_t index, size_t history)
{
    const struct session *session = track->session;

    if (!track->recording)
        return !track->listener.wants_past;

    const nanos present = session_moment(session, index).offset;
    const nanos deadline = clock_now(&system_clock) + SESSION_SLICE;
    /* Half as much again, so that stepping back does not start over at each frame. */
    const nanos from = offset_before(session, index, history + history / 2);
    const nanos read_until = track->part.period.to - track->recording->start;
    if (offset_before(session, index, history) < track->from || present < track->dropped_until ||
        from > nanos_max(read_until, track->from)) {
        forget_all(track);
        track->from = from;
        track->dropped_until = 0;
        track->next_part = 0;
        track->part = (struct recording_part){0};
    }
    while (read_on(track, present))
        if (clock_now(&system_clock) >= deadline)
            return false;
    return true;
}

const struct kept_message *message_track_at(const struct message_track *track, size_t index)
{
    const struct session_state *state = &track->session->state;

    if (index < state->first || index >= state->end)
        return NULL;

    const size_t after =
        ring_first_after(&track->kept, session_moment(track->session, index).offset);
    return after > 0 ? ring_at(&track->kept, after - 1) : NULL;
}
