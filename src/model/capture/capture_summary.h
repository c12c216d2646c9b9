/*
 * A period of the model summed up: the numbers that a capture holds, and that comparisons and
 * budgets name. A poll "sees" only the newest message of each service, as version 1 defines it;
 * what is "published" covers every message.
 */
#pragma once

#include "base/arena.h"
#include "model/model.h"

#define CAPTURE_KIND "runtime-performance-capture"
enum {
    CAPTURE_SCHEMA_VERSION = 1
};

struct metric_summary {
    const char *name;
    bool in_version_1; /* the others are written only as published */
    struct distribution seen, published;
};

struct label_count {
    const char *label;
    size_t count;
};

struct state_summary {
    const char *name;
    ARRAY(struct label_count) labels;
};

struct service_summary {
    const char *name;
    double expected_hz;

    double seen, seen_invalid, seen_hz;
    uint32_t repeated_stamps, regressed_stamps;
    struct distribution receive_age_ms, publication_age_ms, receive_interval_ms;

    double published, published_invalid, published_hz;
    struct distribution published_interval_ms;

    ARRAY(struct metric_summary) metrics;
    ARRAY(struct state_summary) states;
};

struct process_summary {
    int pid;
    uint64_t start_ticks;
    const char *requested_name, *comm;
    nanos first_seen, last_seen;
    struct distribution tick_percent, clock_percent, rss_mib;
};

struct manager_summary {
    size_t listed, running, stopped, truncated;
};

struct sampling_summary {
    bool busiest; /* nothing was watched, so these are the busiest processes */
    long ticks_per_second, page_bytes;
    size_t requested, skipped_targets, skipped_instances, pid_reuses;
    uint32_t read_errors[MISSING_REASON_COUNT];
};

/* All zero is an empty summary. It owns its text. */
struct capture_summary {
    size_t polls, missed_polls;
    struct distribution poll_interval_ms;

    enum source_status message_status;
    const char *message_detail;
    bool thinned; /* most messages were left out of the recording, so it has no rates or gaps */
    ARRAY(struct service_summary) services;
    struct manager_summary manager;

    struct sampling_summary sampling;
    ARRAY(struct process_summary) processes;

    struct arena arena;
};

/* For a caller that needs only some of the figures. */
struct summary_filter {
    /* Whether any figure whose name begins with SUBJECT and a dot is of interest. */
    bool (*wants)(const void *context, const char *subject);
    const void *context;
};

#define PROCESS_SUBJECT "process"
#define EXPLICIT_PID_PREFIX "explicit_pid_"

/* Without a model, the services of version 1 with no samples. `filter` may be NULL. */
void capture_summary_take(struct capture_summary *summary, const struct model *model,
                          struct period period, const struct summary_filter *filter);
void capture_summary_free(struct capture_summary *summary);

/* The halves of capture_summary_take. */
void summarise_services(struct capture_summary *summary, const struct model *model,
                        struct period period, const struct summary_filter *filter);
void summarise_processes(struct capture_summary *summary, const struct model *model,
                         struct period period);

static inline bool summary_wants(const struct summary_filter *filter, const char *subject)
{
    return !filter || filter->wants(filter->context, subject);
}
