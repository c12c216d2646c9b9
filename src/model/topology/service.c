#include "model/topology/service.h"

#include "model/model.h"

enum {
    SKIP_LIMIT = 4096,
    HOLDERS_NAMED = 4,
};

/* Both in periods. Under the floors, ordinary scheduling would count as a fault. */
#define SILENCE_PERIODS 10.0
#define SILENCE_FLOOR (100 * MILLISECOND)
#define GAP_PERIODS 3.5
#define GAP_FLOOR (35 * MILLISECOND)
/* Between two kept messages a slow spell adds up, so these allow for more than the stride. */
#define SILENCE_STRIDES 1.5
#define GAP_STRIDES 1.25

const char *const service_status_names[] = {"ok", "slow", "silent", "invalid", "idle", NULL};

double service_expected_hz(const struct model *model, const struct service *service)
{
    return model_expected_hz(model, service->name, service->expected_hz);
}

unsigned service_stride(const struct service *service)
{
    return service->bus->thinned ? service->stride : 1;
}

double service_seen_hz(const struct model *model, const struct service *service)
{
    const unsigned stride = service_stride(service);

    return stride > 0 ? service_expected_hz(model, service) / stride : NAN;
}

nanos service_blur(const struct model *model, const struct service *service)
{
    const double hz = service_seen_hz(model, service);

    return service_stride(service) > 1 && hz > 0 ? from_seconds(1 / hz) : 0;
}

bool service_waits_for(const struct service *service, const struct service *input)
{
    for (size_t i = 0; i < service->pacers.count; i++)
        if (service->pacers.items[i] == input)
            return true;
    return !service->knows_pacers;
}

static bool is_switched_off(const struct model *model, const struct service *service)
{
    const struct bus *bus = service->bus;

    return !service->runs_parked &&
           (bus->parked || bus->starting ||
            (service->quiet_since < bus->started && model->now - bus->started < START_GRACE));
}

enum health_checks service_health_checks(const struct model *model, const struct service *service)
{
    const double asked_hz = model_expected_hz(model, service->name, NAN);

    if (!service->present || is_switched_off(model, service))
        return CHECK_NONE;
    if (!isnan(asked_hz))
        return asked_hz > 0 ? CHECK_STEADY : CHECK_NONE;
    /* Subscribers create queues too, for hardware that this system may not have. */
    return service->has_published ? service->checks : CHECK_NONE;
}

static nanos periods(const struct model *model, const struct service *service, double count,
                     nanos floor)
{
    const double hz = service_expected_hz(model, service);

    if (!(service_seen_hz(model, service) > 0))
        return NEVER;
    return nanos_max(from_seconds(count / hz), floor);
}

/* In periods; 0 if every message is seen. */
static double strides(const struct service *service, double count)
{
    return service_stride(service) > 1 ? count * service->stride : 0;
}

/* The shorter of its last two intervals, which tells a slow pace from one pause. */
static nanos present_pace(const struct service *service)
{
    const size_t count = service->intervals.ring.count;

    if (count < 2)
        return 0;
    return from_seconds(fmin(series_at(&service->intervals, count - 1)->value,
                             series_at(&service->intervals, count - 2)->value) /
                        1000);
}

nanos service_silence_limit(const struct model *model, const struct service *service)
{
    const nanos limit =
        periods(model, service, SILENCE_PERIODS + strides(service, SILENCE_STRIDES), SILENCE_FLOOR);

    return service_stride(service) > 1 ? nanos_max(limit, present_pace(service) / 2 * 3) : limit;
}

nanos service_gap_limit(const struct model *model, const struct service *service)
{
    return periods(model, service, GAP_PERIODS + strides(service, GAP_STRIDES), GAP_FLOOR);
}

nanos service_quiet_time(const struct model *model, const struct service *service)
{
    const struct message *newest = ring_newest(&service->messages);

    if (newest && newest->received == model->now)
        return 0;
    return nanos_min(model->now, service->bus->complete_until) - service->quiet_since;
}

nanos service_sent_time(const struct service *service, const struct message *message)
{
    const nanos lead = message->received - service->stamp_offset - message->stamp;

    return message->stamp > 0 && lead >= 0 && lead <= SERIES_AGE_LIMIT ? message->received - lead
                                                                       : message->received;
}

static int slots_held(const port_list *readers, const struct node *node)
{
    int count = 0;

    for (size_t i = 0; i < readers->count; i++)
        count += readers->items[i].node == node && !isnan(readers->items[i].backlog);
    return count;
}

/* Of two that hold as many, the later to subscribe is the likelier to be a stranger. */
static const struct node *next_holder(const port_list *readers, const struct node *const *named,
                                      size_t named_count)
{
    const struct node *best = NULL;

    for (size_t i = readers->count; i-- > 0;) {
        const struct node *node = readers->items[i].node;
        bool is_named = false;

        for (size_t j = 0; j < named_count; j++)
            is_named |= named[j] == node;
        if (!is_named && slots_held(readers, node) > slots_held(readers, best))
            best = node;
    }
    return best;
}

void service_add_holders(struct strbuf *text, const struct service *service)
{
    const port_list *readers = &service->link->readers;
    const struct node *named[HOLDERS_NAMED];
    const char *separator = "";
    int left = service->slots.used - service->slots.abandoned;

    if (service->slots.abandoned > 0) {
        strbuf_format(text, "ended processes %d", service->slots.abandoned);
        separator = ", ";
    }
    for (size_t i = 0; i < HOLDERS_NAMED && (named[i] = next_holder(readers, named, i)); i++) {
        strbuf_format(text, "%s%.40s %d", separator, named[i]->name, slots_held(readers, named[i]));
        left -= slots_held(readers, named[i]);
        separator = ", ";
    }
    if (left > 0)
        strbuf_format(text, "%s%s %d", separator, *separator ? "others" : "unknown processes",
                      left);
}

struct service *service_create(struct bus *bus, struct link *link, nanos now)
{
    struct service *service = xmalloc(sizeof *service);

    *service = (struct service){
        .name = link->name,
        .bus = bus,
        .link = link,
        .expected_hz = NAN,
        .messages = RING_OF(struct message, SERVICE_SAMPLE_LIMIT),
        .intervals = SERIES_OF(SERVICE_SAMPLE_LIMIT),
        .slots = {.used = -1, .total = -1, .evicted_at = LONG_AGO},
        .watched_since = now,
        .last_sent_at = LONG_AGO,
        .quiet_since = LONG_AGO,
        .skips = SERIES_OF(SKIP_LIMIT),
    };
    return service;
}

void service_drop_reports(struct service *service)
{
    for (size_t i = 0; i < service->metrics.count; i++)
        series_free(&service->metrics.items[i].samples);
    for (size_t i = 0; i < service->states.count; i++)
        series_free(&service->states.items[i].samples);
    array_free(&service->metrics);
    array_free(&service->states);
}

void service_free(struct service *service)
{
    service_drop_reports(service);
    ring_free(&service->messages);
    series_free(&service->intervals);
    series_free(&service->skips);
    array_free(&service->pacers);
    free(service->slots.evicted_holders);
    free(service->alert);
    free(service);
}
