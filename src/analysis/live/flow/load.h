/*
 * Links that a service reports on. It may give a queue's length without its capacity, or only how
 * long items wait or how busy their reader is, so whether the reader keeps up is judged from those.
 */
#pragma once

#include "base/strbuf.h"
#include "model/topology/pipeline.h"

/* Sets the link's level, and who waits or is behind at its ports. Its growth must be up to date. */
void load_judge(struct link *link);
/* Says what shows that the node is behind: "about 8 requests queued; a request takes 450 ms". */
void load_add_evidence(const struct node *node, struct strbuf *text);
/* "is dropping" follows with this: "8 of 10 frames a second". */
void load_add_drops(const struct node *node, struct strbuf *text);
/* How long it may show no progress and still be at work: totals come seldom, and items are slow. */
nanos load_patience(const struct node *node);
