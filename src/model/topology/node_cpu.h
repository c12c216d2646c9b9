/* A node's CPU time from that of its threads, whichever source the node came from. */
#pragma once

#include "model/model.h"

/* Leaves alone a node whose threads are unknown, as it may have figures from its source. */
void nodes_take_cpu(struct model *model);
