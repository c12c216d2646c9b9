#include "model/topology/link.h"

#include <math.h>

enum {
    STEP_LIMIT = 136 /* two minutes of them, with room to spare */
};

const char *const link_level_names[] = {NULL, "empty", "flowing", "filling", "full"};

struct link *link_create(const char *name)
{
    struct link *link = xmalloc(sizeof *link);

    *link = (struct link){
        .name = xstrdup(name),
        .capacity = NAN,
        .item_bytes = NAN,
    };
    link_clear(link);
    return link;
}

void link_clear(struct link *link)
{
    link->fill = link->rate_hz = link->bytes_per_second = NAN;
    link->level = LEVEL_UNKNOWN;
    link->items = "frames";
    link->arrived = LONG_AGO;
    ring_free(&link->history.steps);
    link->history = (struct link_history){
        .read_at = LONG_AGO,
        .steps = RING_OF(struct flow_step, STEP_LIMIT),
        .out_hz = NAN,
        .recent_rate = NAN,
        .full_at = LONG_AGO,
    };
}

void link_free(void *value)
{
    struct link *link = value;

    array_free(&link->writers);
    array_free(&link->readers);
    ring_free(&link->history.steps);
    free(link->name);
    free(link->type);
    free(link);
}

struct port *port_find(const port_list *ports, const struct node *node)
{
    for (size_t i = 0; i < ports->count; i++)
        if (ports->items[i].node == node)
            return &ports->items[i];
    return NULL;
}

double link_seconds_to(const struct link *link, double fill)
{
    return link->level == LEVEL_FILLING && link->history.growth > 0
               ? (fill < link->fill ? 0 : fill - link->fill) / link->history.growth
               : NAN;
}
