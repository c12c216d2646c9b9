/* Streams of messages. Samples are timed by the poll that saw them. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "model/series.h"

enum service_status {
    SERVICE_OK,
    SERVICE_SLOW,
    SERVICE_SILENT,
    SERVICE_INVALID,
    SERVICE_IDLE, /* quiet, and rightly so */
};

extern const char *const service_status_names[]; /* NULL-terminated */

struct subscriber_row {
    int pid;
    const char *name;
    double backlog_percent; /* of the ring */
    bool overrun;
};

struct service_row {
    const char *name;
    enum service_status status;
    double rate_hz, expected_hz, age_ms;
    double interval_p50_ms, interval_p99_ms, interval_max_ms;
    double messages, invalid_messages, overruns; /* since pipetop attached */
    double bytes_per_second;
    int publisher_pid;
    const char *publisher;
    int slots_used, slots;
    ARRAY(struct subscriber_row) subscribers;
};

struct message {
    nanos received;
    nanos stamp; /* the publisher's, as sent; 0 if it gave none */
    uint32_t bytes;
    bool valid;
};

/* A number that each message reports: one sample a message, missing ones included. */
struct metric {
    const char *name;
    bool is_duration; /* in milliseconds, and so also a latency row */
    double limit;     /* NaN for none */
    struct series samples;
};

/* A flag or an enum that each message reports: one sample a message, an index into `labels`. */
struct reported_state {
    const char *name;
    const char *const *labels;
    size_t label_count;
    struct series samples;
};

struct service {
    char *name;
    double expected_hz;      /* 0 on demand, NaN if unknown */
    bool always_captured;    /* a capture lists it even if no message ever came */
    bool present;            /* it has a queue or has sent something; only then does it get a row */
    struct ring messages;    /* of struct message; the last of a `received` is that poll's newest */
    struct series intervals; /* between stamps, in milliseconds */
    ARRAY(struct metric) metrics;
    ARRAY(struct reported_state) states;
};

/* One of a process manager's lists, counted over its first 64 entries. */
struct manager_report {
    nanos received;
    uint16_t listed, running, stopped; /* stopped: should run and does not */
    bool truncated;
};

struct services {
    ARRAY(struct service *) all;
    struct ring manager_reports; /* of struct manager_report */
};

struct model;
struct frame;

void services_init(struct services *services);
/* Adds the services, and their latency rows over `window`. */
void services_snapshot(const struct model *model, struct period window, struct frame *frame);
void services_free(struct services *services);
