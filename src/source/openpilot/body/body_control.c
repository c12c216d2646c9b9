/* The messages of the daemons that engage and steer: their state, their alerts and their events. */
#include <stdio.h>

#include "base/text.h"
#include "source/openpilot/supervisor.h"

/* Byte offsets; a name ending in _POINTER is the index of one. */
enum {
    CONTROLS_PLAN_STAMP = 104,
    CONTROLS_STATE = 116,
    CONTROLS_ALERT_POINTER = 1,

    SELFDRIVE_STATE = 0,
    SELFDRIVE_FLAGS = 2, /* bit 0: enabled; bit 1: active */
    SELFDRIVE_ALERT_POINTER = 0,
};

static const char *engagement_name(unsigned state)
{
    static const char *const names[] = {"disabled", "preEnabled", "enabled", "softDisabling",
                                        "overriding"};

    return state < COUNT_OF(names) ? names[state] : NULL;
}

/* An alert is two lines, repeated in every message for as long as it is shown. */
static void read_alert(const struct delivery *delivery, size_t pointer)
{
    const struct capnp_text title = capnp_text_at(&delivery->body, pointer);
    const struct capnp_text detail = capnp_text_at(&delivery->body, pointer + 1);
    char first[EVENT_TEXT_LIMIT / 2 - 2], second[sizeof first], text[EVENT_TEXT_LIMIT];

    if (title.length == 0 && detail.length == 0) {
        text_replace(&delivery->service->alert, NULL);
        return;
    }
    snprintf(text, sizeof text, "%s%s%s", capnp_text_copy(first, sizeof first, title),
             title.length && detail.length ? ": " : "",
             capnp_text_copy(second, sizeof second, detail));
    if (!text_equal(text, delivery->service->alert))
        event_add(delivery->model, EVENT_ALERT, delivery->service->last_sent_at,
                  delivery->service->name, "%s", text);
    text_replace(&delivery->service->alert, text);
}

/* The alert's type follows its two lines. */
static void tell_supervisor(const struct delivery *delivery, unsigned state, size_t alert_pointer)
{
    supervisor_hear_state(delivery, state, capnp_text_at(&delivery->body, alert_pointer + 2),
                          delivery->service->alert);
}

/* Until selfdriveState was split off, this held the engagement and the alert; now they are 0. */
static void read_controls(const struct delivery *delivery)
{
    const unsigned state = capnp_u16(&delivery->body, CONTROLS_STATE);

    joiner_add_answer(&delivery->decoder->joiner, delivery->service, AT_CONTROL,
                      stamp_at(&delivery->body, CONTROLS_PLAN_STAMP), delivery->envelope->stamp);
    if (state != 0 || delivery->service->note)
        delivery->service->note = engagement_name(state);
    read_alert(delivery, CONTROLS_ALERT_POINTER);
    if (delivery->decoder->era != ERA_SELFDRIVED || delivery->service->note)
        tell_supervisor(delivery, state, CONTROLS_ALERT_POINTER);
}

const struct body controls_body = {TAG_CONTROLS_STATE, .read = read_controls};

static const struct reported_state selfdrive_states[] = {
    {"enabled", STATE_LABELS(flag_labels)},
    {"active", STATE_LABELS(flag_labels)},
};

static void read_selfdrive(const struct delivery *delivery)
{
    const unsigned state = capnp_u16(&delivery->body, SELFDRIVE_STATE);

    for (unsigned bit = 0; bit < COUNT_OF(selfdrive_states); bit++)
        report_state(delivery, bit, capnp_bit(&delivery->body, SELFDRIVE_FLAGS, bit));
    delivery->service->note = engagement_name(state);
    read_alert(delivery, SELFDRIVE_ALERT_POINTER);
    tell_supervisor(delivery, state, SELFDRIVE_ALERT_POINTER);
}

const struct body selfdrive_body = {TAG_SELFDRIVE_STATE, .read = read_selfdrive,
                                    BODY_STATES(selfdrive_states)};

const struct body events_body = {TAG_EVENTS, .read = supervisor_hear_events,
                                 .recall = supervisor_hear_events};
const struct body old_events_body = {TAG_OLD_EVENTS, .read = supervisor_hear_events,
                                     .recall = supervisor_hear_events};
