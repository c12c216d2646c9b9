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

struct metric_digest {
    const char *name;
    bool in_version_1; /* the others are written only as published */
    struct distribution seen, published;
};

struct label_count {
    const char *label;
    size_t count;
};

struct state_digest {
    const char *name;
    ARRAY(struct label_count) labels;
};

struct service_digest {
    const char *name;
    double expected_hz;

    double seen, seen_invalid, seen_hz;
    uint32_t repeated_stamps, regressed_stamps;
    struct distribution receive_age_ms, publication_age_ms, receive_interval_ms;

    double published, published_invalid, published_hz;
    struct distribution published_interval_ms;

    ARRAY(struct metric_digest) metrics;
    ARRAY(struct state_digest) states;
};

struct instance_digest {
    int pid;
    uint64_t start_ticks;
    const char *requested_name, *comm;
    nanos first_seen, last_seen;
    struct distribution tick_percent, clock_percent, rss_mib;
};

struct manager_digest {
    size_t listed, running, stopped, truncated;
};

struct sampling_digest {
    bool busiest; /* nothing was watched, so the instances are the busiest processes */
    long ticks_per_second, page_bytes;
    size_t requested, skipped_targets, skipped_instances, pid_reuses;
    uint32_t read_errors[MISSING_REASON_COUNT];
};

/* All zero is an empty digest. It owns its text. */
struct digest {
    size_t polls, missed_polls;
    struct distribution poll_interval_ms;

    enum source_status message_status;
    const char *message_detail;
    bool thinned; /* most messages were left out of the recording, so it has no rates or gaps */
    ARRAY(struct service_digest) services;
    struct manager_digest manager;

    struct sampling_digest sampling;
    ARRAY(struct instance_digest) instances;

    struct arena arena;
};

/* For a caller that needs only some of the figures. */
struct digest_filter {
    /* Whether any figure whose name begins with SUBJECT and a dot is of interest. */
    bool (*wants)(const void *context, const char *subject);
    const void *context;
};

#define PROCESS_SUBJECT "process"
#define EXPLICIT_PID_PREFIX "explicit_pid_"

/* Without a model, the services of version 1 with no samples. `filter` may be NULL. */
void digest_take(struct digest *digest, const struct model *model, struct period period,
                 const struct digest_filter *filter);
void digest_free(struct digest *digest);

/* The halves of digest_take. */
void digest_services(struct digest *digest, const struct model *model, struct period period,
                     const struct digest_filter *filter);
void digest_instances(struct digest *digest, const struct model *model, struct period period);

static inline bool digest_wants(const struct digest_filter *filter, const char *subject)
{
    return !filter || filter->wants(filter->context, subject);
}
