#include "model/topology/node.h"

#include "base/text.h"

enum {
    CPU_SAMPLE_LIMIT = 256 /* two minutes of them */
};

struct node *node_create(const char *name)
{
    struct node *node = xcalloc(1, sizeof *node);

    node->name = xstrdup(name);
    node->cpu_samples = RING_OF(struct cpu_sample, CPU_SAMPLE_LIMIT);
    node_clear(node);
    return node;
}

void node_clear(struct node *node)
{
    for (size_t i = 0; i < node->trackers.count; i++)
        tracker_clear(map_at(&node->trackers, i));
    for (size_t i = 0; i < node->histograms.count; i++)
        histogram_clear(map_at(&node->histograms, i));
    node->cpu = NODE_CPU_UNKNOWN;
    node->shares = SHARES_UNKNOWN;
    text_replace(&node->occupation.text, NULL);
    node->rate_hz = node->bytes_per_second = node->drop_rate = NAN;
    node->drops = (struct counter){0};
    node->loss = (struct loss){0};
    node->load = (struct load){0};
    node->standing = (struct standing){.waited_at = LONG_AGO, .last_congested_at = LONG_AGO};
}

void node_free(void *value)
{
    struct node *node = value;

    map_free(&node->trackers, tracker_free);
    map_free(&node->histograms, histogram_free);
    array_free(&node->tids);
    array_free(&node->inputs);
    array_free(&node->outputs);
    ring_free(&node->cpu_samples);
    free(node->profile.class_name);
    free(node->profile.cores);
    free(node->profile.outside);
    free(node->occupation.text);
    free(node->name);
    free(node);
}

struct tracker *node_tracker(struct node *node, const char *name)
{
    struct tracker *tracker = map_get_text(&node->trackers, name);

    if (!tracker) {
        tracker = tracker_create(name);
        map_put_text(&node->trackers, tracker->name, tracker);
    }
    return tracker;
}

struct histogram *node_histogram(struct node *node, const char *name)
{
    struct histogram *histogram = map_get_text(&node->histograms, name);

    if (!histogram) {
        histogram = histogram_create(name);
        map_put_text(&node->histograms, histogram->name, histogram);
    }
    return histogram;
}

bool node_has_thread(const struct node *node, int tid)
{
    for (size_t i = 0; i < node->tids.count; i++)
        if (node->tids.items[i] == tid)
            return true;
    return node->is_process;
}

const struct link *node_meter(const struct node *node)
{
    for (size_t i = 0; i < node->outputs.count; i++)
        if (node->outputs.items[i]->is_reported && node->outputs.items[i]->readers.count == 0)
            return node->outputs.items[i];
    return NULL;
}

void node_cpu_add(struct node_cpu *cpu, double user, double system)
{
    if (!(user >= 0 && system >= 0))
        return;
    cpu->user = fmax(cpu->user, 0) + user;
    cpu->system = fmax(cpu->system, 0) + system;
    cpu->busiest_thread = fmax(cpu->busiest_thread, user + system);
}
