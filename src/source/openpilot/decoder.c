#include "source/openpilot/decoder.h"

#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/body.h"
#include "source/openpilot/daemons.h"
#include "source/openpilot/message_listener.h"
#include "source/openpilot/message_schema.h"

static void set_type(struct channel *channel, const struct service_type *type)
{
    struct service *service = channel->service;

    if (!type || type == channel->type)
        return;
    channel->type = type;
    channel->body = body_for_tag(type->tag);
    service->expected_hz = type->hz;
    service->checks = type->checks;
    service->runs_parked = type->runs_parked;
    service->ignores_validity = type->ignores_validity;
    service->loop_limit_ms = type->loop_limit_ms;
    service_drop_reports(service);
    if (channel->body)
        body_declare_reports(channel->body, service);
}

struct channel *decoder_channel_named(struct decoder *decoder, const char *name)
{
    struct channel *channel = map_get_text(&decoder->channels, name);

    if (channel || decoder->channels.count == CHANNEL_LIMIT)
        return channel;
    channel = xcalloc(1, sizeof *channel);
    channel->service = bus_add_service(decoder->bus, name, decoder->model->now);
    decoder->wiring_stale = true;
    set_type(channel, catalog_by_name(name));
    map_put_text(&decoder->channels, channel->service->name, channel);
    return channel;
}

/* NULL for what is no service, and beyond the limits. */
static struct channel *channel_tagged(struct decoder *decoder, unsigned tag)
{
    if (tag >= TAG_LIMIT || tag == TAG_INIT_DATA || tag == TAG_SENTINEL)
        return NULL;
    if (!decoder->by_tag[tag]) {
        char name[SERVICE_NAME_SIZE];

        message_schema_service(decoder->model->schema, tag, name);
        decoder->by_tag[tag] = decoder_channel_named(decoder, name);
    }
    return decoder->by_tag[tag];
}

struct decoder *decoder_create(struct model *model, const struct source_state *source)
{
    struct decoder *decoder = xcalloc(1, sizeof *decoder);

    decoder->model = model;
    decoder->bus = bus_add(model, source);
    joiner_init(&decoder->joiner, model, decoder->bus);
    for (size_t i = 0; i < catalog_size; i++)
        if (catalog[i].always_captured)
            decoder_channel_named(decoder, catalog[i].name)->service->always_captured = true;
    return decoder;
}

static void free_channel(void *value)
{
    struct channel *channel = value;

    free(channel->alert);
    free(channel);
}

void decoder_free(struct decoder *decoder)
{
    map_free(&decoder->channels, free_channel);
    joiner_free(&decoder->joiner);
    free(decoder);
}

/* The first message settles what a channel is. Returns how to read this one's body, or NULL. */
static const struct body *identify(struct channel *channel, const struct envelope *envelope)
{
    if (!channel->identified)
        set_type(channel, catalog_by_tag(envelope->tag));
    channel->identified = true;
    channel->tag = envelope->tag;
    return channel->body && channel->body->tag == envelope->tag ? channel->body : NULL;
}

static void read_body(body_reader *reader, struct decoder *decoder, struct channel *channel,
                      const struct envelope *envelope)
{
    reader(&(struct delivery){
        .decoder = decoder,
        .model = decoder->model,
        .channel = channel,
        .service = channel->service,
        .envelope = envelope,
        .body = capnp_struct_at(&envelope->event, 0),
    });
}

void decoder_receive(struct decoder *decoder, struct channel *channel,
                     const struct envelope *envelope, uint32_t length)
{
    const struct body *body = identify(channel, envelope);

    service_receive(decoder->model, channel->service, envelope->stamp, length, envelope->valid);
    if (body)
        read_body(body->read, decoder, channel, envelope);
    message_hand_out(decoder->model, channel->service, envelope, length);
}

void decoder_recall(struct decoder *decoder, struct channel *channel,
                    const struct envelope *envelope)
{
    const struct body *body = identify(channel, envelope);

    if (service_recall(decoder->model, channel->service, envelope->stamp) && body && body->recall)
        read_body(body->recall, decoder, channel, envelope);
}

void decoder_receive_by_tag(struct decoder *decoder, const struct envelope *envelope,
                            uint32_t length)
{
    struct channel *channel = channel_tagged(decoder, envelope->tag);

    if (channel)
        decoder_receive(decoder, channel, envelope, length);
}

void decoder_recall_by_tag(struct decoder *decoder, const struct envelope *envelope)
{
    struct channel *channel = channel_tagged(decoder, envelope->tag);

    if (channel) {
        channel->service->present = true;
        decoder_recall(decoder, channel, envelope);
    }
}

/* 0 if the manager lists no such process, or there is no manager. */
static int managed_pid(const struct watchlist *list, const char *name)
{
    for (size_t i = 0; i < list->watches.count; i++) {
        const struct watch *watch = &list->watches.items[i];

        if (watch->origin == WATCH_MANAGER && strcmp(watch->name, name) == 0)
            return watch->pid;
    }
    return 0;
}

static struct node *daemon_named(const struct decoder *decoder, const char *name)
{
    return bus_daemon(decoder->model, decoder->bus, name,
                      managed_pid(&decoder->model->watchlist, name));
}

/* A log names no publishers, and a queue's may be dead or in another pid namespace. */
static void guess_publisher(const struct decoder *decoder, const struct channel *channel)
{
    const char *name = channel->type ? channel->type->publisher : NULL;

    if (name && !channel->publisher_traced &&
        (managed_pid(&decoder->model->watchlist, name) > 0 ||
         !service_publisher_pid(channel->service)))
        service_set_publisher(channel->service, daemon_named(decoder, name));
}

static void guess_readers(const struct decoder *decoder, const struct channel *channel)
{
    port_list *readers = &channel->service->link->readers;

    if (!channel->type || (readers->count > 0 && !isnan(readers->items[0].backlog)))
        return;
    readers->count = 0;
    for (const struct daemon_type *daemon = daemon_types; daemon->name; daemon++)
        if (text_index(daemon->inputs, channel->type->name) >= 0)
            *array_push(readers) = (struct port){daemon_named(decoder, daemon->name), NAN};
}

void decoder_rewire(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->channels.count; i++) {
        guess_publisher(decoder, map_at(&decoder->channels, i));
        guess_readers(decoder, map_at(&decoder->channels, i));
    }
    bus_rewire(decoder->bus);
    decoder->wiring_stale = false;
}

void decoder_settle(struct decoder *decoder)
{
    if (decoder->wiring_stale)
        decoder_rewire(decoder);
    joiner_settle(&decoder->joiner);
    bus_end_round(decoder->model, decoder->bus);
}
