#include "source/openpilot/wiring.h"

#include "base/text.h"

static struct node *node_of(const struct decoder *decoder, const char *name)
{
    const struct watch *watch = daemon_find(&decoder->model->watchlist, name);

    return bus_daemon(decoder->model, decoder->bus, watch ? watch->name : name,
                      watch ? watch->pid : 0);
}

static const struct daemon_type *publisher_type(const struct decoder *decoder,
                                                const struct channel *channel)
{
    return channel->type ? daemon_type_of(channel->type->publisher, decoder->era) : NULL;
}

/* A log names no publishers, and a queue's may be dead or in another pid namespace. */
static void guess_publisher(const struct decoder *decoder, const struct channel *channel)
{
    const struct daemon_type *type = publisher_type(decoder, channel);
    const char *name = type ? type->name : channel->type ? channel->type->publisher : NULL;

    if (!name || channel->publisher_traced)
        return;

    const struct watch *watch = daemon_find(&decoder->model->watchlist, name);
    channel->service->has_listed_publisher = watch && watch->listed_pid > 0;
    if ((watch && watch->pid > 0) || !service_publisher_pid(channel->service))
        service_set_publisher(channel->service, node_of(decoder, name));
}

static struct channel *find_itself(const struct decoder *decoder, const char *name)
{
    const struct service_type *type = catalog_by_name(name);
    struct channel *found = map_get_text(&decoder->channels, type ? type->name : name);
    struct channel *renamed =
        type && type->other_name ? map_get_text(&decoder->channels, type->other_name) : NULL;

    return renamed && (!found || renamed->service->last_sent_at > found->service->last_sent_at)
               ? renamed
               : found;
}

static struct channel *find_stand_in(const struct decoder *decoder, const char *name)
{
    const struct service_type *type = decoder->bus->thinned ? catalog_by_name(name) : NULL;

    return type && type->stand_in ? find_itself(decoder, type->stand_in) : NULL;
}

struct channel *wiring_find(const struct decoder *decoder, const char *name)
{
    struct channel *stand_in = find_stand_in(decoder, name);

    return stand_in ? stand_in : find_itself(decoder, name);
}

static void add_pacer(const struct decoder *decoder, struct service *service, const char *name)
{
    const struct channel *inputs[] = {find_itself(decoder, name), find_stand_in(decoder, name)};

    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (inputs[i])
            *array_push(&service->pacers) = inputs[i]->service;
}

static void set_pacers(const struct decoder *decoder, const struct channel *channel)
{
    const struct daemon_type *type = publisher_type(decoder, channel);
    struct service *service = channel->service;

    service->pacers.count = 0;
    service->knows_pacers = type != NULL;
    for (size_t i = 0; type && type->pacers[i]; i++)
        add_pacer(decoder, service, type->pacers[i]);
    if (type && channel->type->also_waits_for && decoder->era != ERA_CONTROLSD)
        add_pacer(decoder, service, channel->type->also_waits_for);
}

static bool has_traced_readers(const struct link *link)
{
    return link->readers.count > 0 && !isnan(link->readers.items[0].backlog);
}

static void add_reader(const struct channel *channel, struct node *reader)
{
    struct link *link = channel ? channel->service->link : NULL;

    if (link && !has_traced_readers(link) && !port_find(&link->readers, reader))
        *array_push(&link->readers) = (struct port){reader, NAN};
}

static void add_reader_to_all(const struct decoder *decoder, const char *const *names,
                              struct node *reader)
{
    for (; *names; names++) {
        add_reader(find_itself(decoder, *names), reader);
        add_reader(find_stand_in(decoder, *names), reader);
    }
}

void wiring_update(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->channels.count; i++) {
        const struct channel *channel = map_at(&decoder->channels, i);

        guess_publisher(decoder, channel);
        set_pacers(decoder, channel);
        if (!has_traced_readers(channel->service->link))
            channel->service->link->readers.count = 0;
    }
    for (const struct daemon_type *type = daemon_types; type->name; type++) {
        struct node *reader = type->eras & decoder->era ? node_of(decoder, type->name) : NULL;

        if (reader) {
            add_reader_to_all(decoder, type->pacers, reader);
            add_reader_to_all(decoder, type->checked, reader);
        }
    }
    bus_rewire(decoder->bus);
    decoder->wiring_stale = false;
}

void wiring_drop_stale_pids(struct decoder *decoder)
{
    const struct map *nodes = &decoder->bus->pipeline->nodes;
    const unsigned changes = decoder->model->watchlist.space.changes;

    if (decoder->pid_changes == changes)
        return;
    decoder->pid_changes = changes;
    for (size_t i = 0; i < nodes->count; i++)
        ((struct node *)map_at(nodes, i))->pid = 0;
    for (size_t i = 0; i < decoder->channels.count; i++)
        ((struct channel *)map_at(&decoder->channels, i))->service->link->writers.count = 0;
}
