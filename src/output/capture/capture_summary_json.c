#include "output/capture/capture_summary_json.h"

#include "base/text.h"

static void put_count(struct json_writer *json, const char *key, size_t count)
{
    json_put_integer(json, key, (int64_t)count);
}

static void put_count_if_any(struct json_writer *json, const char *key, size_t count)
{
    if (count > 0)
        put_count(json, key, count);
}

static void write_reasons(struct json_writer *json, const char *key,
                          const uint32_t counts[MISSING_REASON_COUNT])
{
    json_open_object(json, key);
    for (size_t reason = 0; reason < MISSING_REASON_COUNT; reason++)
        put_count_if_any(json, missing_reason_names[reason], counts[reason]);
    json_close_object(json);
}

void capture_write_distribution(struct json_writer *json, const char *key,
                                const struct distribution *values)
{
    json_open_object(json, key);
    json_put_text(json, "status", values->count > 0 ? "observed" : "no_samples");
    put_count(json, "sampleCount", values->count);
    write_reasons(json, "missingCounts", values->missing);
    json_put_number(json, "min", values->min);
    json_put_number(json, "mean", values->mean);
    json_put_number(json, "max", values->max);
    json_put_number(json, "p50", values->p50);
    json_put_number(json, "p90", values->p90);
    json_put_number(json, "p95", values->p95);
    json_put_number(json, "p99", values->p99);
    json_put_number(json, "std", values->std);
    if (values->estimate)
        json_put_bool(json, "estimate", true);
    json_close_object(json);
}

static void write_message_source(struct json_writer *json, const struct capture_summary *summary)
{
    static const char *const error_types[] = {
        [SOURCE_UNAVAILABLE] = "BusUnavailable", [SOURCE_ERROR] = "BusError"};

    json_open_object(json, "messageSource");
    json_put_text(json, "status", source_status_names[summary->message_status]);
    json_put_text(json, "errorType", error_types[summary->message_status]);
    json_put_text(json, "transport", "local conflated SubMaster");
    json_put_null(json, "modulePath");
    json_open_object(json, "configuredPublisherRatesHz");
    for (size_t i = 0; i < summary->services.count; i++) {
        const struct service_summary *service = &summary->services.items[i];

        if (summary->message_status != SOURCE_UNAVAILABLE && !isnan(service->expected_hz))
            json_put_number(json, service->name, service->expected_hz);
    }
    json_close_object(json);
    json_put_text(json, "detail", summary->message_detail);
    json_put_text(json, "coverage", summary->thinned ? "thinned" : "full");
    json_close_object(json);
}

static void write_states(struct json_writer *json, const struct service_summary *service)
{
    json_open_object(json, "reportedStateCounts");
    for (size_t i = 0; i < service->states.count; i++) {
        const struct state_summary *state = &service->states.items[i];

        json_open_object(json, state->name);
        for (size_t k = 0; k < state->labels.count; k++)
            put_count(json, state->labels.items[k].label, state->labels.items[k].count);
        json_close_object(json);
    }
    json_close_object(json);
}

static void write_metrics(struct json_writer *json, const struct service_summary *service,
                          bool published)
{
    json_open_object(json, "metrics");
    for (size_t i = 0; i < service->metrics.count; i++) {
        const struct metric_summary *metric = &service->metrics.items[i];

        if (published ? !metric->is_field : metric->in_version_1)
            capture_write_distribution(json, metric->name,
                                       published ? &metric->published : &metric->seen);
    }
    json_close_object(json);
}

static void write_fields(struct json_writer *json, const struct service_summary *service)
{
    json_open_object(json, "fields");
    for (size_t i = 0; i < service->metrics.count; i++)
        if (service->metrics.items[i].is_field)
            capture_write_distribution(json, service->metrics.items[i].name,
                                       &service->metrics.items[i].published);
    json_close_object(json);
}

static void write_published(struct json_writer *json, const struct service_summary *service)
{
    json_open_object(json, "published");
    json_put_number(json, "messages", service->published);
    json_put_number(json, "invalidMessages", service->published_invalid);
    json_put_number(json, "rateHz", service->published_hz);
    capture_write_distribution(json, "intervalMs", &service->published_interval_ms);
    write_metrics(json, service, true);
    write_fields(json, service);
    json_close_object(json);
}

static void write_service(struct json_writer *json, const struct service_summary *service,
                          enum source_status source)
{
    const char *silence = source == SOURCE_AVAILABLE ? "no_messages" : source_status_names[source];

    json_open_object(json, service->name);
    json_put_text(json, "status", service->seen > 0 ? "observed" : silence);
    json_put_number(json, "observedMessages", service->seen);
    json_put_number(json, "invalidMessages", service->seen_invalid);
    json_put_number(json, "observedReceiveRateHz", service->seen_hz);
    json_open_object(json, "timestampDiscontinuities");
    put_count_if_any(json, "repeated", service->repeated_stamps);
    put_count_if_any(json, "regressed", service->regressed_stamps);
    json_close_object(json);
    capture_write_distribution(json, "receiveAgeMs", &service->receive_age_ms);
    capture_write_distribution(json, "publicationAgeAtReceiveMs", &service->publication_age_ms);
    capture_write_distribution(json, "observedReceiveIntervalMs", &service->receive_interval_ms);
    write_states(json, service);
    write_metrics(json, service, false);
    write_published(json, service);
    json_close_object(json);
}

static void write_manager(struct json_writer *json, const struct manager_summary *manager)
{
    json_open_object(json, "managerObservations");
    if (manager->listed > 0) {
        put_count(json, "process_observations", manager->listed);
        put_count(json, "reported_running", manager->running);
        put_count(json, "expected_but_stopped", manager->stopped);
    }
    put_count_if_any(json, "truncated_process_lists", manager->truncated);
    json_close_object(json);
}

static void write_counts_by_name(struct json_writer *json, const struct capture_summary *summary)
{
    const struct process_summary *processes = summary->processes.items;

    json_open_object(json, "observedInstanceCountsByName");
    for (size_t i = 0; i < summary->processes.count; i++) {
        size_t earlier = 0, all = 0;

        for (size_t k = 0; k < summary->processes.count; k++) {
            const bool same = text_equal(processes[k].requested_name, processes[i].requested_name);

            earlier += same && k < i;
            all += same;
        }
        if (earlier == 0)
            put_count(json, processes[i].requested_name, all);
    }
    json_close_object(json);
}

static void write_usage(struct json_writer *json, const struct distribution usage[USAGE_COUNT])
{
    for (size_t i = 0; i < USAGE_COUNT; i++)
        if (i != USAGE_PSS_MIB || usage[i].count > 0)
            capture_write_distribution(json, usage_names[i], &usage[i]);
}

static void write_process(struct json_writer *json, const struct process_summary *process)
{
    json_open_object(json, NULL);
    json_put_integer(json, "pid", process->pid);
    json_put_integer(json, "startTicks", (int64_t)process->start_ticks);
    json_put_text(json, "requestedName", process->requested_name);
    json_put_text(json, "comm", process->comm);
    json_put_number(json, "firstObservedMonotonic", to_seconds(process->first_seen));
    json_put_number(json, "lastObservedMonotonic", to_seconds(process->last_seen));
    write_usage(json, process->own);
    if (process->has_children) {
        json_open_object(json, "withChildren");
        put_count(json, "children", process->most_children);
        write_usage(json, process->with_children);
        json_close_object(json);
    }
    json_close_object(json);
}

static const char *sampling_status(const struct capture_summary *summary)
{
    if (summary->processes.count > 0)
        return "observed";
    return summary->sampling.requested > 0 ? "no_readable_processes" : "no_targets";
}

static void write_processes(struct json_writer *json, const struct capture_summary *summary)
{
    const struct sampling_summary *sampling = &summary->sampling;
    const bool has_proc = sampling->ticks_per_second > 0;

    json_open_object(json, "processes");
    json_put_text(json, "status",
                  has_proc || summary->processes.count > 0 ? "available" : "unavailable");
    write_reasons(json, "readErrors", sampling->read_errors);
    json_put_text(json, "samplingStatus", sampling_status(summary));
    json_put_text(json, "selection", sampling->busiest ? "busiest" : "watched");
    json_put_bool(json, "countsChildren", sampling->counts_children);
    put_count(json, "requestedTargetSamples", sampling->requested);
    put_count(json, "skippedTargetSamples", sampling->skipped_targets);
    put_count(json, "skippedInstanceSamples", sampling->skipped_instances);
    put_count(json, "pidReuseOrRestartEvents", sampling->pid_reuses);
    json_put_number(json, "clockTicksPerSecond",
                    has_proc ? (double)sampling->ticks_per_second : NAN);
    json_put_number(json, "pageSizeBytes", has_proc ? (double)sampling->page_bytes : NAN);
    write_counts_by_name(json, summary);
    json_open_array(json, "instances");
    for (size_t i = 0; i < summary->processes.count; i++)
        write_process(json, &summary->processes.items[i]);
    json_close_array(json);
    json_close_object(json);
}

void capture_write_summary(struct json_writer *json, const struct capture_summary *summary)
{
    write_message_source(json, summary);
    json_open_object(json, "services");
    for (size_t i = 0; i < summary->services.count; i++)
        write_service(json, &summary->services.items[i], summary->message_status);
    json_close_object(json);
    write_manager(json, &summary->manager);
    write_processes(json, summary);
}
