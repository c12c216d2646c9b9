#include "source/kotekan/buffers.h"

#include "base/text.h"

/* -1 for anything but a count or an index. */
static int count_in(const cJSON *object, const char *key)
{
    const double value = json_number(object, key);

    return value >= 0 && value <= INT32_MAX ? (int)value : -1;
}

static double count_or_nan(const cJSON *object, const char *key)
{
    return count_in(object, key) < 0 ? NAN : (double)count_in(object, key);
}

static bool is_set(const cJSON *flag)
{
    return flag && (cJSON_IsTrue(flag) || flag->valuedouble != 0);
}

/* The full frames that this consumer has not released: a fast one sharing the buffer has none. */
static double backlog_of(const cJSON *buffer, const cJSON *consumer, bool holds_none)
{
    const cJSON *full = first_item(buffer, "frames");
    const cJSON *released = first_item(consumer, "marked_frame_empty");
    int backlog = 0;

    if (!full || !released)
        return NAN;
    for (; full && released; full = full->next, released = released->next)
        backlog += is_set(full) && !is_set(released);
    const bool only_held =
        backlog == 1 && holds_none && cJSON_IsTrue(json_member(buffer, "peek_hold"));
    return only_held ? 0 : backlog;
}

/* Several commands of one stage make one port, which is as far behind as the slowest of them. */
static void add_port(port_list *ports, struct port port)
{
    for (size_t i = 0; i < ports->count; i++) {
        if (ports->items[i].node == port.node) {
            if (port.backlog > fmax(ports->items[i].backlog, -1))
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
        const int acquired = count_in(member, "last_frame_acquired");
        const int released = count_in(member, "last_frame_released");

        add_port(ports, (struct port){
                            .node = document_stage(pipeline, member->string, LISTED_BY_BUFFERS),
                            .backlog = backlog_of(buffer, member, acquired == released),
                            .progress = (uint64_t)(uint32_t)acquired << 32 | (uint32_t)released,
                        });
    }
}

static nanos arrival_in(const cJSON *buffer)
{
    return document_stamp(json_number(buffer, "last_frame_arrival_time"));
}

/* The slot tells how many frames have come, less any whole laps of the buffer. */
static void count_arrivals(struct link *buffer, const cJSON *member)
{
    const int slot =
        count_in(first_member(json_member(member, "producers")), "last_frame_released");
    const double step =
        buffer->capacity > 0 ? fmod((double)slot - buffer->last_slot, buffer->capacity) : 1;

    if (arrival_in(member) != buffer->last_stamp)
        buffer->progress += step > 0 ? step : step + buffer->capacity;
    buffer->last_stamp = arrival_in(member);
    buffer->last_slot = slot;
}

static void read_buffer(struct pipeline *pipeline, const cJSON *member, nanos clock_offset)
{
    struct link *buffer = pipeline_link(pipeline, member->string);

    buffer->listed |= LISTED_BY_BUFFERS;
    text_replace(&buffer->type, json_text(member, "type"));
    buffer->capacity = count_or_nan(member, "num_frames");
    buffer->fill = count_or_nan(member, "num_full_frame");
    count_arrivals(buffer, member);
    buffer->arrived = buffer->last_stamp ? buffer->last_stamp - clock_offset : LONG_AGO;
    read_ports(pipeline, member, "producers", &buffer->writers);
    read_ports(pipeline, member, "consumers", &buffer->readers);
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
        const struct link *known = map_get_text(&pipeline->links, member->string);
        const nanos arrival = arrival_in(member);

        if (arrival > newest && (!known || known->last_stamp != arrival))
            newest = arrival;
    }
    return newest;
}

bool buffers_read(struct pipeline *pipeline, const cJSON *buffers, nanos clock_offset)
{
    const size_t before = pipeline->links.count;

    pipeline_unlist(pipeline, LISTED_BY_BUFFERS);
    for (const cJSON *member = first_member(buffers); member; member = member->next)
        read_buffer(pipeline, member, clock_offset);
    const bool grew = pipeline->links.count != before;
    pipeline_prune(pipeline);
    return grew || pipeline->links.count != before;
}
