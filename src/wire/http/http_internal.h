/* What http.c, which drives the transfers, shares with http_peer.c, which sets one up. */
#pragma once

#include "wire/http/curl_library.h"
#include "wire/http/http.h"

struct http {
    const struct curl_library *curl;
    const struct clock *clock;
    CURLM *multi;
    ARRAY(struct http_peer *) peers;
    ARRAY(struct pollfd) sockets; /* what libcurl waits for */
    nanos timer;                  /* when libcurl wants to be called regardless */
    size_t body_bytes;            /* held by all the peers together */
};

struct http_peer {
    struct http *http;
    CURL *easy;
    struct curl_slist *headers;
    char *origin;
    http_handler *on_reply;
    void *owner;
    size_t size_limit;
    nanos network_delay; /* the quickest handshake so far, which is one round trip */

    bool busy;
    bool looking_up; /* libcurl blocks if a transfer is stopped during its name lookup */
    nanos started, time_limit;
    nanos date;
    size_t header_bytes;
    struct strbuf body;
    struct error problem; /* empty unless the transfer was stopped from this side */
};

/* Ends the transfer and hands its reply to the owner. */
void http_peer_finish(struct http_peer *peer, CURLcode result);
void http_peer_free(struct http_peer *peer);
