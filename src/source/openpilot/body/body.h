/* Reading what is inside a message, for the few services where that matters. */
#pragma once

#include "source/openpilot/decoder.h"

/* A message on its way into the model. */
struct delivery {
    struct decoder *decoder;
    struct model *model;
    struct channel *channel;
    struct service *service;
    const struct envelope *envelope;
    struct capnp_struct body; /* all defaults where the body is text or a list */
};

typedef void body_reader(const struct delivery *delivery);

struct body {
    enum tag tag;
    body_reader *read;
    body_reader *recall; /* takes only what still holds from an old message; may be NULL */
    const struct metric *metrics;
    size_t metric_count;
    const struct reported_state *states;
    size_t state_count;
};

#define BODY_METRICS(list) .metrics = (list), .metric_count = COUNT_OF(list)
#define BODY_STATES(list) .states = (list), .state_count = COUNT_OF(list)
#define STATE_LABELS(list) .labels = (list), .label_count = COUNT_OF(list)
#define NO_LIMITS .limit = NAN, .mean_limit = NAN

extern const char *const flag_labels[2];

/* body_cameras.c */
extern const struct body road_camera_body, driver_camera_body, wide_camera_body;
/* body_driving.c */
extern const struct body model_body, model_summary_body, odometry_body, driver_model_body,
    plan_body, sendcan_body;
/* body_control.c */
extern const struct body controls_body, selfdrive_body, events_body, old_events_body;
/* body_device.c */
extern const struct body device_body, manager_body, ui_body;
/* body_logs.c */
extern const struct body error_log_body, system_log_body;
/* body_processes.c */
extern const struct body proc_log_body;

/* NULL if only the envelope is read. */
const struct body *body_for_tag(unsigned tag);
/* Gives the service the body's metrics and states. */
void body_declare_reports(const struct body *body, struct service *service);

/* These take an index into the body's list. A negative value is a missing one. */
void report_metric(const struct delivery *delivery, size_t index, double value);
/* A value past the last label is reported as that one. */
void report_state(const struct delivery *delivery, size_t index, unsigned value);
