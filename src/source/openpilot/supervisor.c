#include "source/openpilot/supervisor.h"

#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/wiring.h"

/* An event's number in each of the two enums that onroadEvents has had. */
struct event_numbers {
    uint16_t present, old;
};

static const struct event_numbers initialising = {77, 98};

enum {
    COMM_ISSUE,
    COMM_RATE,
};

static const struct alert_type {
    const char *name;
    struct event_numbers numbers;
    enum alert_concern concern;
    const char *service;
} alert_types[] = {
    [COMM_ISSUE] = {"commIssue", {43, 53}, ALERT_ABOUT_INPUTS, "selfdriveState"},
    [COMM_RATE] = {"commIssueAvgFreq", {44, 109}, ALERT_ABOUT_INPUTS, "selfdriveState"},
    {"selfdrivedLagging", {81, UINT16_MAX}, ALERT_ABOUT_OUTPUT, "selfdriveState"},
    {"controlsdLagging", {UINT16_MAX, 112}, ALERT_ABOUT_OUTPUT, "controlsState"},
    {"modeldLagging", {70, 89}, ALERT_ABOUT_OUTPUT, "modelV2"},
    {"cameraMalfunction", {73, 92}, ALERT_ABOUT_OUTPUT, "roadCameraState"},
    {"cameraFrameRate", {74, 110}, ALERT_ABOUT_OUTPUT, "roadCameraState"},
    {"processNotRunning", {75, 95}, ALERT_ABOUT_PROCESSES, NULL},
};

enum {
    EVENT_NAME = 0, /* byte offset */
    EVENTS_LIMIT = 256,
    GROUNDS_NAMED = 3,
    ENGAGEMENT_DISABLED = 0,
    ENGAGEMENT_SOFT_DISABLING = 3,
};

void supervisor_init(struct decoder *decoder)
{
    decoder->supervisor = (struct supervisor){LONG_AGO, LONG_AGO, LONG_AGO};
    for (size_t i = 0; i < COUNT_OF(alert_types); i++)
        *array_push(&decoder->bus->alerts) = (struct bus_alert){
            .issuer = "openpilot",
            .name = alert_types[i].name,
            .concern = alert_types[i].concern,
            .held = {LONG_AGO, LONG_AGO},
            .stated_at = LONG_AGO,
            .closed = LONG_AGO,
            .gave_up = LONG_AGO,
        };
}

static bool is_raised(const struct bus_alert *alert)
{
    return alert->held.to == NEVER;
}

/* A short lapse does not make a new alert, and its log line or its text may come before it. */
static void forget_if_over(struct bus_alert *alert, nanos now)
{
    if (is_raised(alert) || alert->stated_at > now - FINDING_LINGER)
        return;
    alert->held = (struct period){LONG_AGO, LONG_AGO};
    alert->gave_up = LONG_AGO;
    text_replace(&alert->shown, NULL);
    text_replace(&alert->grounds, NULL);
}

static void set_raised(const struct delivery *delivery, struct bus_alert *alert, bool raised)
{
    const nanos sent = delivery->service->last_sent_at;

    if (raised) {
        alert->held =
            (struct period){alert->held.from == LONG_AGO ? sent : alert->held.from, NEVER};
        alert->stated_at = sent;
    } else if (is_raised(alert)) {
        alert->held.to = alert->stated_at = sent;
        alert->closed = delivery->model->now;
    }
}

static bool lists(const struct capnp_list *events, unsigned tag, struct event_numbers numbers)
{
    const unsigned wanted = tag == TAG_OLD_EVENTS ? numbers.old : numbers.present;

    for (size_t i = 0; i < events->count && i < EVENTS_LIMIT; i++) {
        const struct capnp_struct event = capnp_element(events, i);

        if (capnp_u16(&event, EVENT_NAME) == wanted)
            return true;
    }
    return false;
}

void supervisor_hear_events(const struct delivery *delivery)
{
    const struct capnp_list events = capnp_list_at(&delivery->envelope->event, 0);
    const unsigned tag = delivery->envelope->tag;
    const bool is_initialising = lists(&events, tag, initialising);
    const nanos sent = delivery->service->last_sent_at;
    struct supervisor *supervisor = &delivery->decoder->supervisor;

    supervisor->heard_at = nanos_max(supervisor->heard_at, sent);
    supervisor->initialising_at = is_initialising ? sent : LONG_AGO;
    supervisor->initialised_at = is_initialising ? LONG_AGO : sent;
    for (size_t i = 0; i < COUNT_OF(alert_types); i++)
        set_raised(delivery, &delivery->service->bus->alerts.items[i],
                   lists(&events, tag, alert_types[i].numbers));
}

static bool is_of_type(const struct bus_alert *alert, struct capnp_text type)
{
    const size_t length = strlen(alert->name);

    return type.length > length && memcmp(type.bytes, alert->name, length) == 0 &&
           type.bytes[length] == '/';
}

static void give_up(const struct delivery *delivery, struct bus_alert *alert)
{
    alert->gave_up = delivery->service->last_sent_at;
    event_add(delivery->model, EVENT_ALERT, alert->gave_up, delivery->service->name,
              "openpilot disengaged because of %s", alert->name);
}

void supervisor_hear_state(const struct delivery *delivery, unsigned engagement,
                           struct capnp_text type, const char *text)
{
    struct supervisor *supervisor = &delivery->decoder->supervisor;
    const struct bus *bus = delivery->service->bus;
    const bool gives_up =
        supervisor->engagement == ENGAGEMENT_SOFT_DISABLING && engagement == ENGAGEMENT_DISABLED;
    /* The screen shows one alert at a time, and for too long, so the events come first. */
    const bool has_events = supervisor->initialised_at > delivery->model->now - WORD_GOOD_FOR;

    supervisor->heard_at = delivery->service->last_sent_at;
    supervisor->engagement = engagement;
    delivery->service->engagement = engagement == ENGAGEMENT_DISABLED ? "disengaged" : "engaged";
    for (size_t i = 0; i < bus->alerts.count; i++) {
        struct bus_alert *alert = &bus->alerts.items[i];
        const bool is_shown = is_of_type(alert, type);

        if (!has_events)
            set_raised(delivery, alert, is_shown);
        if (is_shown && !alert->shown)
            text_replace(&alert->shown, text);
        if (gives_up && is_raised(alert))
            give_up(delivery, alert);
    }
}

/* The line also lists services that openpilot ignores, such as alertDebug and the GPS. */
static bool is_supervised(const char *name)
{
    const struct service_type *type = name ? catalog_by_name(name) : NULL;

    return type && type->checks != CHECK_NONE && !text_equal(type->publisher, "sensord");
}

static bool add_grounds(struct strbuf *text, const cJSON *names, const char *fault)
{
    size_t count = 0;

    for (const cJSON *name = names ? names->child : NULL; name; name = name->next)
        if (is_supervised(cJSON_GetStringValue(name)) && count++ < GROUNDS_NAMED)
            strbuf_format(text, "%s%s", count > 1 ? ", " : "", name->valuestring);
    if (count > GROUNDS_NAMED)
        strbuf_format(text, " and %zu more", count - GROUNDS_NAMED);
    if (count > 0)
        strbuf_format(text, " %s", fault);
    return count > 0;
}

/* The first line is nearest to the cause; later ones add its victims. */
static void note_grounds(const struct delivery *delivery, const cJSON *line)
{
    const struct bus *bus = delivery->service->bus;
    struct strbuf text = {0};
    const bool has_dead = add_grounds(&text, json_member(line, "not_alive"), "not alive");
    const bool has_slow =
        !has_dead && add_grounds(&text, json_member(line, "not_freq_ok"), "off rate");
    struct bus_alert *alert = &bus->alerts.items[has_slow ? COMM_RATE : COMM_ISSUE];

    if (!has_dead && !has_slow)
        add_grounds(&text, json_member(line, "invalid"), "invalid");
    if (!alert->grounds && text.length > 0)
        text_replace(&alert->grounds, text.data);
    alert->stated_at = nanos_max(alert->stated_at, delivery->service->last_sent_at);
    strbuf_free(&text);
}

static bool accuses(const struct decoder *decoder, const cJSON *names,
                    const struct channel *channel)
{
    for (const cJSON *name = names ? names->child : NULL; name; name = name->next)
        if (is_supervised(cJSON_GetStringValue(name)) &&
            wiring_find(decoder, name->valuestring) == channel)
            return true;
    return false;
}

static void declare(struct service *service, bool dead, bool off_rate, nanos time)
{
    if (dead != (service->declared_dead.to == NEVER))
        service->declared_dead = dead ? (struct period){time, NEVER}
                                      : (struct period){service->declared_dead.from, time};
    service->declared_off_rate = off_rate;
}

void supervisor_hear_log(const struct delivery *delivery, const cJSON *line)
{
    const struct decoder *decoder = delivery->decoder;
    const cJSON *dead = json_member(line, "not_alive"), *slow = json_member(line, "not_freq_ok");

    if (!text_equal(json_text(line, "event"), "commIssue") ||
        cJSON_GetArraySize(dead) + cJSON_GetArraySize(slow) > TAG_LIMIT)
        return;
    note_grounds(delivery, line);
    for (size_t i = 0; i < decoder->channels.count; i++) {
        const struct channel *channel = map_at(&decoder->channels, i);

        declare(channel->service, accuses(decoder, dead, channel), accuses(decoder, slow, channel),
                delivery->service->last_sent_at);
    }
}

/* It has been switched on, and the daemon that will say when it is ready has not yet spoken. */
static bool is_awaited(const struct decoder *decoder)
{
    const struct bus *bus = decoder->bus;

    return bus->started > decoder->model->now - START_GRACE &&
           decoder->supervisor.heard_at < bus->started &&
           daemon_find(&decoder->model->watchlist, "controlsd");
}

static void settle_start(struct decoder *decoder)
{
    struct supervisor *supervisor = &decoder->supervisor;
    const bool starting =
        supervisor->initialising_at > decoder->model->now - WORD_GOOD_FOR || is_awaited(decoder);

    bus_set_starting(decoder->model, decoder->bus, starting);
    if (!starting && !decoder->bus->parked)
        return;
    supervisor->initialised_at = LONG_AGO;
    if (supervisor->sendcan)
        supervisor->sendcan->checks = CHECK_NONE;
}

/* Under an alert, a service that has never been seen at its rate is likelier slow than thinner. */
static void settle_service(const struct channel *channel, bool has_alert, bool has_complaint,
                           nanos now)
{
    struct service *service = channel->service;

    if (!has_complaint)
        declare(service, false, false, now);
    if (has_alert && service->stride == 0 && service->checks != CHECK_NONE && channel->type)
        service->stride = channel->type->strides[0];
}

static const struct service *service_behind(const struct decoder *decoder,
                                            const struct alert_type *type)
{
    const struct channel *channel = type->service ? wiring_find(decoder, type->service) : NULL;

    return channel ? channel->service : NULL;
}

void supervisor_settle(struct decoder *decoder)
{
    const nanos now = decoder->model->now;
    bool has_alert = false, has_complaint = false;

    settle_start(decoder);
    for (size_t i = 0; i < COUNT_OF(alert_types); i++) {
        struct bus_alert *alert = &decoder->bus->alerts.items[i];

        forget_if_over(alert, now);
        if (is_raised(alert) || alert->closed == now)
            alert->service = service_behind(decoder, &alert_types[i]);
        has_alert |= is_raised(alert);
        has_complaint |= alert->concern == ALERT_ABOUT_INPUTS &&
                         (is_raised(alert) || (alert->grounds && alert->held.to == LONG_AGO));
    }
    for (size_t i = 0; i < decoder->channels.count; i++)
        settle_service(map_at(&decoder->channels, i), has_alert, has_complaint, now);
}
