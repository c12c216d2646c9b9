/* The cameras' states. */
#include "model/topology/service_intake.h"
#include "source/openpilot/body/body.h"

/* Byte offsets. */
enum {
    CAMERA_FRAME_ID = 0,
    CAMERA_FRAME_END = 8,
    CAMERA_FRAME_START = 32,
};

/* Ids begin again when camerad restarts, so starts that are further apart are of other frames. */
#define SAME_RUN_LIMIT SECOND

enum {
    METRIC_JITTER,
    METRIC_OFFSET, /* which the road camera, being the reference, does not have */
};

static const struct metric camera_metrics[] = {
    [METRIC_JITTER] = {"frameStartJitterMs", .is_duration = true, NO_LIMITS},
    [METRIC_OFFSET] = {"frameSyncMs", .is_duration = true, NO_LIMITS},
};

/* How long before `start` the camera began that frame; NaN if that is not known. */
static double ms_since_start(const struct camera_starts *camera, uint32_t id, nanos start)
{
    const struct frame_start *kept = &camera->recent[id % FRAME_STARTS_KEPT];

    return kept->id == id && kept->time > 0 && llabs(start - kept->time) < SAME_RUN_LIMIT
               ? to_ms(start - kept->time)
               : NAN;
}

static void report(const struct delivery *delivery, struct service *service, size_t metric,
                   double ms)
{
    if (!isnan(ms))
        series_add(&service->metrics.items[metric].samples, delivery->model->now, fabs(ms));
}

/* Whichever of the two messages comes second completes the pair. */
static void report_offsets(const struct delivery *delivery, enum camera own, uint32_t id,
                           nanos start)
{
    const struct camera_starts *cameras = delivery->decoder->cameras;

    if (own != CAMERA_ROAD)
        report(delivery, delivery->service, METRIC_OFFSET,
               ms_since_start(&cameras[CAMERA_ROAD], id, start));
    for (size_t other = CAMERA_ROAD + 1; own == CAMERA_ROAD && other < CAMERA_COUNT; other++)
        report(delivery, cameras[other].service, METRIC_OFFSET,
               ms_since_start(&cameras[other], id, start));
}

static void read_camera(const struct delivery *delivery, enum camera own)
{
    struct camera_starts *camera = &delivery->decoder->cameras[own];
    const uint32_t id = capnp_u32(&delivery->body, CAMERA_FRAME_ID);
    const nanos start = stamp_at(&delivery->body, CAMERA_FRAME_START);

    service_receive_frame_id(delivery->model, delivery->service, id);
    if (start == 0)
        return;
    report(delivery, delivery->service, METRIC_JITTER,
           ms_since_start(camera, id - 1, start) - 1000 / delivery->channel->type->hz);
    report_offsets(delivery, own, id, start);
    camera->service = delivery->service;
    camera->recent[id % FRAME_STARTS_KEPT] = (struct frame_start){id, start};
}

static void read_road_camera(const struct delivery *delivery)
{
    const struct capnp_struct *body = &delivery->body;

    read_camera(delivery, CAMERA_ROAD);
    joiner_add_camera(&delivery->decoder->joiner, delivery->service,
                      capnp_u32(body, CAMERA_FRAME_ID), stamp_at(body, CAMERA_FRAME_START),
                      stamp_at(body, CAMERA_FRAME_END));
}

static void read_driver_camera(const struct delivery *delivery)
{
    read_camera(delivery, CAMERA_DRIVER);
}

static void read_wide_camera(const struct delivery *delivery)
{
    read_camera(delivery, CAMERA_WIDE);
}

const struct body road_camera_body = {TAG_ROAD_CAMERA, .read = read_road_camera,
                                      .metrics = camera_metrics, .metric_count = METRIC_OFFSET};
const struct body driver_camera_body = {TAG_DRIVER_CAMERA, .read = read_driver_camera,
                                        BODY_METRICS(camera_metrics)};
const struct body wide_camera_body = {TAG_WIDE_CAMERA, .read = read_wide_camera,
                                      BODY_METRICS(camera_metrics)};
