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
    CAPTURE_SCHEMA_VERSION = 1,
    LONG_SUMMARY_EXACT_LIMIT = 4096, /* samples of a distribution, before it is a sketch */
};

struct metric_summary {
    const char *name;
    bool in_version_1; /* the others are written only as published */
    struct distribution seen, published;
    bool is_field;         /* the user followed it */
    struct tally *tallies; /* all tallies are used up when the summary is finished */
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
    unsigned stride; /* of a thinned log; 0 if that is unknown */

    ARRAY(struct metric_summary) metrics;
    ARRAY(struct state_summary) states;

    struct tally *tallies;
    nanos last_seen, last_stamp; /* of the last message that a poll saw */
};

enum usage_measure {
    USAGE_TICK_PERCENT,
    USAGE_CLOCK_PERCENT,
    USAGE_RSS_MIB,
    USAGE_PSS_MIB,
    USAGE_COUNT,
};

extern const char *const usage_names[]; /* NULL-terminated */

struct process_summary {
    int pid;
    uint64_t start_ticks;
    const char *requested_name, *comm;
    nanos first_seen, last_seen;
    bool has_children;    /* or had some that it waited for */
    size_t most_children; /* at one time */
    struct distribution own[USAGE_COUNT], with_children[USAGE_COUNT];
    struct tally *tallies;
};

struct manager_summary {
    size_t listed, running, stopped, truncated;
};

struct sampling_summary {
    bool busiest;         /* nothing was watched, so these are the busiest processes */
    bool counts_children; /* the collector and pipetop 1.0.0 do not */
    long ticks_per_second, page_bytes;
    size_t requested, skipped_targets, skipped_instances, pid_reuses;
    uint32_t read_errors[MISSING_REASON_COUNT];
};

/* For a caller that needs only some of the figures. */
struct summary_filter {
    /* Whether any figure whose name begins with SUBJECT and a dot is of interest. */
    bool (*wants)(const void *context, const char *subject);
    const void *context;
};

/* What a summary carries from one period to the next. */
struct summary_progress {
    const struct summary_filter *filter;
    bool is_long;
    nanos unbroken_since, until; /* the periods that have followed each other without a hole */
    nanos last_poll;             /* among those; or LONG_AGO */
    nanos covered, listened;     /* all the periods; the same, less what came after a last poll */
    struct tally *poll_intervals;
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

    struct summary_progress progress;
    struct arena arena;
};

#define PROCESS_SUBJECT "process"
#define EXPLICIT_PID_PREFIX "explicit_pid_"

/* Without a model, the services of version 1 with no samples. `filter` may be NULL. */
void capture_summary_take(struct capture_summary *summary, const struct model *model,
                          struct period period, const struct summary_filter *filter);
void capture_summary_free(struct capture_summary *summary);

/*
 * The same in steps, for more time than a model holds. The periods must come in order, and may have
 * holes between them. A long summary bounds its memory by estimating percentiles.
 */
void capture_summary_begin(struct capture_summary *summary, bool is_long,
                           const struct summary_filter *filter);
void capture_summary_add(struct capture_summary *summary, const struct model *model,
                         struct period period);
void capture_summary_finish(struct capture_summary *summary);

/* What those steps are made of. */
static inline struct tally *summary_tallies(struct capture_summary *summary, size_t count)
{
    struct tally *tallies = arena_alloc(&summary->arena, count * sizeof *tallies);

    for (size_t i = 0; summary->progress.is_long && i < count; i++)
        tallies[i].exact_limit = LONG_SUMMARY_EXACT_LIMIT;
    return tallies;
}

void summary_begin_services(struct capture_summary *summary);
void summary_add_services(struct capture_summary *summary, const struct model *model,
                          struct period period);
void summary_finish_services(struct capture_summary *summary);
void summary_add_processes(struct capture_summary *summary, const struct model *model,
                           struct period period);
void summary_finish_processes(struct capture_summary *summary);

static inline bool summary_wants(const struct summary_filter *filter, const char *subject)
{
    return !filter || filter->wants(filter->context, subject);
}
