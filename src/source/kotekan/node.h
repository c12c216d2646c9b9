/* One kotekan server, apart from any transport: what to ask it next, and what its replies mean. */
#pragma once

#include "source/kotekan/cpu_monitor.h"
#include "source/kotekan/endpoint.h"
#include "source/kotekan/server_clock.h"
#include "wire/http/http.h"

struct node {
    struct source_state *state;
    struct pipeline *pipeline;
    struct pacing pacing;
    struct server_clock clock;
    bool running;         /* by its last word; while it is not, only /status is asked */
    bool doubted;         /* something failed, so /status is asked next */
    bool has_config;      /* which lists every stage that runs */
    bool has_cpu_monitor; /* and so its own figures of stage CPU */
    nanos heard_at, buffers_asked_at;
    tid_list ended_threads;
    char *problems[ENDPOINT_COUNT]; /* why each last failed; NULL if it did not */
};

void node_init(struct node *node, struct model *model, struct source_state *state,
               nanos frame_period, size_t node_count);
void node_free(struct node *node);

/* What to ask next, and from when. */
enum endpoint node_next(const struct node *node, nanos *due);
void node_receive(struct node *node, struct model *model, enum endpoint endpoint,
                  const struct http_reply *reply);
/* While a request is in flight: marks the figures as old once it has taken too long. */
void node_wait_for(struct node *node, enum endpoint endpoint, nanos waited);
