/* A flame chart for each thread, one beneath another, with a stretch of time and a call in view. */
#pragma once

#include "ui/term/canvas.h"
#include "ui/trace/flame_layout.h"

/* All zero is an empty chart. */
struct flame {
    const struct trace *trace;
    struct flame_layout layout;

    nanos origin;       /* what the axis calls zero */
    nanos from, length; /* in view */
    bool pinned;        /* the view stays at the end of a trace that grows */
    nanos pinned_length;
    size_t cursor, top; /* lines */
    int height;         /* as last drawn */

    /* The call that is selected, which lies on the cursor's line. */
    bool has_call;
    uint32_t call;
    struct span call_copy; /* these two find it again after the trace has changed */
    uint32_t call_track;
};

/* Whenever the trace or its scopes change; they must be labelled. Keeps the view and the call. */
void flame_set_trace(struct flame *flame, const struct trace *trace, const struct scopes *scopes);
/* Lets go of the trace, and leaves an empty chart. */
void flame_free(struct flame *flame);

void flame_show_all(struct flame *flame);
/* Shows that much, or all if there is less, and stays at the end from now on. */
void flame_pin(struct flame *flame, nanos length);
/* Moves the left edge there, as far as the trace allows. */
void flame_show(struct flame *flame, nanos from, nanos length);
/* About the selected call, if it is in view. A factor under 1 zooms in. */
void flame_zoom(struct flame *flame, double factor);
void flame_pan(struct flame *flame, double screens);

/* Moves the cursor over lines of spans, and selects the call that is nearest there. */
void flame_move(struct flame *flame, long lines);
/* Selects the next or the previous call on the cursor's line. */
bool flame_step_along(struct flame *flame, int direction);
/* Selects the scope's next or previous call by start, on any thread. False if it wrapped round. */
bool flame_step_through(struct flame *flame, const struct scope_row *scope, int direction);
/* Among the calls that the request takes. */
void flame_select_slowest(struct flame *flame, const struct scope_row *scope,
                          struct scope_request among);

/* NULL if none is selected. */
const struct span *flame_call(const struct flame *flame);
/* Whether the selected call is one of that scope's. */
bool flame_call_is_of(const struct flame *flame, const struct scope_row *scope);
/* The selected call's place among its scope's, from 1, and how many those are. */
size_t flame_call_number(const struct flame *flame, const struct scope_row *scope, size_t *count);

/* The calls of `marked`, which may be NULL, stand out. */
void flame_draw(struct flame *flame, struct area area, const struct scope_row *marked,
                bool focused);
