#include "source/openpilot/decoder.h"

#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/body/body.h"
#include "source/openpilot/message_listener.h"
#include "source/openpilot/message_schema.h"
#include "source/openpilot/supervisor.h"
#include "source/openpilot/wiring.h"

#define STRIDE_TOLERANCE 0.1
#define INTERVALS_TO_BE_STEADY 3

static void set_type(struct channel *channel, const struct service_type *type)
{
    struct service *service = channel->service;

    if (!type || type == channel->type)
        return;
    channel->type = type;
    channel->body = body_for_tag(type->tag);
    service->expected_hz = type->hz;
    service->checks = type->checks;
    service->importance = catalog_importance(type);
    service->runs_parked = type->runs_parked;
    service->ignores_validity = type->ignores_validity;
    service->loop_limit_ms = type->loop_limit_ms;
    service->stride = type->hz == 0 ? type->strides[0] : 0;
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
    decoder->era = ERA_SELFDRIVED;
    supervisor_init(decoder);
    joiner_init(&decoder->joiner, model, decoder->bus);
    for (size_t i = 0; i < catalog_size; i++)
        if (catalog[i].always_captured)
            decoder_channel_named(decoder, catalog[i].name)->service->always_captured = true;
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    map_free(&decoder->channels, free);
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

static bool last_intervals_fit(const struct service *service, unsigned stride, size_t count)
{
    const size_t known = service->intervals.ring.count;

    for (size_t back = 1; back <= count; back++)
        if (known < back || !(fabs(series_at(&service->intervals, known - back)->value *
                                       service->expected_hz / 1000 -
                                   stride) < STRIDE_TOLERANCE * stride))
            return false;
    return true;
}

/* A qlog does not state its strides and forks change them, so each counts once it has been seen. */
static void confirm_stride(const struct channel *channel)
{
    struct service *service = channel->service;

    for (size_t i = 0; channel->type && i < COUNT_OF(channel->type->strides); i++) {
        const unsigned stride = channel->type->strides[i];

        if (service->stride == 0
                ? last_intervals_fit(service, stride, 1)
                : stride < service->stride && last_intervals_fit(service, stride, 2))
            service->stride = stride;
    }
}

void decoder_receive(struct decoder *decoder, struct channel *channel,
                     const struct envelope *envelope, uint32_t length)
{
    const struct body *body = identify(channel, envelope);

    service_receive(decoder->model, channel->service, envelope->stamp, length, envelope->valid);
    if (decoder->bus->thinned)
        confirm_stride(channel);
    if (channel->type && channel->type->is_steady_once_seen &&
        last_intervals_fit(channel->service, 1, INTERVALS_TO_BE_STEADY))
        channel->service->checks = CHECK_STEADY;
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

void decoder_settle(struct decoder *decoder)
{
    if (decoder->wiring_stale)
        wiring_update(decoder);
    supervisor_settle(decoder);
    joiner_settle(&decoder->joiner);
    bus_end_round(decoder->model, decoder->bus);
}
