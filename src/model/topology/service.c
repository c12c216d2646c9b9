#include "model/topology/service.h"

#include "model/model.h"

enum {
    SKIP_LIMIT = 4096
};

/* Both in periods. Under the floors, ordinary scheduling would count as a fault. */
#define SILENCE_PERIODS 10.0
#define SILENCE_FLOOR (100 * MILLISECOND)
#define GAP_PERIODS 3.5
#define GAP_FLOOR (35 * MILLISECOND)

/* How long after the system is switched on a service may take to send its first message. */
#define START_GRACE (30 * SECOND)

const char *const service_status_names[] = {"ok", "slow", "silent", "invalid", "idle", NULL};

double service_expected_hz(const struct model *model, const struct service *service)
{
    return model_expected_hz(model, service->name, service->expected_hz);
}

static bool is_switched_off(const struct model *model, const struct service *service)
{
    const struct bus *bus = service->bus;

    return !service->runs_parked && (bus->parked || (service->quiet_since < bus->started &&
                                                     model->now - bus->started < START_GRACE));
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

    if (!(hz > 0) || service->bus->thinned)
        return NEVER;
    return nanos_max(from_seconds(count / hz), floor);
}

nanos service_silence_limit(const struct model *model, const struct service *service)
{
    return periods(model, service, SILENCE_PERIODS, SILENCE_FLOOR);
}

nanos service_gap_limit(const struct model *model, const struct service *service)
{
    return periods(model, service, GAP_PERIODS, GAP_FLOOR);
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
        .slots_used = -1,
        .slots = -1,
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
    free(service);
}
