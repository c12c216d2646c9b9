/*
 * What feeds what in one frame: stages and the buffers between them, and on the bus, processes and
 * the queues between them. Every edge joins a worker (stage, process) and a store (buffer, queue).
 */
#pragma once

#include "model/frame.h"

enum {
    GRAPH_NODE_LIMIT = 65536,
    GRAPH_EDGE_LIMIT = 262144,
    GRAPH_LABEL_COUNT = 3,
};

#define GRAPH_NONE UINT32_MAX

enum graph_kind {
    GRAPH_STAGE,
    GRAPH_BUFFER,
    GRAPH_PROCESS,
    GRAPH_QUEUE,
};

enum graph_alarm {
    GRAPH_WELL,
    GRAPH_AFFECTED, /* held up by something else, or not heard from */
    GRAPH_AT_FAULT,
};

typedef ARRAY(uint32_t) graph_indices;

struct graph_node {
    enum graph_kind kind;
    const char *source, *name; /* never NULL */
    int pid;                   /* of a process; otherwise -1 */
    union {                    /* by kind; NULL for a worker that is known by name alone */
        const struct stage_row *stage;
        const struct buffer_row *buffer;
        const struct process_row *process;
        const struct service_row *service;
        const void *row;
    };
    enum graph_alarm alarm;
    const char *state; /* the alarm in a word; NULL if well */
    graph_indices inputs, outputs;

    uint32_t group;
    const char *local_name; /* the end of `name`, after its group's prefix */
    const char *short_name; /* the end of that: its last part, if no neighbour shares it */
    const char *labels[GRAPH_LABEL_COUNT]; /* those, as a view has shortened them; or NULL */

    uint32_t origin;                        /* its index; in a part of a graph, that in the whole */
    bool has_more_inputs, has_more_outputs; /* in a part, some of its edges are left out */
};

/* Nodes that edges connect; or, if `loose`, all of a source's nodes that have no edge. */
struct graph_group {
    const char *source;
    const char *prefix; /* the path that its stages share; may be empty */
    bool loose;
    graph_indices nodes;
};

struct graph {
    ARRAY(struct graph_node) nodes; /* in an order that does not depend on the frame's */
    ARRAY(struct graph_group) groups;
    size_t edge_count;
    bool several_sources;
    bool truncated; /* a limit was reached */
    struct arena arena;
};

enum graph_scope {
    GRAPH_EVERYTHING,
    GRAPH_RELEVANT,        /* without the stages that are beside the point, or repeat others */
    GRAPH_RELEVANT_STAGES, /* nor the bus */
};

/* The graph borrows from the frame. */
void graph_build(struct graph *graph, const struct frame *frame, enum graph_scope scope);
void graph_free(struct graph *graph);

static inline bool graph_is_worker(const struct graph_node *node)
{
    return node->kind == GRAPH_STAGE || node->kind == GRAPH_PROCESS;
}

/* Of one core; NaN if unknown, and for a store. */
double graph_cpu_percent(const struct graph_node *node);
/* How much of a store its slowest reader has left unread, from 0 to 1; NaN if unknown. */
double graph_fill(const struct graph_node *node);
/* Whether its name, its state or a tracker's name contains the text, in any case. */
bool graph_node_matches(const struct graph_node *node, const char *text);
