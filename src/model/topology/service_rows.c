/* Turns services into the rows of a frame. */
#include "base/text.h"
#include "model/model.h"

/* Before this, having seen no message says nothing about a rate. */
#define LEAST_WATCHED_SECONDS 0.5

/* What a window's messages add up to. Time in which pipetop was not looking is left out. */
struct traffic {
    size_t messages, intervals;
    double bytes;
    double seconds; /* covered by the intervals */
};

static const struct message *message_at(const struct service *service, size_t index)
{
    return ring_at(&service->messages, index);
}

static struct traffic measure_traffic(const struct service *service, struct index_range range)
{
    struct traffic traffic = {.messages = range.end - range.first};
    const struct message *previous = NULL;
    double span = 0;

    for (size_t i = range.first; i < range.end; i++) {
        const struct message *message = message_at(service, i);

        if (previous && !message->resumes) {
            span += (double)message_spacing(previous, message);
            traffic.intervals++;
        }
        traffic.bytes += message->bytes;
        previous = message;
    }
    traffic.seconds = span / (double)SECOND;
    return traffic;
}

/* A quiet spell at either end of the window counts too, or a stopped stream would keep its rate. */
static double rate_by_intervals(const struct service *service, struct period window,
                                struct index_range range, const struct traffic *traffic)
{
    const struct message *first = message_at(service, range.first);
    const struct message *last = message_at(service, range.end - 1);
    const double mean = traffic->seconds / (double)traffic->intervals;
    const bool has_start = range.first > 0 && !first->resumes;
    const double before =
        has_start ? to_seconds(service_sent_time(service, first) - window.from) : 0;
    const double after = to_seconds(window.to - service_sent_time(service, last));
    const double seconds = traffic->seconds + fmax(before - mean, 0) + fmax(after - mean, 0);

    return seconds > 0 ? (double)traffic->intervals / seconds : NAN;
}

/* With no two messages in the window, the service is either that slow or has stopped. */
static double rate_of_few(const struct model *model, const struct service *service,
                          struct period window, size_t messages)
{
    const struct sample *interval = series_before(&service->intervals, window.to);
    const nanos from = nanos_max(window.from, service->watched_since);
    const double watched = to_seconds(window.to - from);
    const double expected_hz = service_expected_hz(model, service);

    if (interval && interval->value > to_ms(window.to - window.from) / 2 &&
        to_ms(window.to - interval->time) < 2 * interval->value)
        return 1000 / fmax(interval->value, to_ms(window.to - interval->time));
    if (watched < LEAST_WATCHED_SECONDS || (expected_hz > 0 && expected_hz * watched < 2))
        return NAN;
    return (double)messages / watched;
}

static void fill_rates(const struct model *model, const struct service *service,
                       struct period window, struct service_row *row)
{
    const struct index_range range = timed_ring_range(&service->messages, window);
    const struct traffic traffic = measure_traffic(service, range);
    const struct message *newest = ring_newest(&service->messages);
    const double mean_bytes = traffic.messages ? traffic.bytes / (double)traffic.messages
                              : newest         ? newest->bytes
                                               : 0;

    row->rate_hz = traffic.intervals ? rate_by_intervals(service, window, range, &traffic)
                                     : rate_of_few(model, service, window, traffic.messages);
    row->bytes_per_second = row->rate_hz * mean_bytes;
}

static bool is_idle(const struct model *model, const struct service *service)
{
    const nanos limit = service_silence_limit(model, service);

    if (!service->has_published)
        return true;
    return service_duty(model, service) == DUTY_NONE &&
           model->now - service->heard > (limit == NEVER ? model->window : limit);
}

/* The worst that a rule has found since the last frame, so that rows and findings agree. */
static enum service_status status_of(const struct model *model, const struct service *service)
{
    bool found[FINDING_KIND_COUNT] = {false};

    for (size_t i = 0; i < model->findings.open.count; i++) {
        const struct finding *finding = map_at(&model->findings.open, i);

        found[finding->kind] |= finding->confirmed &&
                                (finding->last_claimed > model->last_frame ||
                                 finding->last_claimed == model->findings.now) &&
                                strcmp(finding->subject, service->name) == 0 &&
                                text_equal(finding->source, model->services.source);
    }
    return found[FINDING_SILENT]     ? SERVICE_SILENT
           : found[FINDING_INVALID]  ? SERVICE_INVALID
           : found[FINDING_SLOW]     ? SERVICE_SLOW
           : is_idle(model, service) ? SERVICE_IDLE
                                     : SERVICE_OK;
}

static void add_subscribers(const struct model *model, const struct service *service,
                            struct service_row *row, struct arena *arena)
{
    if (service->subscribers.count > 0)
        arena_array_reserve(arena, &row->subscribers, service->subscribers.count);
    for (size_t i = 0; i < service->subscribers.count; i++) {
        const struct subscriber *subscriber = &service->subscribers.items[i];
        const struct process *process = process_find(model, subscriber->pid);

        *arena_push(arena, &row->subscribers) = (struct subscriber_row){
            .pid = subscriber->pid,
            .name = process ? process->row.name : NULL,
            .backlog_percent = subscriber->backlog_percent,
            .overrun = subscriber->overrun,
        };
    }
}

static void add_readings(const struct service *service, nanos time, struct service_row *row,
                         struct arena *arena)
{
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric *metric = &service->metrics.items[i];
        const struct sample *sample = series_before(&metric->samples, time);

        if (sample)
            *arena_push(arena, &row->readings) =
                (struct reading_row){metric->name, sample->value, NULL};
    }
    for (size_t i = 0; i < service->states.count; i++) {
        const struct reported_state *state = &service->states.items[i];
        const struct sample *sample = series_before(&state->samples, time);

        if (sample)
            *arena_push(arena, &row->readings) =
                (struct reading_row){state->name, NAN, state->labels[(size_t)sample->value]};
    }
}

/* Adds a row unless the window has no samples, and returns their distribution. */
static struct distribution add_latency(const struct model *model, const struct service *service,
                                       const char *name, const struct series *series,
                                       struct period window, struct frame *frame)
{
    const struct distribution distribution = series_distribution(series, window);

    if (distribution.count > 0) {
        struct latency_row row =
            latency_row_of(arena_format(&frame->arena, "%s.%s", service->name, name),
                           model->services.source, &distribution);

        row.age_ms = to_ms(window.to - series_before(series, window.to)->time);
        *frame_push(frame, latencies) = row;
    }
    return distribution;
}

static void add_service(const struct model *model, const struct service *service,
                        struct period window, struct frame *frame)
{
    const double expected_hz = service_expected_hz(model, service);
    const struct distribution intervals =
        add_latency(model, service, "interval", &service->intervals, window, frame);
    struct service_row row = {
        .name = service->name,
        .status = status_of(model, service),
        .expected_hz = expected_hz > 0 && !model->services.thinned ? expected_hz : NAN,
        .age_ms = service->sent != LONG_AGO ? to_ms(model->now - service->sent) : NAN,
        .interval_p50_ms = intervals.p50,
        .interval_p99_ms = intervals.p99,
        .interval_max_ms = intervals.max,
        .messages = (double)service->message_count,
        .invalid_messages = (double)service->invalid_count,
        .overruns = (double)service->overruns,
        .clock_mismatches = (double)service->clock_mismatches,
        .publisher_pid = service->publisher_pid > 0 ? service->publisher_pid : -1,
        .publisher = service->publisher,
        .slots_used = service->slots_used,
        .slots = service->slots,
        .note = service->note,
    };

    fill_rates(model, service, window, &row);
    add_subscribers(model, service, &row, &frame->arena);
    add_readings(service, window.to, &row, &frame->arena);
    *frame_push(frame, services) = row;
    field_rows_add(service, window, frame);
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric *metric = &service->metrics.items[i];

        if (metric->is_duration)
            add_latency(model, service, metric->name, &metric->samples, window, frame);
    }
}

void services_snapshot(const struct model *model, struct period window, struct frame *frame)
{
    for (size_t i = 0; i < model->services.all.count; i++)
        if (model->services.all.items[i]->present)
            add_service(model, model->services.all.items[i], window, frame);
}
