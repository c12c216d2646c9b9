/* How each thing that pipetop reads is doing. */
#pragma once

#include <stdbool.h>

#include "base/array.h"

enum source_kind {
    SOURCE_PROC,
    SOURCE_BUS,
    SOURCE_KOTEKAN,
    SOURCE_PROMETHEUS,
    SOURCE_FILE,
};

/* The kinds that have stages, a bit for each. */
#define PIPELINE_SOURCES (1U << SOURCE_KOTEKAN | 1U << SOURCE_PROMETHEUS)

enum source_status {
    SOURCE_AVAILABLE,
    SOURCE_UNAVAILABLE, /* not there, or not running */
    SOURCE_ERROR,       /* there, but unreadable */
};

/* NULL-terminated, in the order of the enums. */
extern const char *const source_kind_names[];
extern const char *const source_status_names[];

struct source_row {
    const char *name;
    enum source_kind kind;
    enum source_status status;
    const char *detail;
    double round_trip_ms;
    const char *worst_finding;
};

struct source_state {
    char *name; /* unique; never holds credentials */
    enum source_kind kind;
    enum source_status status;
    char detail[200];
    double round_trip_ms;
};

struct model;
struct frame;

/* The model owns the state, and its address never changes. It starts out unavailable. */
struct source_state *source_state_add(struct model *model, enum source_kind kind, const char *name);
PRINTF_LIKE(3)
void source_state_set(struct source_state *state, enum source_status status, const char *format,
                      ...);
/* The first of that kind, or NULL. */
const struct source_state *source_state_find(const struct model *model, enum source_kind kind);

/* Needs the frame's findings. */
void source_states_snapshot(const struct model *model, struct frame *frame);
void source_states_free(struct model *model);
