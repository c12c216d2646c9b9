/* The rules that turn the model into findings. Each runs at every poll and must be cheap. */
#pragma once

#include "model/model.h"

typedef void rule(const struct model *model, struct findings *findings);

rule service_rules; /* services, their subscribers, and the chain */
rule alert_rule;    /* what a system says of itself */
rule node_rules;    /* nodes, by the links that block */
rule process_rules; /* processes, watched or managed */
rule core_rules;    /* processes that wait for a core */
rule machine_rules; /* heat, memory, interfaces and placement of interrupts */
rule source_rules;  /* sources that are lost; it runs last, to keep what the others no longer see */
rule stall_rule;    /* everything late at once */

/* These are in beneath/. */
rule throttle_rules; /* processes that a quota or a slowed core holds back */
rule limit_rules;    /* processes that run out of memory, tasks, descriptors or space */
rule socket_rules;   /* processes whose sockets lose data or hold it back */

/* What the rules could and could not judge, once a frame: see model/coverage.h. */
typedef void coverage_rule(const struct model *model, struct frame *frame);

coverage_rule source_coverage;  /* each source, by its services or its links */
coverage_rule named_coverage;   /* the processes and the rates that the user named */
coverage_rule load_coverage;    /* the stages that a map gives no measure for */
coverage_rule beneath_coverage; /* the limits and sockets that could not be read */
