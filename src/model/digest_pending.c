/* A stand-in, until the real definition takes over. */
#include "model/instance.h"

__attribute__((weak)) void instances_of_busiest(const struct model *model, struct period period,
                                                struct instances *out)
{
    (void)model, (void)period, (void)out;
}
