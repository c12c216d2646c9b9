#include "model/capture/capture_summary.h"

#include "base/text.h"
#include "model/capture/format1.h"

/* For a ring whose items begin with the time of the poll that brought them. */
static bool is_newest_of_poll(const struct ring *ring, size_t index)
{
    return index + 1 == ring->count ||
           *(const nanos *)ring_at(ring, index + 1) != *(const nanos *)ring_at(ring, index);
}

static struct service_summary *find_service(const struct capture_summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->services.count && i < COUNT_OF(format1.services); i++)
        if (text_equal(summary->services.items[i].name, name))
            return &summary->services.items[i];
    return NULL;
}

static struct service_summary *add_service(struct capture_summary *summary, const char *name)
{
    struct service_summary *service = arena_push(&summary->arena, &summary->services);
    const struct distribution none = no_samples();

    *service = (struct service_summary){
        .name = arena_strdup(&summary->arena, name),
        .expected_hz = NAN,
        .receive_age_ms = none,
        .publication_age_ms = none,
        .receive_interval_ms = none,
        .published_interval_ms = none,
    };
    return service;
}

static struct metric_summary *metric_named(struct arena *arena, struct service_summary *service,
                                           const char *name)
{
    for (size_t i = 0; i < service->metrics.count; i++)
        if (text_equal(service->metrics.items[i].name, name))
            return &service->metrics.items[i];

    struct metric_summary *metric = arena_push(arena, &service->metrics);
    *metric = (struct metric_summary){arena_strdup(arena, name), false, no_samples(), no_samples()};
    return metric;
}

static void add_promised(struct capture_summary *summary, const struct format1_service *promised)
{
    struct service_summary *service = add_service(summary, promised->name);

    for (const struct format1_metric *metric = promised->metrics; metric->name; metric++)
        metric_named(&summary->arena, service, metric->name)->in_version_1 = true;
}

static double publication_age_ms(const struct message *message)
{
    if (message->stamp <= 0)
        return missing(MISSING_TIMESTAMP);
    if (message->stamp > message->received)
        return missing(MISSING_FUTURE_TIMESTAMP);
    return to_ms(message->received - message->stamp);
}

static void count_messages(struct service_summary *out, const struct ring *messages,
                           struct period period)
{
    const struct index_range range = timed_ring_range(messages, period);
    const struct message *previous = NULL;
    struct tally ages = {0}, intervals = {0};
    nanos last_stamp = 0;

    for (size_t i = range.first; i < range.end; i++) {
        const struct message *message = ring_at(messages, i);

        out->published++;
        out->published_invalid += !message->valid;
        if (!is_newest_of_poll(messages, i))
            continue;
        out->seen++;
        out->seen_invalid += !message->valid;
        tally_add(&ages, publication_age_ms(message));
        if (previous)
            tally_add(&intervals, to_ms(message->received - previous->received));
        previous = message;
        if (message->stamp > 0) {
            out->repeated_stamps += message->stamp == last_stamp;
            out->regressed_stamps += message->stamp < last_stamp;
            last_stamp = message->stamp;
        }
    }
    out->publication_age_ms = tally_finish(&ages);
    out->receive_interval_ms = tally_finish(&intervals);
}

static struct distribution receive_ages(const struct ring *messages, const struct ring *polls,
                                        struct period period)
{
    const struct index_range range = timed_ring_range(polls, period);
    struct tally ages = {0};

    for (size_t i = range.first; i < range.end; i++) {
        const nanos now = ((const struct poll_record *)ring_at(polls, i))->time;
        const size_t after = ring_first_after(messages, now);

        if (after > 0) {
            const struct message *latest = ring_at(messages, after - 1);

            tally_add(&ages, to_ms(now - latest->received));
        }
    }
    return tally_finish(&ages);
}

static struct distribution seen_values(const struct series *series, struct period period)
{
    const struct index_range range = timed_ring_range(&series->ring, period);
    struct tally values = {0};

    for (size_t i = range.first; i < range.end; i++)
        if (is_newest_of_poll(&series->ring, i))
            tally_add(&values, series_at(series, i)->value);
    return tally_finish(&values);
}

static void count_label(struct arena *arena, struct state_summary *state, const char *label)
{
    for (size_t i = 0; i < state->labels.count; i++) {
        if (text_equal(state->labels.items[i].label, label)) {
            state->labels.items[i].count++;
            return;
        }
    }
    *arena_push(arena, &state->labels) = (struct label_count){arena_strdup(arena, label), 1};
}

static void add_state(struct arena *arena, struct service_summary *out,
                      const struct reported_state *state, struct period period)
{
    const struct index_range range = timed_ring_range(&state->samples.ring, period);
    struct state_summary counts = {.name = arena_strdup(arena, state->name)};

    for (size_t i = range.first; i < range.end; i++) {
        const size_t label = (size_t)series_at(&state->samples, i)->value;

        if (is_newest_of_poll(&state->samples.ring, i))
            count_label(arena, &counts, state->labels[label]);
    }
    if (counts.labels.count > 0)
        *arena_push(arena, &out->states) = counts;
}

static void fill_service(struct capture_summary *summary, const struct model *model,
                         const struct service *service, struct period period)
{
    struct service_summary *out = find_service(summary, service->name);

    if (!out)
        out = add_service(summary, service->name);
    out->expected_hz = service_expected_hz(model, service);
    count_messages(out, &service->messages, period);
    if (summary->thinned) {
        out->receive_interval_ms = no_samples();
    } else {
        out->receive_age_ms = receive_ages(&service->messages, &model->polls, period);
        out->published_interval_ms = series_distribution(&service->intervals, period);
    }
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric *metric = &service->metrics.items[i];
        struct metric_summary *values = metric_named(&summary->arena, out, metric->name);

        values->seen = seen_values(&metric->samples, period);
        values->published = series_distribution(&metric->samples, period);
    }
    for (size_t i = 0; i < service->states.count; i++)
        add_state(&summary->arena, out, &service->states.items[i], period);
}

static void sum_manager_reports(struct manager_summary *sum, const struct ring *reports,
                                struct period period)
{
    const struct index_range range = timed_ring_range(reports, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct manager_report *report = ring_at(reports, i);

        if (!is_newest_of_poll(reports, i))
            continue;
        sum->listed += report->listed;
        sum->running += report->running;
        sum->stopped += report->stopped;
        sum->truncated += report->truncated;
    }
}

/* The bus, or else a file that holds messages. */
static const struct source_state *message_source(const struct model *model)
{
    const struct source_state *bus = source_state_find(model, SOURCE_BUS);

    for (size_t i = 0; !bus && i < model->services.all.count; i++)
        if (model->services.all.items[i]->present)
            return source_state_find(model, SOURCE_FILE);
    return bus;
}

static void describe_source(struct capture_summary *summary, const struct source_state *source)
{
    summary->message_status = source ? source->status : SOURCE_UNAVAILABLE;
    summary->message_detail = source ? arena_strdup(&summary->arena, source->detail) : NULL;
    for (size_t i = 0; i < summary->services.count; i++)
        if (summary->message_status == SOURCE_UNAVAILABLE && summary->services.items[i].seen > 0)
            summary->message_status = SOURCE_ERROR; /* it was there, and went */
}

static void work_out_rates(struct capture_summary *summary, const struct ring *polls,
                           struct period period)
{
    const struct index_range range = timed_ring_range(polls, period);
    const bool measured =
        summary->message_status == SOURCE_AVAILABLE && !summary->thinned && range.end > range.first;
    const double seconds = measured ? to_seconds(period.to - period.from) : NAN;
    double listened = NAN; /* what was published after the last poll has not been counted */

    if (measured && range.end > range.first + 1)
        listened = to_seconds(*(const nanos *)ring_at(polls, range.end - 1) - period.from);
    for (size_t i = 0; i < summary->services.count; i++) {
        struct service_summary *service = &summary->services.items[i];

        service->seen_hz = service->seen / seconds;
        service->published_hz = service->published / listened;
    }
}

void summarise_services(struct capture_summary *summary, const struct model *model,
                        struct period period, const struct summary_filter *filter)
{
    summary->thinned = model && model->services.thinned;
    for (const struct format1_service *promised = format1.services; promised->name; promised++)
        if (summary_wants(filter, promised->name))
            add_promised(summary, promised);
    for (size_t i = 0; model && i < model->services.all.count; i++) {
        const struct service *service = model->services.all.items[i];

        if ((service->present || service->always_captured) && summary_wants(filter, service->name))
            fill_service(summary, model, service, period);
    }
    if (model)
        sum_manager_reports(&summary->manager, &model->services.manager_reports, period);
    describe_source(summary, model ? message_source(model) : NULL);
    work_out_rates(summary, model ? &model->polls : &(struct ring){0}, period);
}
