#include "model/topology/field_rows.h"

#include "model/frame.h"
#include "model/topology/bus.h"

#define SHORTEST_PERIOD_MS 500.0 /* frames and polls blur any shorter one */

static double old_ms(const struct service *service, const struct sample *newest, nanos now)
{
    const struct sample *interval = series_newest(&service->intervals);
    const double period_ms = service->expected_hz > 0 ? 1000 / service->expected_hz
                             : interval               ? interval->value
                                                      : 0;
    const double age_ms = newest ? to_ms(now - newest->time) : NAN;

    return age_ms > 2 * fmax(period_ms, SHORTEST_PERIOD_MS) ? age_ms : NAN;
}

void field_rows_add(const struct service *service, struct period window, struct frame *frame)
{
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric *metric = &service->metrics.items[i];

        if (!metric->is_field)
            continue;

        const struct distribution values = series_distribution(&metric->samples, window);
        const struct sample *newest = series_before(&metric->samples, window.to);
        const double value = newest ? newest->value : NAN;
        const bool has_label = value >= 0 && value < (double)metric->label_count;
        *frame_push(frame, fields) = (struct field_row){
            .name = arena_format(&frame->arena, "%s.%s", service->name, metric->name),
            .source = service->bus->pipeline->source->name,
            .value = value,
            .label = has_label ? metric->labels[(size_t)value] : NULL,
            .count = (double)values.count,
            .min = values.min,
            .mean = values.mean,
            .p50 = values.p50,
            .p95 = values.p95,
            .max = values.max,
            .old_ms = old_ms(service, newest, window.to),
        };
    }
}
