/* Which of a frame's rows batch mode prints, and in what order. */
#pragma once

#include "model/frame.h"
#include "output/frame/process_choice.h"

struct selection {
    const char *filter; /* NULL for none; it leaves sources, findings and events alone */
    const char *sort;   /* orders each table that has such a column; NULL for none */
    bool keep_order;    /* the other tables stay as they are, instead of in the screen's order */
    size_t busiest;     /* unwatched processes to keep; SIZE_MAX keeps the idle ones too */
    struct process_choice processes;
};

/* Whether any table has a column that --sort would take by that name. */
bool selection_can_sort_by(const char *name);
/* The result borrows from `frame`. */
struct frame *frame_select(const struct frame *frame, const struct selection *selection);
