#include "model/topology/bus.h"

#include "model/model.h"

enum {
    LISTED = 1,
    MANAGER_REPORT_LIMIT = 4096,
};

struct bus *bus_add(struct model *model, const struct source_state *source)
{
    struct bus *bus = xmalloc(sizeof *bus);

    *bus = (struct bus){
        .pipeline = pipeline_add(model, source),
        .manager_reports = RING_OF(struct manager_report, MANAGER_REPORT_LIMIT),
        .last_round = LONG_AGO,
        .started = LONG_AGO,
        .ready = LONG_AGO,
        .complete_until = NEVER,
    };
    bus->pipeline->bus = bus;
    *array_push(&model->buses) = bus;
    return bus;
}

struct service *bus_add_service(struct bus *bus, const char *name, nanos now)
{
    struct link *link = pipeline_link(bus->pipeline, name);

    link->listed = LISTED;
    link->unit = UNIT_BYTES;
    link->stream = service_create(bus, link, now);
    *array_push(&bus->services) = link->stream;
    return link->stream;
}

static struct node *daemon_with_pid(const struct pipeline *pipeline, int pid)
{
    for (size_t i = 0; pid > 0 && i < pipeline->nodes.count; i++)
        if (((struct node *)map_at(&pipeline->nodes, i))->pid == pid)
            return map_at(&pipeline->nodes, i);
    return NULL;
}

struct node *bus_daemon(const struct model *model, struct bus *bus, const char *name, int pid)
{
    struct node *node = daemon_with_pid(bus->pipeline, pid);

    if (node)
        return node;
    node = pipeline_node(bus->pipeline, name);
    if (pid > 0 && node->pid > 0 && process_find(model, node->pid)) {
        char *unique = xformat("%s[%d]", name, pid);

        node = pipeline_node(bus->pipeline, unique);
        free(unique);
    }
    if (pid > 0)
        node->pid = pid;
    return node;
}

void service_set_publisher(struct service *service, struct node *publisher)
{
    service->link->writers.count = 0;
    *array_push(&service->link->writers) = (struct port){publisher, .backlog = NAN};
}

void bus_rewire(struct bus *bus)
{
    struct pipeline *pipeline = bus->pipeline;

    pipeline_index(pipeline);
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct node *node = map_at(&pipeline->nodes, i);

        node->listed = node->inputs.count + node->outputs.count > 0 ? LISTED : 0;
    }
    pipeline_prune(pipeline);
}

void buses_free(struct model *model)
{
    for (size_t i = 0; i < model->buses.count; i++) {
        struct bus *bus = model->buses.items[i];

        for (size_t j = 0; j < bus->services.count; j++)
            service_free(bus->services.items[j]);
        for (size_t j = 0; j < bus->alerts.count; j++) {
            free(bus->alerts.items[j].shown);
            free(bus->alerts.items[j].grounds);
        }
        array_free(&bus->alerts);
        array_free(&bus->services);
        ring_free(&bus->manager_reports);
        free(bus);
    }
    array_free(&model->buses);
}
