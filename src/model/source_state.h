/* How each thing that pipetop reads is doing. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/clock.h"

/* The types that are known outside their source's own folder. Any other is only a word. */
#define SOURCE_PROC "proc"
#define SOURCE_THREADS "threads"
#define SOURCE_BUS "bus"
#define SOURCE_PROMETHEUS "prometheus"
#define SOURCE_FILE "file"

enum source_status {
    SOURCE_AVAILABLE,
    SOURCE_UNAVAILABLE, /* not there, or not running */
    SOURCE_ERROR,       /* there, but unreadable */
};

extern const char *const source_status_names[]; /* NULL-terminated */

struct source_row {
    const char *name;
    const char *type;
    enum source_status status;
    const char *detail;
    double round_trip_ms;
    const char *worst_finding;
};

struct source_state {
    char *name;       /* unique; never holds credentials */
    const char *type; /* static text */
    enum source_status status;
    char detail[200];
    double round_trip_ms;
    int pid;            /* of its server on this machine, kept after that has ended; or 0 */
    bool is_named;      /* by the user; else pipetop looked for it unasked */
    bool has_tried;     /* so the status is no longer a mere default */
    nanos available_at; /* when it last was, as of the last round; 0 for never */
};

/* Whether it was there, and is no more. */
static inline bool source_is_lost(const struct source_state *state)
{
    return state->status != SOURCE_AVAILABLE && state->available_at;
}

/* Whether a source of that name or type shows this machine's own processes or threads. */
bool source_is_machine(const char *source);

struct model;
struct frame;

/* The model owns the state, and its address never changes. It starts out unavailable. */
struct source_state *source_state_add(struct model *model, const char *type, const char *name);
PRINTF_LIKE(3)
void source_state_set(struct source_state *state, enum source_status status, const char *format,
                      ...);
/* The first of that type, or NULL. */
const struct source_state *source_state_find(const struct model *model, const char *type);

/* Notes which are available now. */
void source_states_follow(struct model *model);
void source_states_snapshot(const struct model *model, struct frame *frame);
void source_states_free(struct model *model);
