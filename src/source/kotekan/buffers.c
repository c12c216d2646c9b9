#include "source/kotekan/buffers.h"

#include "base/text.h"

/* -1 for anything but a count or an index. */
static int count_in(const cJSON *object, const char *key)
{
    const double value = json_number(object, key);

    return value >= 0 && value <= INT32_MAX ? (int)value : -1;
}

static bool is_set(const cJSON *flag)
{
    return flag && (cJSON_IsTrue(flag) || flag->valuedouble != 0);
}

/* The full frames that this consumer has not released: a fast one sharing the buffer has none. */
static int backlog_of(const cJSON *buffer, const cJSON *consumer, const struct port *port)
{
    const cJSON *full = first_item(buffer, "frames");
    const cJSON *released = first_item(consumer, "marked_frame_empty");
    int backlog = 0;

    if (!full || !released)
        return -1;
    for (; full && released; full = full->next, released = released->next)
        backlog += is_set(full) && !is_set(released);
    const bool only_held = backlog == 1 && port->acquired == port->released &&
                           cJSON_IsTrue(json_member(buffer, "peek_hold"));
    return only_held ? 0 : backlog;
}

/* Several commands of one stage make one port, which is as far behind as the slowest of them. */
static void add_port(port_list *ports, struct port port)
{
    for (size_t i = 0; i < ports->count; i++) {
        if (ports->items[i].stage == port.stage) {
            if (port.backlog > ports->items[i].backlog)
                ports->items[i] = port;
            return;
        }
    }
    *array_push(ports) = port;
}

static void read_ports(struct pipeline *pipeline, const cJSON *buffer, const char *key,
                       port_list *ports)
{
    ports->count = 0;
    for (const cJSON *member = first_member(json_member(buffer, key)); member;
         member = member->next) {
        struct port port = {
            .stage = document_stage(pipeline, member->string, LISTED_BY_BUFFERS),
            .acquired = count_in(member, "last_frame_acquired"),
            .released = count_in(member, "last_frame_released"),
        };

        port.backlog = backlog_of(buffer, member, &port);
        add_port(ports, port);
    }
}

static nanos arrival_in(const cJSON *buffer)
{
    return document_stamp(json_number(buffer, "last_frame_arrival_time"));
}

static void read_buffer(struct pipeline *pipeline, const cJSON *member, nanos clock_offset)
{
    struct buffer *buffer = pipeline_buffer(pipeline, member->string);

    buffer->listed |= LISTED_BY_BUFFERS;
    text_replace(&buffer->type, json_text(member, "type"));
    buffer->frames = count_in(member, "num_frames");
    buffer->full = count_in(member, "num_full_frame");
    buffer->arrival = arrival_in(member);
    buffer->arrived = buffer->arrival ? buffer->arrival - clock_offset : LONG_AGO;
    read_ports(pipeline, member, "producers", &buffer->producers);
    read_ports(pipeline, member, "consumers", &buffer->consumers);
}

bool buffers_check(const cJSON *buffers, struct error *error)
{
    if (!document_check_map(buffers, "buffers", error))
        return false;
    for (const cJSON *buffer = first_member(buffers); buffer; buffer = buffer->next) {
        if (count_in(buffer, "num_frames") < 0)
            return failed(error, "buffer %.60s has no num_frames", buffer->string);
        if (cJSON_GetArraySize(json_member(buffer, "producers")) > KOTEKAN_PORT_LIMIT ||
            cJSON_GetArraySize(json_member(buffer, "consumers")) > KOTEKAN_PORT_LIMIT)
            return failed(error, "too large: over %d stages at one buffer", KOTEKAN_PORT_LIMIT);
    }
    return true;
}

nanos buffers_newest_arrival(const struct pipeline *pipeline, const cJSON *buffers)
{
    nanos newest = 0;

    for (const cJSON *member = first_member(buffers); member; member = member->next) {
        const struct buffer *known = map_get_text(&pipeline->buffers, member->string);
        const nanos arrival = arrival_in(member);

        if (arrival > newest && (!known || known->arrival != arrival))
            newest = arrival;
    }
    return newest;
}

bool buffers_read(struct pipeline *pipeline, const cJSON *buffers, nanos clock_offset)
{
    const size_t before = pipeline->buffers.count;

    pipeline_unlist(pipeline, LISTED_BY_BUFFERS);
    for (const cJSON *member = first_member(buffers); member; member = member->next)
        read_buffer(pipeline, member, clock_offset);
    const bool grew = pipeline->buffers.count != before;
    pipeline_prune(pipeline);
    return grew || pipeline->buffers.count != before;
}
