#include "model/chain.h"

enum {
    JOURNEY_LIMIT = 16384
};

void chain_init(struct chain *chain)
{
    *chain = (struct chain){.journeys = RING_OF(struct journey, JOURNEY_LIMIT)};
}

double chain_snapshot(const struct model *model, struct period window, struct frame *frame)
{
    (void)model, (void)window, (void)frame;
    return NAN;
}

void chain_free(struct chain *chain)
{
    ring_free(&chain->journeys);
}
