/* Turns services into the rows of a frame. */
#include "base/text.h"
#include "model/snapshot.h"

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
    const double expected_hz = service_seen_hz(model, service);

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
    /* Of a service with no nominal rate, such as a fork's, the rate in the log is all there is. */
    if (service_stride(service) > 0)
        row->rate_hz *= service_stride(service);
    else if (service->expected_hz > 0)
        row->rate_hz = NAN;
    row->bytes_per_second = row->rate_hz * mean_bytes;
}

static bool is_idle(const struct model *model, const struct service *service)
{
    const nanos limit = service_silence_limit(model, service);

    if (!service->has_published)
        return true;
    return service_health_checks(model, service) == CHECK_NONE &&
           model->now - service->quiet_since > (limit == NEVER ? model->window : limit);
}

static bool was_found(const struct model *model, const struct service *service,
                      enum finding_kind kind)
{
    const struct finding *finding =
        findings_find(&model->findings, kind, subject_of_service(service));

    return finding && finding->confirmed &&
           (finding->last_claimed > model->last_frame ||
            finding->last_claimed == model->findings.now);
}

/* The worst that a rule has found since the last frame, so that rows and findings agree. */
static enum service_status status_of(const struct model *model, const struct service *service)
{
    return was_found(model, service, FINDING_SILENT)    ? SERVICE_SILENT
           : was_found(model, service, FINDING_INVALID) ? SERVICE_INVALID
           : was_found(model, service, FINDING_SLOW)    ? SERVICE_SLOW
           : is_idle(model, service)                    ? SERVICE_IDLE
                                                        : SERVICE_OK;
}

/* A process's own name, which need not be unique and can change, where there is one. */
static const char *daemon_name(const struct model *model, const struct node *daemon)
{
    const struct process *process = process_find(model, daemon->pid);

    return process && process->row.name ? process->row.name : daemon->name;
}

/* Readers that were only declared by the source have no backlog, and get no row. */
static void add_subscribers(const struct model *model, const struct link *link,
                            struct service_row *row, struct arena *arena)
{
    for (size_t i = 0; i < link->readers.count; i++) {
        const struct port *port = &link->readers.items[i];

        if (!isnan(port->backlog))
            *arena_push(arena, &row->subscribers) = (struct subscriber_row){
                .pid = port->node->pid,
                .name = daemon_name(model, port->node),
                .backlog_percent = 100 * port->backlog / link->capacity,
                .overrun = port->overrun,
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
static struct distribution add_latency(const struct service *service, const char *name,
                                       const struct series *series, struct period window,
                                       struct frame *frame)
{
    const struct distribution distribution = series_distribution(series, window);

    if (distribution.count > 0) {
        struct latency_row row =
            latency_row_of(arena_format(&frame->arena, "%s.%s", service->name, name),
                           service->bus->pipeline->source->name, &distribution);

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
        add_latency(service, "interval", &service->intervals, window, frame);
    const port_list *writers = &service->link->writers;
    const int pid = service_publisher_pid(service);
    const bool is_known = writers->count > 0 && (pid > 0 || service->has_listed_publisher);
    const bool is_current = service->last_sent_at > model->now - WORD_GOOD_FOR;
    struct service_row row = {
        .name = service->name,
        .status = status_of(model, service),
        .expected_hz = expected_hz > 0 ? expected_hz : NAN,
        .age_ms =
            service->last_sent_at != LONG_AGO ? to_ms(model->now - service->last_sent_at) : NAN,
        .interval_p50_ms = intervals.p50,
        .interval_p99_ms = intervals.p99,
        .interval_max_ms = intervals.max,
        .messages = (double)service->message_count,
        .invalid_messages = (double)service->invalid_count,
        .overruns = (double)service->overruns,
        .clock_mismatches = (double)service->clock_mismatches,
        .publisher_pid = pid > 0 ? pid : -1,
        .publisher = is_known ? daemon_name(model, writers->items[0].node) : NULL,
        .slots_used = service->slots.used,
        .slots = service->slots.total,
        .kept_one_in = service->bus->thinned && service->stride > 0 ? (int)service->stride : -1,
        .note = service->note,
        .engagement = is_current ? service->engagement : NULL,
        .alert = is_current ? service->alert : NULL,
        .importance = service->importance,
        .source = service->bus->pipeline->source->name,
    };

    fill_rates(model, service, window, &row);
    add_subscribers(model, service->link, &row, &frame->arena);
    for (size_t i = 0; i < service->pacers.count; i++)
        *arena_push(&frame->arena, &row.pacers) = service->pacers.items[i]->name;
    add_readings(service, window.to, &row, &frame->arena);
    *frame_push(frame, services) = row;
    field_rows_add(service, window, frame);
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric *metric = &service->metrics.items[i];

        if (metric->is_duration)
            add_latency(service, metric->name, &metric->samples, window, frame);
    }
}

void services_snapshot(const struct model *model, const struct bus *bus, struct period window,
                       struct frame *frame)
{
    for (size_t i = 0; i < bus->services.count; i++)
        if (bus->services.items[i]->present)
            add_service(model, bus->services.items[i], window, frame);
}
