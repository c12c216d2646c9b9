/* A pipeline whose links carry messages: its nodes are daemons, and its links are services. */
#pragma once

#include "model/topology/pipeline.h"
#include "model/topology/service.h"

/* One of a process manager's lists, counted over its first 64 entries. */
struct manager_report {
    nanos received;
    uint16_t listed, running, stopped; /* stopped: should run and does not */
    bool truncated;
};

/* How long after the system is switched on a service may take to send its first message. */
#define START_GRACE (30 * SECOND)
/* The system repeats its word on its own state every second, so an older word no longer holds. */
#define WORD_GOOD_FOR (3 * SECOND)

enum alert_concern {
    ALERT_ABOUT_OUTPUT,    /* the service, or another of its publisher's, is late */
    ALERT_ABOUT_INPUTS,    /* something that the service's publisher reads is at fault */
    ALERT_ABOUT_PROCESSES, /* one of the manager's is down */
};

/* The system's own word that it is in trouble. Times are LONG_AGO for never. */
struct bus_alert {
    const char *issuer, *name; /* static text */
    enum alert_concern concern;
    const struct service *service; /* NULL if it is not on the bus */
    struct period held;            /* to NEVER while it lasts */
    nanos stated_at;               /* when the system last said that it holds */
    nanos closed;                  /* the poll that saw it end */
    nanos gave_up;                 /* when the system switched itself off for it */
    char *shown, *grounds;         /* to its user, and in its log; or NULL */
};

struct bus {
    struct pipeline *pipeline;
    ARRAY(struct service *) services;
    struct ring manager_reports; /* of struct manager_report */
    nanos last_round;            /* when the source last finished a poll */
    bool parked;                 /* the system is switched off, and most services with it */
    nanos started;               /* when it was last switched on; LONG_AGO if that is unknown */
    bool starting;               /* it is on, and does not yet expect its services to be well */
    nanos ready;                 /* when it last finished starting; LONG_AGO if that was not seen */
    ARRAY(struct bus_alert) alerts; /* one for each that the source knows */
    nanos complete_until;           /* a recording may lack messages after this; else NEVER */
    bool thinned;                   /* most messages were left out: see service_stride */
};

/* The model owns the bus and the bus its services. Their addresses never change. */
struct bus *bus_add(struct model *model, const struct source_state *source);
/* It starts out with no checks. */
struct service *bus_add_service(struct bus *bus, const char *name, nanos now);

/*
 * The node of a daemon, of which the name, the pid or both are known. One that was known by that
 * name, and whose process is gone, takes the new pid.
 */
struct node *bus_daemon(const struct model *model, struct bus *bus, const char *name, int pid);
void service_set_publisher(struct service *service, struct node *publisher);
/* After publishers or readers have changed: forgets the daemons that are neither. */
void bus_rewire(struct bus *bus);
void buses_free(struct model *model);

static inline struct subject subject_of_service(const struct service *service)
{
    return subject_of_link(service->bus->pipeline, service->link);
}
