/*
 * The openpilot names that version 1 of the capture format fixes. They belong to the format, which
 * holds them whether or not there was a bus, so no source can hand them over as data.
 */
#pragma once

#include <stdbool.h>

struct format1_metric {
    const char *name;
    const char *in_summary; /* the statistic that a comparison's `summary` repeats; or NULL */
    const char *meaning;    /* for a capture's `metricDefinitions`; or NULL */
};

struct format1_service {
    const char *name;
    struct format1_metric metrics[7];
    const char *circumstances[4]; /* the states that say what kind of run it was */
    bool never_valid;             /* so its count of invalid messages says nothing */
};

/* Every list ends with a NULL name. */
struct format1 {
    struct format1_service services[7];
    const char *hashed_sources[6]; /* under a checkout's root; the first is what marks one */
    const char *noted_variables[6];
};

extern const struct format1 format1;

/* Both give NULL for a name that the format does not fix. */
const struct format1_service *format1_service(const char *name);
const struct format1_metric *format1_metric(const char *service, const char *name);
