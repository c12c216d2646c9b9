#include "source/openpilot/decoder.h"

#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/body.h"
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
    service->duty = type->duty;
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
    channel->service = service_add(decoder->model, name);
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
    model->services.source = source->name;
    joiner_init(&decoder->joiner, model);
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

/* A log names no publishers, and a queue's may be dead or in another pid namespace. */
static void guess_publisher(const struct watchlist *list, const struct channel *channel)
{
    const char *name = channel->type ? channel->type->publisher : NULL;

    for (size_t i = 0; name && !channel->publisher_traced && i < list->watches.count; i++) {
        const struct watch *watch = &list->watches.items[i];

        if (watch->origin == WATCH_MANAGER && watch->pid > 0 && strcmp(watch->name, name) == 0) {
            channel->service->publisher_pid = watch->pid;
            text_replace(&channel->service->publisher, name);
            return;
        }
    }
}

void decoder_settle(struct decoder *decoder)
{
    for (size_t i = 0; decoder->publishers_stale && i < decoder->channels.count; i++)
        guess_publisher(&decoder->model->watchlist, map_at(&decoder->channels, i));
    decoder->publishers_stale = false;
    joiner_settle(&decoder->joiner);
    services_end_round(decoder->model);
}
