#include "model/topology/pipeline.h"

#include "model/model.h"

struct pipeline *pipeline_add(struct model *model, const struct source_state *source)
{
    struct pipeline *pipeline = xmalloc(sizeof *pipeline);

    *pipeline = (struct pipeline){
        .source = source, .read_at = LONG_AGO, .period = SECOND, .assessed_at = LONG_AGO};
    *array_push(&model->pipelines) = pipeline;
    return pipeline;
}

struct chain *pipeline_add_chain(struct pipeline *pipeline)
{
    struct chain *chain = xmalloc(sizeof *chain);

    chain_init(chain);
    *array_push(&pipeline->chains) = chain;
    return chain;
}

struct pipeline *pipeline_of(const struct model *model, const struct source_state *source)
{
    for (size_t i = 0; i < model->pipelines.count; i++)
        if (model->pipelines.items[i]->source == source)
            return model->pipelines.items[i];
    return NULL;
}

struct node *process_node(const struct model *model, int pid, const struct pipeline **pipeline)
{
    const struct pipeline *own = pipeline_of(model, source_state_find(model, SOURCE_PROC));

    if (pipeline)
        *pipeline = own;
    for (size_t i = 0; own && i < own->nodes.count; i++) {
        struct node *node = map_at(&own->nodes, i);

        if (node->is_process && node->pid == pid)
            return node;
    }
    return NULL;
}

const struct node *server_stage_of(const struct model *model, int pid, int tid,
                                   const struct pipeline **pipeline)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *own = model->pipelines.items[i];

        for (size_t j = 0; own->source->pid == pid && j < own->nodes.count; j++) {
            if (!node_has_thread(map_at(&own->nodes, j), tid))
                continue;
            if (pipeline)
                *pipeline = own;
            return map_at(&own->nodes, j);
        }
    }
    return NULL;
}

struct node *pipeline_node(struct pipeline *pipeline, const char *name)
{
    struct node *node = map_get_text(&pipeline->nodes, name);

    if (!node) {
        node = node_create(name);
        map_put_text(&pipeline->nodes, node->name, node);
    }
    return node;
}

struct link *pipeline_link(struct pipeline *pipeline, const char *name)
{
    struct link *link = map_get_text(&pipeline->links, name);

    if (!link) {
        link = link_create(name);
        map_put_text(&pipeline->links, link->name, link);
    }
    return link;
}

void pipeline_unlist(struct pipeline *pipeline, unsigned listings)
{
    for (size_t i = 0; i < pipeline->links.count; i++)
        ((struct link *)map_at(&pipeline->links, i))->listed &= ~listings;
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *node = map_at(&pipeline->nodes, i);

        node->listed &= ~listings;
        for (size_t j = 0; j < node->trackers.count; j++)
            ((struct tracker *)map_at(&node->trackers, j))->listed &= ~listings;
        for (size_t j = 0; j < node->histograms.count; j++)
            ((struct histogram *)map_at(&node->histograms, j))->listed &= ~listings;
    }
}

static bool release_unless(unsigned listed, void (*release)(void *value), void *value)
{
    if (!listed)
        release(value);
    return !listed;
}

static bool prune_tracker(void *tracker, void *unused)
{
    (void)unused;
    return release_unless(((struct tracker *)tracker)->listed, tracker_free, tracker);
}

static bool prune_histogram(void *histogram, void *unused)
{
    (void)unused;
    return release_unless(((struct histogram *)histogram)->listed, histogram_free, histogram);
}

static bool prune_link(void *link, void *unused)
{
    (void)unused;
    return release_unless(((struct link *)link)->listed, link_free, link);
}

static const struct link *if_listed(const struct link *link)
{
    return link && link->listed ? link : NULL;
}

static bool prune_node(void *value, void *unused)
{
    struct node *node = value;
    struct standing *standing = &node->standing;

    standing->fullest_input = if_listed(standing->fullest_input);
    standing->emptiest_input = if_listed(standing->emptiest_input);
    standing->output = if_listed(standing->output);
    standing->opaque_output = if_listed(standing->opaque_output);
    map_remove_if(&node->trackers, prune_tracker, unused);
    map_remove_if(&node->histograms, prune_histogram, unused);
    return release_unless(node->listed, node_free, node);
}

void pipeline_prune(struct pipeline *pipeline)
{
    map_remove_if(&pipeline->nodes, prune_node, NULL);
    map_remove_if(&pipeline->links, prune_link, NULL);
    pipeline_index(pipeline);
}

void pipeline_index(struct pipeline *pipeline)
{
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *node = map_at(&pipeline->nodes, i);

        node->inputs.count = node->outputs.count = 0;
    }
    for (size_t i = 0; i < pipeline->links.count; i++) {
        struct link *link = map_at(&pipeline->links, i);

        for (size_t j = 0; j < link->readers.count; j++)
            *array_push(&link->readers.items[j].node->inputs) = link;
        for (size_t j = 0; j < link->writers.count; j++)
            *array_push(&link->writers.items[j].node->outputs) = link;
    }
}

void pipeline_shelve(struct pipeline *pipeline, const struct frame *rows)
{
    frame_release(pipeline->shelved);
    pipeline->shelved = rows;
}

void pipeline_mark_read(struct pipeline *pipeline, nanos now)
{
    pipeline->stale = false;
    pipeline->readings++;
    pipeline->read_at = now;
}

void pipeline_go_stale(struct pipeline *pipeline)
{
    pipeline->stale = true;
    pipeline_shelve(pipeline, NULL);
    pipeline->readings_assessed = pipeline->readings;
    for (size_t i = 0; i < pipeline->nodes.count; i++)
        node_clear(map_at(&pipeline->nodes, i));
    for (size_t i = 0; i < pipeline->links.count; i++)
        link_clear(map_at(&pipeline->links, i));
}

void pipelines_free(struct model *model)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        struct pipeline *pipeline = model->pipelines.items[i];

        for (size_t j = 0; j < pipeline->chains.count; j++) {
            chain_free(pipeline->chains.items[j]);
            free(pipeline->chains.items[j]);
        }
        array_free(&pipeline->chains);
        map_free(&pipeline->nodes, node_free);
        map_free(&pipeline->links, link_free);
        pipeline_shelve(pipeline, NULL);
        free(pipeline->map_slip);
        free(pipeline);
    }
    array_free(&model->pipelines);
}
