/* The segments of a route, surveyed and put in order. */
#pragma once

#include "base/arena.h"
#include "source/openpilot/log/rlog_survey.h"
#include "source/source.h"

struct route {
    struct recording recording;
    ARRAY(struct segment) segments; /* in order of time */
    ARRAY(struct period) stretches;
    const char *numbers; /* of the segments, as "0-2,7"; NULL unless their paths give them all */
    const char *flaw;    /* the first thing that could not be read; or NULL */
    bool thinned;
    struct arena arena;
};

/* Fills in all but the recording's operations. Free the route even if this fails. */
bool route_survey(struct route *route, const char *const *paths, size_t count,
                  const struct reading *reading, struct error *error);
void route_free(struct route *route);

/* Whether the next one follows without a hole. False for the last. */
bool route_continues_after(const struct route *route, size_t segment);
