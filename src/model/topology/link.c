#include "model/topology/link.h"

#include <math.h>

enum {
    ARRIVAL_LIMIT = 2048 /* two minutes of readings at 10 Hz, with room to spare */
};

const char *const link_level_names[] = {NULL, "empty", "flowing", "filling", "full"};

struct link *link_create(const char *name)
{
    struct link *link = xmalloc(sizeof *link);

    *link = (struct link){
        .name = xstrdup(name),
        .capacity = NAN,
        .history.arrivals = RING_OF(struct arrival, ARRIVAL_LIMIT),
    };
    link_clear(link);
    return link;
}

void link_clear(struct link *link)
{
    link->fill = link->rate_hz = link->bytes_per_second = NAN;
    link->level = LEVEL_UNKNOWN;
    link->arrived = link->history.read_at = LONG_AGO;
    ring_free(&link->history.arrivals);
}

void link_free(void *value)
{
    struct link *link = value;

    array_free(&link->writers);
    array_free(&link->readers);
    ring_free(&link->history.arrivals);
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
