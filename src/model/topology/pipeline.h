/* Nodes that work, joined by links that hold items: all that one source shows of a system. */
#pragma once

#include "model/subject.h"
#include "model/topology/chain.h"
#include "model/topology/node.h"

struct frame;

struct pipeline {
    const struct source_state *source;
    struct map nodes; /* of struct node, by name */
    struct map links; /* of struct link, by name */
    ARRAY(struct chain *) chains;
    struct bus *bus; /* NULL unless its links carry messages, and so are shown as services */

    struct blindness blindness; /* for when nothing in it shows progress */

    bool is_guess;      /* its nodes and links are, from the names of some metrics */
    char *map_slip;     /* what seems wrong with the map that they are read by; or NULL */
    bool is_slip_plain; /* that is beyond doubt */

    /* Stages and latencies that were too many to make at each frame; or NULL. */
    const struct frame *shelved;
    size_t spare_trackers; /* room to leave in the row of each stage */

    bool reads_metrics;     /* its source reads the /metrics at the address that is its name */
    bool wants_all_metrics; /* the user asked for them, so those of no node are shown too */

    bool stale;        /* its source has stopped, and only the names are left */
    nanos snapshot_at; /* when the links were read, if that was once and for all; else 0 */
    uint64_t readings; /* of all the links */
    nanos read_at;
    nanos period; /* its figures are overdue after two of these */

    /* Kept by analysis/live/flow/backpressure.h. */
    uint64_t readings_assessed;
    nanos assessed_at;
};

struct model;

/* The model owns the pipeline, and the pipeline its chains. */
struct pipeline *pipeline_add(struct model *model, const struct source_state *source);
struct chain *pipeline_add_chain(struct pipeline *pipeline);
/* NULL if that source has none. */
struct pipeline *pipeline_of(const struct model *model, const struct source_state *source);
/* The node that is the whole of a process, or NULL. `pipeline`, unless NULL, gets its pipeline. */
struct node *process_node(const struct model *model, int pid, const struct pipeline **pipeline);
/* The stage of a server on this machine that the thread works for; as above. */
const struct node *server_stage_of(const struct model *model, int pid, int tid,
                                   const struct pipeline **pipeline);

/* Each finds what has that name, or adds it. */
struct node *pipeline_node(struct pipeline *pipeline, const char *name);
struct link *pipeline_link(struct pipeline *pipeline, const char *name);

/*
 * A source may learn of things from several listings, and gives each a bit in `listed`. It takes
 * the bit off everything, sets it on what the listing names now, and prunes what none names.
 * A node at a link's port must be listed for as long as the link is.
 */
void pipeline_unlist(struct pipeline *pipeline, unsigned listings);
void pipeline_prune(struct pipeline *pipeline);
/* Sets each node's inputs and outputs from the links' ports. Pruning does so too. */
void pipeline_index(struct pipeline *pipeline);

/* Takes over the rows, which may be NULL, in the place of those before. */
void pipeline_shelve(struct pipeline *pipeline, const struct frame *rows);
/* After each reading of all the links, which the analysis then takes up. */
void pipeline_mark_read(struct pipeline *pipeline, nanos now);
/* Makes every figure unknown, until the source has new ones. */
void pipeline_go_stale(struct pipeline *pipeline);
void pipelines_free(struct model *model);

static inline struct subject subject_of_node(const struct pipeline *pipeline,
                                             const struct node *node)
{
    return (struct subject){SUBJECT_NODE, node->name, pipeline->source, node->pid, node->tid};
}

/* The process behind a link is the one that writes it. */
static inline struct subject subject_of_link(const struct pipeline *pipeline,
                                             const struct link *link)
{
    return (struct subject){SUBJECT_LINK, link->name, pipeline->source,
                            link->writers.count == 1 ? link->writers.items[0].node->pid : 0};
}
