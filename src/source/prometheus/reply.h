/* One reply, in Prometheus's text format or in JSON, as samples. */
#pragma once

#include "source/prometheus/map/metric_map.h"
#include "wire/prometheus_text.h"

struct reply {
    struct strbuf body;
    char *content_type;
};

struct reply_counts {
    size_t series;
    size_t skipped, first_skipped; /* lines that could not be read, and the first one's number */
};

bool reply_is_json(const struct reply *reply);
/* Adds to the counts. The map, which may be NULL, says which members of JSON are labels. */
bool reply_read(const struct reply *reply, const struct metric_map *map, metrics_visitor *visit,
                void *context, struct reply_counts *counts, struct error *error);
void reply_free(struct reply *reply);
