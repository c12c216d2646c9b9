/* One kotekan server, apart from any transport: what to ask it next, and what its replies mean. */
#pragma once

#include "source/kotekan/cpu_monitor.h"
#include "source/kotekan/endpoint.h"
#include "source/kotekan/losses.h"
#include "source/kotekan/server_clock.h"
#include "wire/http/http.h"

struct server {
    struct source_state *state;
    struct pipeline *pipeline;
    struct pacing pacing;
    struct server_clock clock;
    bool running;         /* by its last word; while it is not, only /status is asked */
    bool doubted;         /* something failed, so /status is asked next */
    bool has_config;      /* which lists every stage that runs */
    bool has_cpu_monitor; /* and so its own figures of stage CPU */
    nanos heard_at, buffers_asked_at;
    enum endpoint heard_last;
    struct losses losses;
    tid_list ended_threads;
    char *problems[ENDPOINT_COUNT]; /* why each last failed; NULL if it did not */
};

void server_init(struct server *server, struct model *model, struct source_state *state,
                 nanos frame_period, size_t server_count);
void server_free(struct server *server);

/* What to ask next, and from when. */
enum endpoint server_next(const struct server *server, nanos *due);
void server_receive(struct server *server, struct model *model, enum endpoint endpoint,
                    const struct http_reply *reply);
/* While a request is in flight: marks the figures as old once it has taken too long. */
void server_wait_for(struct server *server, enum endpoint endpoint, nanos waited);
