/* When an endpoint is asked, for what, and on which thread its replies are read. */
#pragma once

#include "base/worker.h"
#include "source/prometheus/exporter.h"
#include "source/prometheus/requests.h"
#include "source/source.h"
#include "wire/http/http.h"

/* What all the targets share. */
struct scraping {
    struct source_config config;
    struct model *model;
    nanos period;
    struct worker *worker;
    struct atlas atlas;
    size_t series, shelved; /* of all the targets */
    _Atomic bool is_closing;
};

struct target {
    struct job job;
    struct scraping *scraping;
    struct exporter exporter; /* the worker's while `is_digesting` */
    struct http_peer *peer;
    char *given; /* the path of the user's URL, or "" */
    request_list requests;
    const struct metric_map *planned_by;
    size_t candidate; /* of the user's maps, whose requests are being tried */

    nanos due, heard_at, wall_offset;
    nanos server_time, round_trip, cpu_time; /* of the last round */
    size_t bytes, series, samples_kept;
    bool is_digesting;
};

/* The caller then sets `peer`, with target_hear as its handler. */
void target_init(struct target *target, struct scraping *scraping, const char *given,
                 struct exporter exporter);
void target_free(struct target *target);

void target_hear(void *owner, const struct http_reply *reply);
void target_wait(const struct target *target, struct waitset *set);
void target_advance(struct target *target, nanos now);
