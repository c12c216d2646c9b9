/* The messages that a camera frame passes through on its way to the car. */
#include <stdio.h>

#include "base/text.h"
#include "model/topology/service_intake.h"
#include "source/openpilot/body.h"

/* Byte offsets; a name ending in _POINTER is the index of one. */
enum {
    MODEL_FRAME_ID = 0,
    MODEL_DROP_PERCENT = 8,
    MODEL_EXECUTION_SECONDS = 12,
    MODEL_FRAME_END = 16,
    MODEL_FLAGS = 32, /* bit 1: big */

    DRIVER_MODEL_EXECUTION_SECONDS = 4,

    PLAN_MODEL_STAMP = 24,
    PLAN_SOLVER_SECONDS = 76,

    CONTROLS_PLAN_STAMP = 104,
    CONTROLS_STATE = 116,
    CONTROLS_ALERT_POINTER = 1,

    SELFDRIVE_STATE = 0,
    SELFDRIVE_FLAGS = 2, /* bit 0: enabled; bit 1: active */
    SELFDRIVE_ALERT_POINTER = 0,
};

enum {
    METRIC_EXECUTION,
    METRIC_DROPS
};

static const struct metric model_metrics[] = {
    [METRIC_EXECUTION] = {"reportedModelExecutionMs", .is_duration = true, .limit = 60,
                          .mean_limit = 40, .alarm = {FINDING_SLOW, "model execution", " ms"}},
    [METRIC_DROPS] = {"reportedFrameDropPercent", .limit = 20, .mean_limit = NAN,
                      .alarm = {FINDING_DROPPING, "a frame loss", "%"}},
};

static const struct reported_state model_states[] = {{"big", STATE_LABELS(flag_labels)}};

static void read_model(const struct delivery *delivery)
{
    const struct capnp_struct *body = &delivery->body;
    const uint32_t frame_id = capnp_u32(body, MODEL_FRAME_ID);

    report_metric(delivery, METRIC_EXECUTION, capnp_f32(body, MODEL_EXECUTION_SECONDS) * 1000);
    report_metric(delivery, METRIC_DROPS, capnp_f32(body, MODEL_DROP_PERCENT));
    report_state(delivery, 0, capnp_bit(body, MODEL_FLAGS, 1));
    service_receive_frame_id(delivery->model, delivery->service, frame_id);
    joiner_add_model(&delivery->decoder->joiner, delivery->service, frame_id,
                     stamp_at(body, MODEL_FRAME_END), delivery->envelope->stamp);
}

const struct body model_body = {TAG_MODEL, .read = read_model, BODY_METRICS(model_metrics),
                                BODY_STATES(model_states)};

/* Nothing takes no time, so 0 means that the publisher does not fill the field. */
static void report_seconds(const struct delivery *delivery, size_t offset)
{
    const double seconds = capnp_f32(&delivery->body, offset);

    report_metric(delivery, 0, seconds == 0 ? missing(MISSING_FIELD) : seconds * 1000);
}

static const struct metric driver_model_metrics[] = {
    {"reportedModelExecutionMs", .is_duration = true, NO_LIMITS}};

static void read_driver_model(const struct delivery *delivery)
{
    report_seconds(delivery, DRIVER_MODEL_EXECUTION_SECONDS);
}

const struct body driver_model_body = {TAG_DRIVER_MODEL, .read = read_driver_model,
                                       BODY_METRICS(driver_model_metrics)};

static const struct metric plan_metrics[] = {
    {"reportedSolverExecutionMs", .is_duration = true, NO_LIMITS}};

static void add_link(const struct delivery *delivery, enum milestone milestone, nanos cause)
{
    joiner_add_answer(&delivery->decoder->joiner, delivery->service, milestone, cause,
                      delivery->envelope->stamp);
}

static void read_plan(const struct delivery *delivery)
{
    report_seconds(delivery, PLAN_SOLVER_SECONDS);
    add_link(delivery, AT_PLAN, stamp_at(&delivery->body, PLAN_MODEL_STAMP));
}

const struct body plan_body = {TAG_PLAN, .read = read_plan, BODY_METRICS(plan_metrics)};

static void read_sendcan(const struct delivery *delivery)
{
    add_link(delivery, AT_SENDCAN, delivery->envelope->stamp);
}

const struct body sendcan_body = {TAG_SENDCAN, .read = read_sendcan};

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
        text_replace(&delivery->channel->alert, NULL);
        return;
    }
    snprintf(text, sizeof text, "%s%s%s", capnp_text_copy(first, sizeof first, title),
             title.length && detail.length ? ": " : "",
             capnp_text_copy(second, sizeof second, detail));
    if (!text_equal(text, delivery->channel->alert))
        event_add(delivery->model, EVENT_ALERT, delivery->service->last_sent_at,
                  delivery->service->name, "%s", text);
    text_replace(&delivery->channel->alert, text);
}

/* Until selfdriveState was split off, this held the engagement and the alert; now they are 0. */
static void read_controls(const struct delivery *delivery)
{
    const unsigned state = capnp_u16(&delivery->body, CONTROLS_STATE);

    add_link(delivery, AT_CONTROL, stamp_at(&delivery->body, CONTROLS_PLAN_STAMP));
    if (state != 0 || delivery->service->note)
        delivery->service->note = engagement_name(state);
    read_alert(delivery, CONTROLS_ALERT_POINTER);
}

const struct body controls_body = {TAG_CONTROLS_STATE, .read = read_controls};

static const struct reported_state selfdrive_states[] = {
    {"enabled", STATE_LABELS(flag_labels)},
    {"active", STATE_LABELS(flag_labels)},
};

static void read_selfdrive(const struct delivery *delivery)
{
    for (unsigned bit = 0; bit < COUNT_OF(selfdrive_states); bit++)
        report_state(delivery, bit, capnp_bit(&delivery->body, SELFDRIVE_FLAGS, bit));
    delivery->service->note = engagement_name(capnp_u16(&delivery->body, SELFDRIVE_STATE));
    read_alert(delivery, SELFDRIVE_ALERT_POINTER);
}

const struct body selfdrive_body = {TAG_SELFDRIVE_STATE, .read = read_selfdrive,
                                    BODY_STATES(selfdrive_states)};
