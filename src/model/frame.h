/*
 * One moment as plain rows: what the screen draws, what a log holds, and what a replay yields.
 *
 * In every row an unknown double is NaN, an unknown int is -1 and unknown text is NULL. A row's
 * fields are described once, in output/columns/, and copied, written and read back by that table.
 */
#pragma once

#include "base/arena.h"
#include "model/coverage.h"
#include "model/event.h"
#include "model/finding.h"
#include "model/latency.h"
#include "model/origin.h"
#include "model/source_state.h"
#include "model/system/group.h"
#include "model/system/machine.h"
#include "model/system/process.h"
#include "model/topology/bus.h"
#include "model/topology/field_rows.h"
#include "model/topology/slowest.h"

struct frame {
    nanos time;       /* wall */
    double monotonic; /* seconds */
    const char *host;
    double window_seconds;
    int omitted_processes; /* idle ones, left out to save space */
    const struct system_row *system;
    const struct origin_row *origin; /* NULL unless it is of a log */
    ARRAY(struct source_row) sources;
    ARRAY(struct process_row) processes;
    ARRAY(struct group_row) groups;
    ARRAY(struct service_row) services;
    ARRAY(struct stage_row) stages;
    ARRAY(struct buffer_row) buffers;
    ARRAY(struct latency_row) latencies;
    ARRAY(struct hop_row) hops;
    ARRAY(struct field_row) fields;
    slow_item_list slowest;
    ARRAY(struct finding_row) findings;
    ARRAY(struct event_row) events;
    coverage_list checked, unchecked;

    /* Frames that it holds, since command lines or trackers (lists with no capacity) lie there. */
    ARRAY(const struct frame *) lenders;
    size_t lent_bytes; /* of those that no earlier frame held */
    struct arena arena;
    _Atomic unsigned holders; /* a worker may be the one to release a copy, and so its lenders */
};

/* Yields a pointer to a new, uninitialised row: `*frame_push(frame, services) = row;`. */
#define frame_push(frame, list) arena_push(&(frame)->arena, &(frame)->list)

/* An empty frame with one holder. */
struct frame *frame_create(void);
/* Frames never change once made, so they are shared by counting. Both accept NULL. */
const struct frame *frame_hold(const struct frame *frame);
void frame_release(const struct frame *frame);
void frame_add_lender(struct frame *frame, const struct frame *lender);

const struct process_row *frame_find_process(const struct frame *frame, int pid);
bool frame_has_stages(const struct frame *frame, const char *source);
const struct service_row *frame_find_service(const struct frame *frame, const char *name);
