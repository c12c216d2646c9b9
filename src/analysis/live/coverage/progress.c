#include "analysis/live/coverage/progress.h"

/* A link that has been still for longer, with no finding, has no pace to be held to. */
#define PROGRESS_MEMORY (30 * SECOND)

enum {
    MOVES_TO_FLOW = 2
};

bool service_shows_progress(const struct model *model, const struct service *service)
{
    return service_health_checks(model, service) != CHECK_NONE &&
           service_silence_limit(model, service) != NEVER;
}

bool link_shows_progress(const struct model *model, const struct link *link)
{
    if (link->stream)
        return service_shows_progress(model, link->stream);
    return link->history.moves >= MOVES_TO_FLOW &&
           model->now - link->history.moved_at <
               nanos_max(PROGRESS_MEMORY, from_seconds(2 * link->history.pause.usual));
}

static bool any_shows_progress(const struct model *model, const link_list *links, bool streams_too)
{
    for (size_t i = 0; i < links->count; i++)
        if ((streams_too || !links->items[i]->stream) &&
            link_shows_progress(model, links->items[i]))
            return true;
    return false;
}

/* A stream goes on whether or not anyone reads it, so it speaks only for its writer. */
bool node_shows_progress(const struct model *model, const struct node *node)
{
    return (node->pulse == PULSE_UNKNOWN ? node->rate_hz > 0 : node->pulse == PULSE_STEADY) ||
           any_shows_progress(model, &node->outputs, true) ||
           any_shows_progress(model, &node->inputs, false);
}
