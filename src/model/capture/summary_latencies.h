/* The latency and hop rows of a long recording, which no one snapshot of the model can give. */
#pragma once

#include "model/capture/capture_summary.h"

/* All zero is an empty set. A recording has one chain. */
struct hop_totals {
    const struct chain *chain;
    struct tally own[HOP_LIMIT], running[HOP_LIMIT], whole;
};

void hop_totals_add(struct hop_totals *totals, const struct model *model, struct period period);
/* The new rows borrow from the finished summary and the model. Leaves the totals empty. */
void summary_replace_latencies(struct frame *frame, const struct capture_summary *summary,
                               struct hop_totals *totals, const struct model *model);
