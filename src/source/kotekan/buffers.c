#include "source/kotekan/buffers.h"

#include "base/strbuf.h"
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

/* A list of flags as text, such as "011", unless buffers_pack has made it that already. */
static const char *flags_in(const cJSON *object, const char *key, struct strbuf *room)
{
    for (const cJSON *item = first_item(object, key); item; item = item->next)
        strbuf_add_text(room, cJSON_IsTrue(item) || item->valuedouble != 0 ? "1" : "0");
    return json_text(object, key) ? json_text(object, key) : strbuf_text(room);
}

/* Counts the frames that are full and that the stage is not done with, or else the opposite. */
static double count_frames(const cJSON *buffer, const cJSON *stage, bool are_full)
{
    struct strbuf rooms[2] = {0};
    const char *full = flags_in(buffer, "frames", &rooms[0]);
    const char *done = flags_in(stage, "marked_frame_empty", &rooms[1]);
    const size_t frames = size_min(strlen(full), strlen(done));
    const char wanted = are_full ? '1' : '0';
    size_t count = 0;

    for (size_t i = 0; i < frames; i++)
        count += full[i] == wanted && done[i] != wanted;
    strbuf_free(&rooms[0]);
    strbuf_free(&rooms[1]);
    return frames > 0 ? (double)count : NAN;
}

static int last_written(const cJSON *buffer)
{
    return count_in(first_member(json_member(buffer, "producers")), "last_frame_released");
}

/* A delay line, or a stage with several frames in flight, frees them long after it takes them. */
static double count_held(const cJSON *buffer, int acquired, double backlog)
{
    const int slots = count_in(buffer, "num_frames"), written = last_written(buffer);

    if (acquired < 0 || written < 0 || slots <= 0 || !(backlog > 1))
        return 0;
    const int64_t untaken = (((int64_t)written - acquired) % slots + slots) % slots;

    return fmax(0, backlog - (double)untaken - 1);
}

static struct port port_of(const cJSON *buffer, const cJSON *stage, bool reads)
{
    const int acquired = count_in(stage, "last_frame_acquired");
    const int released = count_in(stage, "last_frame_released");
    struct port port = {
        .backlog = count_frames(buffer, stage, reads),
        .progress = (uint64_t)(uint32_t)acquired << 32 | (uint32_t)released,
    };

    if (reads && port.backlog == 1 && acquired == released &&
        cJSON_IsTrue(json_member(buffer, "peek_hold")))
        port.backlog = 0;
    port.held = reads && acquired != released ? count_held(buffer, acquired, port.backlog) : 0;
    return port;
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

static void read_ports(struct pipeline *pipeline, const cJSON *buffer, bool reads, port_list *ports)
{
    ports->count = 0;
    for (const cJSON *member = first_member(json_member(buffer, reads ? "consumers" : "producers"));
         member; member = member->next) {
        struct port port = port_of(buffer, member, reads);

        port.node = document_stage(pipeline, member->string, LISTED_BY_BUFFERS);
        add_port(ports, port);
    }
}

static nanos arrival_in(const cJSON *buffer)
{
    return document_stamp(json_number(buffer, "last_frame_arrival_time"));
}

/* The slot tells how many frames have come, less any whole laps of the buffer. */
static void count_arrivals(struct link *buffer, const cJSON *member)
{
    const int slot = last_written(member);
    const double step =
        buffer->capacity > 0 ? fmod((double)slot - buffer->last_slot, buffer->capacity) : 1;

    /* A ring buffer shows neither stamps nor slots. */
    if (!json_member(member, "last_frame_arrival_time"))
        buffer->progress = NAN;
    else if (isnan(buffer->progress))
        buffer->progress = 0;
    else if (arrival_in(member) != buffer->last_stamp)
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
    buffer->item_bytes = json_number(member, "frame_size");
    buffer->wraps = true;
    count_arrivals(buffer, member);
    buffer->arrived = buffer->last_stamp ? buffer->last_stamp - clock_offset : LONG_AGO;
    read_ports(pipeline, member, false, &buffer->writers);
    read_ports(pipeline, member, true, &buffer->readers);
}

static const char *after_space(const char *text)
{
    while (*text == '\n' || *text == ' ')
        text++;
    return text;
}

/* Appends the list at `text` as a string. Returns its end; NULL if it is not of flags. */
static const char *pack_list(const char *text, char **out)
{
    char *packed = *out;

    *packed++ = '"';
    do {
        text = after_space(text + 1);
        if (*text != '0' && *text != '1')
            return NULL;
        *packed++ = *text++;
    } while (*text == ',');
    text = after_space(text);
    if (*text != ']')
        return NULL;
    *packed++ = '"';
    *out = packed;
    return text + 1;
}

char *buffers_pack(const char *text, size_t *length)
{
    const char *const end = text + *length;
    char *const packed = xmalloc(*length + 1), *out = packed;
    bool is_quoted = false;

    while (text < end) {
        const char *after = *text == '[' && !is_quoted ? pack_list(text, &out) : NULL;

        if (after) {
            text = after;
            continue;
        }
        is_quoted ^= *text == '"';
        if (is_quoted && *text == '\\' && text + 1 < end)
            *out++ = *text++;
        *out++ = *text++;
    }
    *out = '\0';
    *length = (size_t)(out - packed);
    return packed;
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
