#include "model/topology/service.h"

#include "model/model.h"

enum {
    MANAGER_REPORT_LIMIT = 4096,
    SKIP_LIMIT = 4096,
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
    const struct services *services = &model->services;

    return !service->runs_parked &&
           (services->parked ||
            (service->heard < services->started && model->now - services->started < START_GRACE));
}

enum service_duty service_duty(const struct model *model, const struct service *service)
{
    const double asked_hz = model_expected_hz(model, service->name, NAN);

    if (!service->present || is_switched_off(model, service))
        return DUTY_NONE;
    if (!isnan(asked_hz))
        return asked_hz > 0 ? DUTY_STEADY : DUTY_NONE;
    /* Subscribers create queues too, for hardware that this system may not have. */
    return service->has_published ? service->duty : DUTY_NONE;
}

static nanos periods(const struct model *model, const struct service *service, double count,
                     nanos floor)
{
    const double hz = service_expected_hz(model, service);

    if (!(hz > 0) || model->services.thinned)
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
    return nanos_min(model->now, model->services.complete_until) - service->heard;
}

nanos service_sent_time(const struct service *service, const struct message *message)
{
    const nanos lead = message->received - service->stamp_offset - message->stamp;

    return message->stamp > 0 && lead >= 0 && lead <= SERIES_AGE_LIMIT ? message->received - lead
                                                                       : message->received;
}

struct service *service_add(struct model *model, const char *name)
{
    struct service *service = xmalloc(sizeof *service);

    *service = (struct service){
        .name = xstrdup(name),
        .expected_hz = NAN,
        .messages = RING_OF(struct message, SERVICE_SAMPLE_LIMIT),
        .intervals = SERIES_OF(SERVICE_SAMPLE_LIMIT),
        .slots_used = -1,
        .slots = -1,
        .watched_since = model->now,
        .sent = LONG_AGO,
        .heard = LONG_AGO,
        .skips = SERIES_OF(SKIP_LIMIT),
    };
    *array_push(&model->services.all) = service;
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

static void service_free(struct service *service)
{
    service_drop_reports(service);
    ring_free(&service->messages);
    series_free(&service->intervals);
    series_free(&service->skips);
    array_free(&service->subscribers);
    free(service->publisher);
    free(service->name);
    free(service);
}

void services_init(struct services *services)
{
    *services = (struct services){
        .manager_reports = RING_OF(struct manager_report, MANAGER_REPORT_LIMIT),
        .last_round = LONG_AGO,
        .started = LONG_AGO,
        .complete_until = NEVER,
    };
}

void services_free(struct services *services)
{
    for (size_t i = 0; i < services->all.count; i++)
        service_free(services->all.items[i]);
    array_free(&services->all);
    ring_free(&services->manager_reports);
}
