#include "source/openpilot/body/body.h"

static const struct body *const bodies[] = {
    &road_camera_body, &driver_camera_body, &wide_camera_body,  &model_body,
    &plan_body,        &controls_body,      &selfdrive_body,    &sendcan_body,
    &device_body,      &manager_body,       &ui_body,           &error_log_body,
    &system_log_body,  &proc_log_body,      &driver_model_body, &model_summary_body,
    &odometry_body,    &events_body,        &old_events_body,
};

const struct body *body_for_tag(unsigned tag)
{
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        if (bodies[i]->tag == tag)
            return bodies[i];
    return NULL;
}
