/* Follows a lack of items upstream to the node at which it begins, and makes the claim on that. */
#pragma once

#include "analysis/live/flow/node_check.h"

#define LACK_CONFIRMATION (2 * SECOND)

/* A link that lacks items, and the node that should write them. */
struct lack {
    const struct link *link;
    const struct node *writer; /* NULL if there is none */
    double held;               /* items that the nodes on the way from there keep back */
};

/* Chooses the input that explains why a node puts too little in `output`; NULL if none does. */
typedef const struct link *input_choice(const struct node *node, const struct link *output,
                                        nanos since);

struct lack lack_at(const struct link *link);
/* Stops early at a node that back-pressure has held since that time, and returns false. */
bool lack_trace(const struct node_check *check, struct lack *lack, input_choice *choose,
                nanos since);
/*
 * The quiet input that moved last. One that never has is no cause of an output that once did, and
 * the node does not wait for it while it goes on emptying another.
 */
input_choice quiet_input;

/* Whether back-pressure, which has a finding of its own, has held the node since that time. */
bool was_held_back(const struct node_check *check, nanos since);
bool has_no_stock(const struct link *input, const struct node *node);
/* Whether work waits for it on every side, so that the rules of back-pressure will soon name it. */
bool node_has_a_queue(const struct node *node);

/* On the node at which the lack begins. */
struct claim lack_claim(const struct node_check *check, nanos since, double share);
/* Says that the node puts nothing in the link, and what it used to. */
void lack_add_silence(const struct node_check *check, const struct link *link, struct strbuf *text);
/* "; " and what is known of why the node sends too little. */
void node_add_origin(const struct node *node, struct strbuf *text);
