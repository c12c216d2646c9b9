#include "source/openpilot/tap.h"

#include "base/bytes.h"
#include "base/text.h"
#include "model/system/thread_owner.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/message_listener.h"

enum {
    PACKET_BYTES = 48,
    PACKET_FRAME_ID = 16,
    PACKET_FRAME_START = 24,
    CAMERA_HZ = 20,
};

/* One pass over a tap's records. */
struct visit {
    struct tap_context *context;
    struct tap *tap;
    bool recalling;
};

static bool names_frame_queue(const char *name)
{
    return text_starts_with(name, FRAME_QUEUE_PREFIX);
}

static bool is_packet(const struct queue_record *record)
{
    return record->length == PACKET_BYTES;
}

static bool is_event(const struct queue_record *record)
{
    struct envelope envelope;

    return capnp_message_size(record->bytes, record->available) == record->length &&
           envelope_open(record->bytes, record->available, &envelope);
}

static queue_recogniser *recogniser_for(const char *name)
{
    return names_frame_queue(name) ? is_packet : is_event;
}

bool tap_holds_messages(struct tap_context *context, const struct queue *queue, const char *name)
{
    return queue_find_newest(queue, queue->position, &context->scratch, recogniser_for(name)) !=
           queue->position;
}

/* A message stamped since this poll read the clock is the next poll's: no age is ever negative. */
static bool is_premature(const struct tap_context *context, nanos stamp)
{
    const struct model *model = context->decoder->model;
    const nanos since_boot = model->now + model->boot_offset;

    return (stamp > model->now && stamp <= clock_now(context->clock)) ||
           (stamp > since_boot && stamp <= context->clock->read(context->clock, TIME_BOOT));
}

static void take_raw(const struct visit *visit, const struct queue_record *record, nanos stamp)
{
    struct model *model = visit->context->decoder->model;
    struct service *service = visit->tap->channel->service;

    if (visit->recalling) {
        service_recall(model, service, stamp);
        return;
    }
    service_receive(model, service, stamp, record->length, true);
    if (stamp > 0)
        service_receive_frame_id(model, service, load_u32(record->bytes + PACKET_FRAME_ID));
}

static bool take_record(const struct queue_record *record, void *context)
{
    const struct visit *visit = context;
    struct tap *tap = visit->tap;
    struct envelope envelope = {0};
    const bool is_raw =
        tap->carries_frames || !envelope_open(record->bytes, record->available, &envelope);

    if (tap->carries_frames && is_packet(record))
        envelope.stamp = stamp_from(load_u64(record->bytes + PACKET_FRAME_START));
    if (!visit->recalling && is_premature(visit->context, envelope.stamp))
        return false;
    if (is_raw)
        take_raw(visit, record, envelope.stamp);
    else if (visit->recalling)
        decoder_recall(visit->context->decoder, tap->channel, &envelope);
    else
        decoder_receive(visit->context->decoder, tap->channel, &envelope, record->length);
    return true;
}

static void note_overrun(const struct tap_context *context, const struct tap *tap)
{
    tap->channel->service->overruns++;
    service_lose_track(context->decoder->model, tap->channel->service);
}

static void recall_newest(struct tap_context *context, struct tap *tap)
{
    const uint64_t end = tap->queue.position;

    tap->queue.position = queue_find_newest(&tap->queue, end, &context->scratch,
                                            recogniser_for(tap->channel->service->name));
    queue_read(&tap->queue, end, &context->scratch, take_record,
               &(struct visit){context, tap, .recalling = true});
    tap->queue.position = end;
}

void tap_attach(struct tap_context *context, struct tap *tap, struct channel *channel,
                enum tap_start start)
{
    struct service *service = channel->service;
    const nanos known = service->last_sent_at;

    tap->channel = channel;
    tap->carries_frames = names_frame_queue(service->name);
    if (!queue_load_header(&tap->queue, &tap->header))
        tap->header = (struct queue_header){0};
    if (text_starts_with(service->name, FRAME_QUEUE_PREFIX "camerad_"))
        service->expected_hz = CAMERA_HZ;
    service->present = true;
    service_lose_track(context->decoder->model, service);
    if (start == TAP_AT_END) {
        recall_newest(context, tap);
    } else {
        service_expect_readers(context->decoder->model, service);
        service->overruns += queue_cycle(tap->queue.position) > 0;
        tap->queue.position = queue_find_oldest(&tap->queue, tap->queue.position, &context->scratch,
                                                recogniser_for(service->name));
    }
    if (!channel->carrier || service->last_sent_at > known)
        channel->carrier = tap;
}

void tap_detach(struct tap *tap)
{
    struct service *service = tap->channel->service;

    queue_close(&tap->queue);
    array_free(&tap->slots);
    if (tap->channel->carrier != tap)
        return;
    tap->channel->carrier = NULL;
    service->slots.total = service->slots.used = -1;
    service->link->readers.count = 0;
}

/*
 * A new publisher clears the table of readers. So does a subscriber that finds it full. Returns
 * whether the table has changed.
 */
static bool note_changes(struct model *model, const struct tap *tap,
                         const struct queue_header *header)
{
    const struct queue_header *before = &tap->header;
    struct service *service = tap->channel->service;
    const bool has_new_writer = header->writer_id != before->writer_id;
    const bool first_replaced =
        before->first_reader_id != 0 && header->first_reader_id != before->first_reader_id;
    const bool evicted = !has_new_writer && (header->reader_count < before->reader_count ||
                                             (first_replaced && before->reader_count > 0));

    if (has_new_writer)
        service_expect_readers(model, service);
    if (has_new_writer && before->writer_id != 0)
        event_add(model, EVENT_PUBLISHER_RESTART, model->now, service->name,
                  "%s has a new publisher", service->name);
    if (evicted)
        event_add(model, EVENT_READER_RESET, model->now, service->name,
                  "%s evicted its readers, with %u of %u slots taken", service->name,
                  (unsigned)before->reader_count, (unsigned)tap->queue.layout.slots);
    if (tap->channel->carrier == tap) {
        service->slots.total = (int)tap->queue.layout.slots;
        service_count_slots(model, service, (int)header->reader_count, evicted);
    }
    return evicted || header->reader_count != before->reader_count;
}

/* One pass over what a queue held before a listener came. */
struct retelling {
    struct message_listener *listener;
    const struct model *model;
    const struct service *service;
};

static bool retell_record(const struct queue_record *record, void *context)
{
    const struct retelling *retelling = context;
    struct envelope envelope;

    if (envelope_open(record->bytes, record->available, &envelope))
        listener_hear_past(retelling->listener, retelling->model, retelling->service, &envelope,
                           record->length);
    return true;
}

static void retell_past(struct tap_context *context, const struct tap *tap)
{
    const struct channel *channel = tap->channel;
    const struct model *model = context->decoder->model;
    struct message_listener *listener = listener_of_past(model, channel->service, channel->tag);

    if (!listener || tap->carries_frames || channel->carrier != tap)
        return;

    struct queue past = tap->queue;
    past.heads_only = false;
    past.position = queue_find_oldest(&past, tap->queue.position, &context->scratch, is_event);
    queue_read(&past, tap->queue.position, &context->scratch, retell_record,
               &(struct retelling){listener, model, channel->service});
    listener->wants_past = false;
}

static bool needs_only_heads(const struct model *model, const struct channel *channel)
{
    return channel->identified && !channel->body &&
           !message_is_wanted(model, channel->service, channel->tag);
}

bool tap_poll(struct tap_context *context, struct tap *tap)
{
    struct visit visit = {context, tap, .recalling = false};
    enum queue_result result = QUEUE_OVERRUN;
    struct queue_header header;

    retell_past(context, tap);
    /* After an overrun the rest of the ring is worth a second try, but a race is not. */
    for (int attempt = 0; attempt < 2 && result == QUEUE_OVERRUN; attempt++) {
        if (!queue_load_header(&tap->queue, &header))
            return false;
        context->peers_changed |= note_changes(context->decoder->model, tap, &header);
        tap->header = header;
        if (header.write_pointer != tap->queue.position)
            tap->channel->carrier = tap;
        tap->queue.heads_only = needs_only_heads(context->decoder->model, tap->channel);
        result =
            queue_read(&tap->queue, header.write_pointer, &context->scratch, take_record, &visit);
        if (result == QUEUE_OVERRUN)
            note_overrun(context, tap);
    }
    return result != QUEUE_DAMAGED;
}

static const struct process *owner_of(struct model *model, uint64_t id)
{
    const int tid = pid_space_local(&model->watchlist.space, (int32_t)(uint32_t)id);

    return tid > 0 ? thread_owner_ask(model, tid) : NULL;
}

static struct node *daemon_of(const struct model *model, struct bus *bus,
                              const struct process *process)
{
    return bus_daemon(model, bus, process->row.name ? process->row.name : "?", process->row.pid);
}

/* Returns when that slot's reader was last seen to move. */
static nanos follow_slot(struct tap *tap, size_t slot, const struct queue_reader *reader, nanos now)
{
    if (slot == tap->slots.count)
        *array_push(&tap->slots) = (struct slot_watch){0};

    struct slot_watch *watch = &tap->slots.items[slot];
    const nanos moved_at = watch->position != reader->position ? now : watch->moved_at;

    *watch =
        (struct slot_watch){reader->id, reader->position, watch->id == reader->id ? moved_at : 0};
    return watch->moved_at;
}

void tap_trace_peers(struct tap_context *context, struct tap *tap)
{
    struct model *model = context->decoder->model;
    struct service *service = tap->channel->service;
    const struct process *publisher = owner_of(model, tap->header.writer_id);
    struct queue_reader readers[QUEUE_SLOT_LIMIT];
    const size_t count = queue_load_readers(&tap->queue, readers);

    tap->channel->publisher_traced = publisher != NULL;
    if (publisher)
        service_set_publisher(service, daemon_of(model, service->bus, publisher));
    service->slots.total = (int)tap->queue.layout.slots;
    service_count_slots(model, service, (int)count, false);
    service->link->capacity = tap->queue.layout.ring_bytes;
    service->link->readers.count = 0;
    for (size_t i = 0; i < count; i++) {
        const struct process *process = owner_of(model, readers[i].id);
        const nanos read_at = follow_slot(tap, i, &readers[i], model->now);

        if (process)
            *array_push(&service->link->readers) = (struct port){
                .node = daemon_of(model, service->bus, process),
                .backlog = (double)readers[i].backlog,
                .read_at = read_at,
                .overrun = readers[i].overrun,
            };
    }
    service->slots.abandoned = model->watchlist.space.origin == PIDS_OURS
                                   ? (int)(count - service->link->readers.count)
                                   : 0;
}
