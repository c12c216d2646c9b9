#include "source/openpilot/log/rlog_sorter.h"

#include "source/openpilot/body/body.h"
#include "source/openpilot/message_schema.h"

/* Enough for a whole segment in any order. Beyond it, messages are handed out late. */
enum {
    HELD_BYTES_LIMIT = 64 << 20
};

static bool goes_before(const struct held_message *a, const struct held_message *b)
{
    return a->time != b->time ? a->time < b->time : a->order < b->order;
}

static void heap_push(struct sorter *sorter, const struct held_message *message)
{
    size_t place = sorter->heap.count;

    array_reserve(&sorter->heap, ++sorter->heap.count);
    for (struct held_message *items = sorter->heap.items;
         place > 0 && goes_before(message, &items[(place - 1) / 2]); place = (place - 1) / 2)
        items[place] = items[(place - 1) / 2];
    sorter->heap.items[place] = *message;
    sorter->held_bytes += sizeof *message + message->kept;
}

static struct held_message heap_pop(struct sorter *sorter)
{
    struct held_message *items = sorter->heap.items;
    const size_t count = --sorter->heap.count;
    const struct held_message first = items[0], last = items[count];
    size_t place = 0;

    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && goes_before(&items[child + 1], &items[child]);
        if (!goes_before(&items[child], &last))
            break;
        items[place] = items[child];
    }
    items[place] = last;
    sorter->held_bytes -= sizeof first + first.kept;
    return first;
}

/* A stray takes the time of the messages around it. */
static void hold(struct sorter *sorter, const struct rlog_message *message)
{
    const struct envelope *envelope = &message->envelope;
    const bool is_stray = !segment_covers(&sorter->segments[sorter->opened - 1], envelope->stamp);
    struct held_message held = {
        .time = is_stray ? sorter->latest : envelope->stamp,
        .order = sorter->read_count++,
        .envelope = {envelope->stamp, envelope->tag, .valid = envelope->valid},
        .length = message->length,
    };

    if (body_for_tag(envelope->tag) || message_schema_follows(sorter->schema, envelope->tag)) {
        held.kept = message->length;
        held.bytes = memcpy(xmalloc(held.kept), message->bytes, held.kept);
        envelope_open(held.bytes, held.kept, &held.envelope);
    }
    if (held.time > sorter->latest && envelope->tag != TAG_INIT_DATA)
        sorter->latest = held.time;
    heap_push(sorter, &held);
}

/* Whether a message stamped `time` or earlier can still be unread. */
static bool must_read(const struct sorter *sorter, nanos time)
{
    if (sorter->opened < sorter->segment_count && sorter->segments[sorter->opened].start <= time)
        return true;
    return sorter->file.stream &&
           sorter->latest - sorter->segments[sorter->opened - 1].disorder <= time;
}

static void read_one(struct sorter *sorter)
{
    struct rlog_message message;

    if (!sorter->file.stream) {
        const struct segment *segment = &sorter->segments[sorter->opened++];

        sorter->latest = segment->start;
        rlog_file_open(&sorter->file, segment->path, &sorter->failure);
    } else if (rlog_file_next(&sorter->file, &message)) {
        hold(sorter, &message);
    } else {
        rlog_file_close(&sorter->file);
    }
}

/* The time of the next message to hand out, if nothing earlier turns up. */
static nanos horizon(const struct sorter *sorter, nanos now)
{
    return sorter->heap.count > 0 ? nanos_min(sorter->heap.items[0].time, now) : now;
}

bool sorter_next(struct sorter *sorter, nanos now, struct held_message *message)
{
    free(sorter->lent);
    sorter->lent = NULL;
    while (sorter->held_bytes < HELD_BYTES_LIMIT && must_read(sorter, horizon(sorter, now)))
        read_one(sorter);
    if (sorter->heap.count == 0 || sorter->heap.items[0].time > now)
        return false;
    *message = heap_pop(sorter);
    sorter->lent = message->bytes;
    return true;
}

void sorter_give_away(struct sorter *sorter)
{
    sorter->lent = NULL;
}

void sorter_free(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->heap.count; i++)
        free(sorter->heap.items[i].bytes);
    array_free(&sorter->heap);
    free(sorter->lent);
    rlog_file_close(&sorter->file);
}
