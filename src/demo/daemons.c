#include "demo/daemons.h"

#include "demo/fault.h"
#include "demo/queue.h"
#include "demo/work.h"

#define FRAME_PERIOD (50 * MILLISECOND)
#define CONTROL_PERIOD (10 * MILLISECOND)
#define SENSOR_READOUT (5 * MILLISECOND)
#define FRAME_STALE_AFTER (2 * FRAME_PERIOD)

static void send_empty(const struct queue *queue, enum topic topic)
{
    struct message message;

    message_begin(&message, topic);
    queue_send(queue, &message);
}

void camerad_run(struct demo *demo)
{
    const struct queue out = queue_publish(demo->folder, TOPIC_CAMERA);
    struct pace pace = {.period = FRAME_PERIOD};
    struct message message;

    for (;; demo->up[ROLE_CAMERA] = true) {
        const uint32_t frame_id = pace_wait(&pace);
        const nanos start = demo_now();
        work_rest(SENSOR_READOUT);
        const nanos end = demo_now();
        work_compute(300 * MICROSECOND);

        const struct record body = message_begin(&message, TOPIC_CAMERA);
        record_set(body, CAMERA_FRAME_ID, frame_id, 4);
        record_set(body, CAMERA_START_OF_FRAME, (uint64_t)start, 8);
        record_set(body, CAMERA_END_OF_FRAME, (uint64_t)end, 8);
        record_set_float(body, CAMERA_PROCESSING_SECONDS, to_seconds(demo_now() - end));
        queue_send(&out, &message);
        fault_feed_socket(demo);
    }
}

/* A model that has fallen behind drops the frames that have gone stale. */
static void await_fresh_frame(struct queue *camera, struct message *frame)
{
    queue_await(camera, frame);
    while (demo_now() - message_stamp(frame) > FRAME_STALE_AFTER && queue_receive(camera, frame))
        continue;
}

struct drop_filter {
    uint64_t last_frame_id;
    double drops_per_frame; /* smoothed over about two seconds */
};

static double drop_percent(struct drop_filter *filter, uint64_t frame_id)
{
    const bool follows = filter->last_frame_id > 0 && frame_id > filter->last_frame_id;
    const uint64_t dropped = follows ? frame_id - filter->last_frame_id - 1 : 0;

    filter->last_frame_id = frame_id;
    filter->drops_per_frame +=
        ((double)(dropped < 10 ? dropped : 10) - filter->drops_per_frame) / 40;
    return 100 * filter->drops_per_frame / (1 + filter->drops_per_frame);
}

void modeld_run(struct demo *demo)
{
    const struct queue out = queue_publish(demo->folder, TOPIC_MODEL);
    struct queue camera = queue_subscribe(demo->folder, TOPIC_CAMERA);
    struct fault fault = fault_open(demo);
    struct drop_filter drops = {0};
    struct message frame, message;

    for (;; demo->up[ROLE_MODEL] = true) {
        await_fresh_frame(&camera, &frame);
        const uint64_t frame_id = message_field(&frame, CAMERA_FRAME_ID, 4);
        const nanos start = demo_now();
        work_compute(demo_in_trouble(demo, 18 * SECOND, 21 * SECOND) ? FAULT_OVERRUN
                                                                     : demo->model_work);
        fault_step(&fault);

        const struct record body = message_begin(&message, TOPIC_MODEL);
        record_set(body, MODEL_FRAME_ID, frame_id, 4);
        record_set(body, MODEL_END_OF_FRAME, message_field(&frame, CAMERA_END_OF_FRAME, 8), 8);
        record_set_float(body, MODEL_DROP_PERCENT, drop_percent(&drops, frame_id));
        record_set_float(body, MODEL_EXECUTION_SECONDS, to_seconds(demo_now() - start));
        queue_send(&out, &message);
    }
}

void plannerd_run(struct demo *demo)
{
    const struct queue out = queue_publish(demo->folder, TOPIC_PLAN);
    struct queue model = queue_subscribe(demo->folder, TOPIC_MODEL);
    struct message prediction, message;

    for (;; demo->up[ROLE_PLANNER] = true) {
        queue_await(&model, &prediction);
        const nanos start = demo_now();
        work_compute(500 * MICROSECOND);

        const struct record body = message_begin(&message, TOPIC_PLAN);
        record_set(body, PLAN_MODEL_STAMP, (uint64_t)message_stamp(&prediction), 8);
        record_set_float(body, PLAN_SOLVER_SECONDS, to_seconds(demo_now() - start));
        queue_send(&out, &message);
    }
}

/* Moves `stamp` on to the queue's next message, so that even in a burst each is acted on. */
static void follow(struct queue *queue, nanos *stamp)
{
    struct message message;

    if (queue_receive(queue, &message))
        *stamp = message_stamp(&message);
}

void controlsd_run(struct demo *demo)
{
    const struct queue state = queue_publish(demo->folder, TOPIC_CONTROLS);
    const struct queue commands = queue_publish(demo->folder, TOPIC_CAR_CONTROL);
    struct queue model = queue_subscribe(demo->folder, TOPIC_MODEL);
    struct queue plan = queue_subscribe(demo->folder, TOPIC_PLAN);
    struct queue car = queue_subscribe(demo->folder, TOPIC_CAR_STATE);
    struct pace pace = {.period = CONTROL_PERIOD};
    nanos model_stamp = 0, plan_stamp = 0;
    struct message message;

    for (;; demo->up[ROLE_CONTROLS] = true) {
        pace_wait(&pace);
        follow(&model, &model_stamp);
        follow(&plan, &plan_stamp);
        while (queue_receive(&car, &message))
            continue;
        work_compute(50 * MICROSECOND);

        const struct record body = message_begin(&message, TOPIC_CONTROLS);
        record_set(body, CONTROLS_PLAN_STAMP, (uint64_t)plan_stamp, 8);
        record_set(body, CONTROLS_MODEL_STAMP, (uint64_t)model_stamp, 8);
        queue_send(&state, &message);
        send_empty(&commands, TOPIC_CAR_CONTROL);
    }
}

void card_run(struct demo *demo)
{
    const struct queue can = queue_publish(demo->folder, TOPIC_SENDCAN);
    const struct queue state = queue_publish(demo->folder, TOPIC_CAR_STATE);
    struct queue commands = queue_subscribe(demo->folder, TOPIC_CAR_CONTROL);
    struct message command;

    for (;; demo->up[ROLE_CAR] = true) {
        queue_await(&commands, &command);
        work_compute(30 * MICROSECOND);
        send_empty(&can, TOPIC_SENDCAN);
        send_empty(&state, TOPIC_CAR_STATE);
    }
}
