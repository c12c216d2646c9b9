#include "model/instance.h"

enum {
    ROUND_LIMIT = 8192
};

void instances_init(struct instances *instances)
{
    *instances = (struct instances){.rounds = RING_OF(struct target_round, ROUND_LIMIT)};
}

void instances_free(struct instances *instances)
{
    array_free(&instances->seen);
    ring_free(&instances->rounds);
}
