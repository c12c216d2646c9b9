/* The metrics and states that a body reports of its service. */
#include "source/openpilot/body/body.h"

const char *const flag_labels[2] = {"False", "True"};

void body_declare_reports(const struct body *body, struct service *service)
{
    for (size_t i = 0; i < body->metric_count; i++) {
        struct metric metric = body->metrics[i];

        metric.samples = SERIES_OF(SERVICE_SAMPLE_LIMIT);
        *array_push(&service->metrics) = metric;
    }
    for (size_t i = 0; i < body->state_count; i++) {
        struct reported_state state = body->states[i];

        state.samples = SERIES_OF(SERVICE_SAMPLE_LIMIT);
        *array_push(&service->states) = state;
    }
}

void report_metric(const struct delivery *delivery, size_t index, double value)
{
    if (isinf(value))
        value = missing(MISSING_NONFINITE);
    series_add(&delivery->service->metrics.items[index].samples, delivery->model->now,
               value < 0 ? missing(MISSING_NEGATIVE) : value);
}

void report_state(const struct delivery *delivery, size_t index, unsigned value)
{
    struct reported_state *state = &delivery->service->states.items[index];

    series_add(&state->samples, delivery->model->now,
               (double)size_min(value, state->label_count - 1));
}
