/*
 * GET requests that never block. Each peer has at most one in flight, over a connection that is
 * kept. Redirects are not followed, and loopback is never reached through a proxy.
 */
#pragma once

#include "base/strbuf.h"
#include "base/waitset.h"
#include "wire/http/url.h"

enum http_outcome {
    HTTP_ANSWERED, /* in full, with any status */
    HTTP_ABSENT,   /* nothing could be connected to */
    HTTP_BROKEN,   /* too slow, too large, cut short, or not HTTP */
};

struct http_reply {
    enum http_outcome outcome;
    int status;
    const char *problem;      /* in words; NULL only for a whole reply with status 200 */
    const char *content_type; /* "" if none was given */
    const char *body;         /* followed by a NUL */
    size_t length;
    const char *location; /* the whole URL that a redirect names, or NULL */
    nanos date;        /* the server's wall clock, rounded down to a second; 0 if it did not say */
    nanos round_trip;  /* from asking to the last byte */
    nanos server_time; /* the same, less connecting and the network's delay */
};

/* The reply is good only during the call, which may make the peer's next request. */
typedef void http_handler(void *owner, const struct http_reply *reply);

/* Text is copied. What is NULL is left out. */
struct http_peer_options {
    http_handler *on_reply;
    void *owner;
    size_t size_limit; /* of a body, once decompressed */
    const char *accept;
    bool gzip;
    const char *credentials; /* as in struct url */
    const char *ca_file, *netrc_file, *token;
};

/* Loads libcurl. NULL on failure. */
struct http *http_open(const struct clock *clock, struct error *error);
/* Closes the peers too. Their handlers are not called again. */
void http_close(struct http *http);

/* Takes only the scheme, the host and the port from the URL. NULL on failure. */
struct http_peer *http_add_peer(struct http *http, const struct url *url,
                                const struct http_peer_options *options, struct error *error);
/* The peer must be idle. The time limit does not run out during a name lookup. */
void http_get(struct http_peer *peer, const char *target, nanos time_limit);
/* From the handler: takes over the reply's body, without a copy. The caller frees it. */
struct strbuf http_take_body(struct http_peer *peer);
bool http_is_idle(const struct http_peer *peer);
/* How long the request in flight has taken so far; 0 when the peer is idle. */
nanos http_time_waited(const struct http_peer *peer, nanos now);

void http_wait(const struct http *http, struct waitset *set);
/* Moves the transfers on, and calls the handlers of those that have ended. */
void http_wake(struct http *http, const struct waitset *set);
