/* Which paths of an endpoint are asked for. */
#pragma once

#include "source/prometheus/map/metric_map.h"
#include "wire/http/url.h"

/* Owns its paths. All zero is an empty list. */
typedef ARRAY(char *) request_list;

/* Whether a GET of it could reach /kill or /stop. */
bool request_ends_kotekan(const struct url *url);
/* Refuses a map's path that is none, or that could end a kotekan. */
bool request_check(const char *path, struct error *error);

/*
 * `given` is the path and query of the user's URL, which may be "". If it ends in one of the map's
 * requests it stands for that one, and what comes before goes before the others. Any other is the
 * only one. `map` may be NULL. Returns whether the list changed.
 */
bool requests_plan(request_list *list, const char *given, const struct metric_map *map);
void requests_free(request_list *list);
