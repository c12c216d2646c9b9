/* A drive or a night has several stories. Those that belong together are one episode. */
#pragma once

#include "model/frame.h"

struct episode {
    nanos from, to;      /* wall */
    struct period lead;  /* of its first story, with that fault's other spells */
    bool holds;          /* that fault does still */
    size_t first, count; /* of the frame's findings: its stories, the likeliest cause first */
    double weight;       /* how much it held up, and for how long */
};

typedef ARRAY(struct episode) episode_list;

struct episode_scope {
    struct period period; /* wall; only what lies within it has weight */
    nanos end;            /* of all that is known */
    bool keeps_pace;      /* progress was measured, so a delay with no victim did no harm */
};

/*
 * Takes a frame whose findings are ranked, and orders them by episode, the worst first. After the
 * last episode come the notes: findings that made nothing late. The list lives in the frame's
 * arena.
 */
episode_list episodes_form(struct frame *frame, struct episode_scope scope);
