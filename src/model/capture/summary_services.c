#include "model/capture/capture_summary.h"

#include "base/text.h"
#include "model/capture/format1.h"

enum service_tally {
    RECEIVE_AGES,
    PUBLICATION_AGES,
    RECEIVE_INTERVALS,
    PUBLISHED_INTERVALS,
    SERVICE_TALLY_COUNT,
};

enum metric_tally {
    SEEN_VALUES,
    PUBLISHED_VALUES,
    METRIC_TALLY_COUNT,
};

/* For a ring whose items begin with the time of the poll that brought them. */
static bool is_newest_of_poll(const struct ring *ring, size_t index)
{
    return index + 1 == ring->count ||
           *(const nanos *)ring_at(ring, index + 1) != *(const nanos *)ring_at(ring, index);
}

static struct service_summary *service_named(struct capture_summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->services.count; i++)
        if (text_equal(summary->services.items[i].name, name))
            return &summary->services.items[i];

    struct service_summary *service = arena_push(&summary->arena, &summary->services);
    *service = (struct service_summary){
        .name = arena_strdup(&summary->arena, name),
        .expected_hz = NAN,
        .tallies = summary_tallies(summary, SERVICE_TALLY_COUNT),
        .last_seen = LONG_AGO,
    };
    return service;
}

static struct metric_summary *metric_named(struct capture_summary *summary,
                                           struct service_summary *service, const char *name)
{
    for (size_t i = 0; i < service->metrics.count; i++)
        if (text_equal(service->metrics.items[i].name, name))
            return &service->metrics.items[i];

    struct metric_summary *metric = arena_push(&summary->arena, &service->metrics);
    *metric = (struct metric_summary){.name = arena_strdup(&summary->arena, name),
                                      .tallies = summary_tallies(summary, METRIC_TALLY_COUNT)};
    return metric;
}

static void add_promised(struct capture_summary *summary, const struct format1_service *promised)
{
    struct service_summary *service = service_named(summary, promised->name);

    for (const struct format1_metric *metric = promised->metrics; metric->name; metric++)
        metric_named(summary, service, metric->name)->in_version_1 = true;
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
                           struct period period, nanos unbroken_since)
{
    const struct index_range range = timed_ring_range(messages, period);

    for (size_t i = range.first; i < range.end; i++) {
        const struct message *message = ring_at(messages, i);

        out->published++;
        out->published_invalid += !message->valid;
        if (!is_newest_of_poll(messages, i))
            continue;
        out->seen++;
        out->seen_invalid += !message->valid;
        tally_add(&out->tallies[PUBLICATION_AGES], publication_age_ms(message));
        if (out->last_seen > unbroken_since)
            tally_add(&out->tallies[RECEIVE_INTERVALS], to_ms(message->received - out->last_seen));
        out->last_seen = message->received;
        if (message->stamp > 0) {
            out->repeated_stamps += message->stamp == out->last_stamp;
            out->regressed_stamps += message->stamp < out->last_stamp;
            out->last_stamp = message->stamp;
        }
    }
}

static void add_receive_ages(struct tally *ages, const struct ring *messages,
                             const struct ring *polls, struct period period)
{
    const struct index_range range = timed_ring_range(polls, period);

    for (size_t i = range.first; i < range.end; i++) {
        const nanos now = ((const struct poll_record *)ring_at(polls, i))->time;
        const size_t after = ring_first_after(messages, now);

        if (after > 0) {
            const struct message *latest = ring_at(messages, after - 1);

            tally_add(ages, to_ms(now - latest->received));
        }
    }
}

/* `seen` may be NULL. */
static void add_values(struct tally *published, struct tally *seen, const struct series *series,
                       struct period period)
{
    const struct index_range range = timed_ring_range(&series->ring, period);

    for (size_t i = range.first; i < range.end; i++) {
        tally_add(published, series_at(series, i)->value);
        if (seen && is_newest_of_poll(&series->ring, i))
            tally_add(seen, series_at(series, i)->value);
    }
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

static struct state_summary *state_named(struct arena *arena, struct service_summary *service,
                                         const char *name)
{
    for (size_t i = 0; i < service->states.count; i++)
        if (text_equal(service->states.items[i].name, name))
            return &service->states.items[i];

    struct state_summary *state = arena_push(arena, &service->states);
    *state = (struct state_summary){.name = arena_strdup(arena, name)};
    return state;
}

static void add_state(struct arena *arena, struct service_summary *out,
                      const struct reported_state *state, struct period period)
{
    const struct index_range range = timed_ring_range(&state->samples.ring, period);

    for (size_t i = range.first; i < range.end; i++) {
        const size_t label = (size_t)series_at(&state->samples, i)->value;

        if (is_newest_of_poll(&state->samples.ring, i))
            count_label(arena, state_named(arena, out, state->name), state->labels[label]);
    }
}

static void add_service(struct capture_summary *summary, const struct model *model,
                        const struct service *service, struct period period)
{
    struct service_summary *out = service_named(summary, service->name);

    out->expected_hz = service_expected_hz(model, service);
    count_messages(out, &service->messages, period,
                   summary->thinned ? NEVER : summary->progress.unbroken_since);
    if (!summary->thinned)
        add_receive_ages(&out->tallies[RECEIVE_AGES], &service->messages, &model->polls, period);
    out->stride = service_stride(service);
    add_values(&out->tallies[PUBLISHED_INTERVALS], NULL, &service->intervals, period);
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric *metric = &service->metrics.items[i];
        struct metric_summary *values = metric_named(summary, out, metric->name);
        struct tally *tallies = values->tallies;

        values->is_field = metric->is_field;
        add_values(&tallies[PUBLISHED_VALUES], &tallies[SEEN_VALUES], &metric->samples, period);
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
static const struct source_state *message_source(const struct bus *bus)
{
    const struct source_state *source = bus->pipeline->source;
    bool has_messages = !text_equal(source->type, SOURCE_FILE);

    for (size_t i = 0; i < bus->services.count; i++)
        has_messages |= bus->services.items[i]->present;
    return has_messages ? source : NULL;
}

static void describe_source(struct capture_summary *summary, const struct source_state *source)
{
    summary->message_status = source ? source->status : SOURCE_UNAVAILABLE;
    summary->message_detail = source ? arena_strdup(&summary->arena, source->detail) : NULL;
    for (size_t i = 0; i < summary->services.count; i++)
        if (summary->message_status == SOURCE_UNAVAILABLE && summary->services.items[i].seen > 0)
            summary->message_status = SOURCE_ERROR; /* it was there, and went */
}

void summary_begin_services(struct capture_summary *summary)
{
    for (const struct format1_service *promised = format1.services; promised->name; promised++)
        if (summary_wants(summary->progress.filter, promised->name))
            add_promised(summary, promised);
}

void summary_add_services(struct capture_summary *summary, const struct model *model,
                          struct period period)
{
    /* Format 1 knows a service by its name alone, so it holds the first bus only. */
    const struct bus *bus = model->buses.count > 0 ? model->buses.items[0] : NULL;

    if (!bus) {
        describe_source(summary, NULL);
        return;
    }
    summary->thinned = bus->thinned;
    for (size_t i = 0; i < bus->services.count; i++) {
        const struct service *service = bus->services.items[i];

        if ((service->present || service->always_captured) &&
            summary_wants(summary->progress.filter, service->name))
            add_service(summary, model, service, period);
    }
    sum_manager_reports(&summary->manager, &bus->manager_reports, period);
    describe_source(summary, message_source(bus));
}

static void finish_service(struct service_summary *service)
{
    service->receive_age_ms = tally_finish(&service->tallies[RECEIVE_AGES]);
    service->publication_age_ms = tally_finish(&service->tallies[PUBLICATION_AGES]);
    service->receive_interval_ms = tally_finish(&service->tallies[RECEIVE_INTERVALS]);
    service->published_interval_ms = tally_finish(&service->tallies[PUBLISHED_INTERVALS]);
    for (size_t i = 0; i < service->metrics.count; i++) {
        struct metric_summary *metric = &service->metrics.items[i];

        metric->seen = tally_finish(&metric->tallies[SEEN_VALUES]);
        metric->published = tally_finish(&metric->tallies[PUBLISHED_VALUES]);
    }
}

/* The spacing of the kept messages gives a finer rate than their count, unless they stopped. */
static void see_through_thinning(struct service_summary *service, double seconds)
{
    const double kept_hz = 1000 / service->published_interval_ms.mean;

    if (service->stride > 0 && kept_hz > 0)
        service->published_hz = service->stride * fmin(kept_hz, (service->published + 1) / seconds);
    service->published_interval_ms = no_samples();
}

void summary_finish_services(struct capture_summary *summary)
{
    const bool measured = summary->message_status == SOURCE_AVAILABLE && !summary->thinned;
    const double seconds =
        measured && summary->polls > 0 ? to_seconds(summary->progress.covered) : NAN;
    /* What was published after the last poll has not been counted. */
    const double listened =
        measured && summary->polls > 1 ? to_seconds(summary->progress.listened) : NAN;

    for (size_t i = 0; i < summary->services.count; i++) {
        struct service_summary *service = &summary->services.items[i];

        finish_service(service);
        service->seen_hz = service->seen / seconds;
        service->published_hz = service->published / listened;
        if (summary->thinned)
            see_through_thinning(service, to_seconds(summary->progress.listened));
    }
}
