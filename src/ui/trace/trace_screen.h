/* The state that the trace view's drawing and its keys share. */
#pragma once

#include "ui/trace/flame.h"
#include "ui/trace/trace_view.h"
#include "ui/widget/grid.h"

enum trace_pane {
    TRACE_PANE_LATENCY, /* while following; or the scopes of a chosen frame */
    TRACE_PANE_SCOPES,
    TRACE_PANE_FLAME,
    TRACE_PANE_COUNT,
};

struct trace_screen {
    struct view view;
    struct trace_watch *watch;
    struct grid grids[TRACE_PANE_FLAME];
    struct flame flame;
    enum trace_pane focus;
    enum trace_pane chooser; /* the table whose selected scope the chart marks */
    bool maximised;
    bool shows_frame;  /* in the latency pane */
    unsigned restarts; /* of the watch, when the chart was made */
    double at;
};

static inline struct trace_screen *trace_screen_of(struct view *view)
{
    return (struct trace_screen *)view;
}

static inline bool has_chart(struct view *view)
{
    return trace_screen_of(view)->flame.layout.lines.count > 0;
}

/* After the watch's figures have changed. */
void trace_screen_refresh(struct trace_screen *screen);
/* After only its recent figures have. */
void trace_screen_refresh_tables(struct trace_screen *screen);
void trace_screen_save(struct view *view);
/* The selected row of the chooser; NULL if it has none. */
const struct scope_row *trace_screen_scope(struct trace_screen *screen);
