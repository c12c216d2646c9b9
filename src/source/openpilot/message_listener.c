#include "source/openpilot/message_listener.h"

#include "source/openpilot/message_schema.h"

bool message_is_wanted(const struct model *model, const struct service *service, unsigned tag)
{
    for (size_t i = 0; i < model->attention.listeners.count; i++) {
        const struct message_listener *listener = model->attention.listeners.items[i];

        if (listener->wants(listener, service, tag))
            return true;
    }
    return message_schema_follows(model->schema, tag);
}

/* A field becomes a metric with its first message, after those that the service has anyway. */
static struct metric *metric_of(struct service *service, const struct message_field *field)
{
    const struct capnp_type *type = field->path.type;
    const bool is_enum = type->kind == CAPNP_ENUM;

    for (size_t i = 0; i < service->metrics.count; i++)
        if (service->metrics.items[i].name == field->name)
            return &service->metrics.items[i];

    struct metric *metric = array_push(&service->metrics);
    *metric = (struct metric){
        .name = field->name,
        .is_field = true,
        .labels = is_enum ? type->enumerants : NULL,
        .label_count = is_enum ? type->count : 0,
        .limit = NAN,
        .mean_limit = NAN,
        .samples = SERIES_OF(SERVICE_SAMPLE_LIMIT),
    };
    return metric;
}

static void sample_fields(const struct model *model, struct service *service,
                          const struct envelope *envelope)
{
    const struct message_schema *schema = model->schema;

    for (size_t i = 0; schema && i < schema->followed.count; i++) {
        const struct message_field *field = &schema->followed.items[i];

        if (field->service->tag != envelope->tag)
            continue;

        const struct capnp_value value =
            capnp_path_follow(&field->path, message_schema_read(schema, envelope));
        const double number = capnp_value_number(&value);
        series_add(&metric_of(service, field)->samples, model->now,
                   isfinite(number)            ? number
                   : capnp_is_readable(&value) ? missing(MISSING_NONFINITE)
                                               : missing(MISSING_FIELD));
    }
}

void message_hand_out(const struct model *model, struct service *service,
                      const struct envelope *envelope, uint32_t length)
{
    const struct heard_message message = {envelope, length, model->now - model->started,
                                          service->overruns};

    sample_fields(model, service, envelope);
    for (size_t i = 0; i < model->attention.listeners.count; i++) {
        struct message_listener *listener = model->attention.listeners.items[i];

        if (listener->wants(listener, service, envelope->tag)) {
            listener->wants_past = false;
            listener->hear(listener, &message);
        }
    }
}

struct message_listener *listener_of_past(const struct model *model, const struct service *service,
                                          unsigned tag)
{
    for (size_t i = 0; i < model->attention.listeners.count; i++) {
        struct message_listener *listener = model->attention.listeners.items[i];

        if (listener->wants_past && listener->wants(listener, service, tag))
            return listener;
    }
    return NULL;
}

void listener_hear_past(struct message_listener *listener, const struct model *model,
                        const struct service *service, const struct envelope *envelope,
                        uint32_t length)
{
    const nanos sent = nanos_min(envelope->stamp + service->stamp_offset, model->now);

    listener->hear(listener, &(struct heard_message){envelope, length, sent - model->started,
                                                     service->overruns});
}
