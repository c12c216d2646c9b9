/* The rules that turn the model into findings. Each runs at every poll and must be cheap. */
#pragma once

#include "model/model.h"

typedef void rule(const struct model *model, struct findings *findings);

rule service_rules; /* services, their subscribers, and the chain */
rule node_rules;    /* nodes, by the links that block */
rule process_rules; /* processes, watched or managed */
rule core_rules;    /* processes that wait for a core */
rule machine_rules; /* heat, memory, interfaces and placement of interrupts */
rule stall_rule;    /* everything late at once */
