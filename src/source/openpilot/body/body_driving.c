/* The messages that a camera frame passes through on its way to the car. */
#include "model/topology/service_intake.h"
#include "source/openpilot/body/body.h"

/* Byte offsets; a name ending in _POINTER is the index of one. */
enum {
    /* The first three are the same in drivingModelData. */
    MODEL_FRAME_ID = 0,
    MODEL_DROP_PERCENT = 8,
    MODEL_EXECUTION_SECONDS = 12,
    MODEL_FRAME_END = 16,
    MODEL_FLAGS = 32, /* bit 1: big */

    ODOMETRY_FRAME_ID = 0,
    ODOMETRY_FRAME_END = 8,

    DRIVER_MODEL_EXECUTION_SECONDS = 4,

    PLAN_MODEL_STAMP = 24,
    PLAN_SOLVER_SECONDS = 76,
};

/* Fingerprinting a car sends in short bursts, never this many in a steady run. */
enum {
    STEADY_SENDCANS = 300
};

enum {
    METRIC_EXECUTION,
    METRIC_DROPS
};

/* The times are the on-device test's limits. Frame loss has the newest limit; 0.11 allows 20%. */
static const struct metric model_metrics[] = {
    [METRIC_EXECUTION] = {"reportedModelExecutionMs", .is_duration = true, .limit = 60,
                          .mean_limit = 40, .alarm = {FINDING_SLOW, "model execution", " ms"}},
    [METRIC_DROPS] = {"reportedFrameDropPercent", .limit = 1, .mean_limit = NAN,
                      .alarm = {FINDING_DROPPING, "a frame loss", "%"}},
};

static const struct reported_state model_states[] = {{"big", STATE_LABELS(flag_labels)}};

static void report_model(const struct delivery *delivery)
{
    const struct capnp_struct *body = &delivery->body;

    report_metric(delivery, METRIC_EXECUTION, capnp_f32(body, MODEL_EXECUTION_SECONDS) * 1000);
    report_metric(delivery, METRIC_DROPS, capnp_f32(body, MODEL_DROP_PERCENT));
}

static void read_model(const struct delivery *delivery)
{
    const struct capnp_struct *body = &delivery->body;
    const uint32_t frame_id = capnp_u32(body, MODEL_FRAME_ID);

    report_model(delivery);
    delivery->decoder->has_model = true;
    report_state(delivery, 0, capnp_bit(body, MODEL_FLAGS, 1));
    service_receive_frame_id(delivery->model, delivery->service, frame_id);
    joiner_add_model(&delivery->decoder->joiner, delivery->service, frame_id,
                     stamp_at(body, MODEL_FRAME_END), delivery->envelope->stamp);
}

const struct body model_body = {TAG_MODEL, .read = read_model, BODY_METRICS(model_metrics),
                                BODY_STATES(model_states)};

/* A qlog has this in place of modelV2. Where there are both, one fault must be one finding. */
static void read_model_summary(const struct delivery *delivery)
{
    const bool speaks = !delivery->decoder->has_model;

    report_model(delivery);
    for (size_t i = 0; i < COUNT_OF(model_metrics); i++)
        delivery->service->metrics.items[i].alarm.what =
            speaks ? model_metrics[i].alarm.what : NULL;
    if (speaks)
        service_receive_frame_id(delivery->model, delivery->service,
                                 capnp_u32(&delivery->body, MODEL_FRAME_ID));
}

const struct body model_summary_body = {TAG_MODEL_SUMMARY, .read = read_model_summary,
                                        BODY_METRICS(model_metrics)};

/* It is stamped together with modelV2, so in a qlog it gives the model's hop. */
static void read_odometry(const struct delivery *delivery)
{
    const nanos end = stamp_at(&delivery->body, ODOMETRY_FRAME_END);

    if (delivery->service->bus->thinned && !delivery->decoder->has_model && end > 0)
        joiner_add_model(&delivery->decoder->joiner, delivery->service,
                         capnp_u32(&delivery->body, ODOMETRY_FRAME_ID), end,
                         delivery->envelope->stamp);
}

const struct body odometry_body = {TAG_ODOMETRY, .read = read_odometry};

/* All work takes some time, so 0 means that the publisher does not fill the field. */
static void report_seconds(const struct delivery *delivery, size_t offset)
{
    const double seconds = capnp_f32(&delivery->body, offset);

    report_metric(delivery, 0, seconds == 0 ? missing(MISSING_FIELD) : seconds * 1000);
}

static const struct metric driver_model_metrics[] = {
    {"reportedModelExecutionMs", .is_duration = true, .limit = 300, .mean_limit = 50,
     .alarm = {FINDING_SLOW, "model execution", " ms"}}};

static void read_driver_model(const struct delivery *delivery)
{
    report_seconds(delivery, DRIVER_MODEL_EXECUTION_SECONDS);
}

const struct body driver_model_body = {TAG_DRIVER_MODEL, .read = read_driver_model,
                                       BODY_METRICS(driver_model_metrics)};

static const struct metric plan_metrics[] = {{"reportedSolverExecutionMs", .is_duration = true,
                                              .limit = 50, .mean_limit = 50,
                                              .alarm = {FINDING_SLOW, "solver time", " ms"}}};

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

/* card sends while it fingerprints, and then only once openpilot is ready; for a dashcam, never. */
static void read_sendcan(const struct delivery *delivery)
{
    struct supervisor *supervisor = &delivery->decoder->supervisor;
    struct service *service = delivery->service;

    supervisor->sendcan = service;
    if (supervisor->initialised_at != LONG_AGO ||
        service->run * service_stride(service) >= STEADY_SENDCANS)
        service->checks = CHECK_STEADY;
    add_link(delivery, AT_SENDCAN, delivery->envelope->stamp);
}

const struct body sendcan_body = {TAG_SENDCAN, .read = read_sendcan};
