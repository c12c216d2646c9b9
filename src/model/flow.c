#include "model/flow.h"

#include "model/model.h"

enum {
    READINGS_TO_CONFIRM = 3,
    STEPS_TO_HANG = 3
};

#define TIME_TO_HANG (1500 * MILLISECOND)

bool flow_is_high(const struct buffer *buffer, int frames)
{
    /* The frame being worked on counts as full, and a buffer of one may rest that way. */
    return frames >= 2 && frames >= buffer->frames - 1;
}

static bool has_port(const port_list *ports, const struct stage *stage)
{
    for (size_t i = 0; i < ports->count; i++)
        if (ports->items[i].stage == stage)
            return true;
    return false;
}

static uint64_t position_of(const struct port *port)
{
    return (uint64_t)port->acquired * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)port->released;
}

static void note_input(const struct buffer *buffer, const struct port *port)
{
    struct flow *flow = &port->stage->flow;
    const bool high = flow_is_high(buffer, port->backlog);
    const bool was_high = flow->input && flow_is_high(flow->input, flow->backlog);

    flow->position = flow->position * 31 + position_of(port);
    /* A buffer between two parts of one stage says nothing about that stage's supply. */
    if (port->backlog < 0 || has_port(&buffer->producers, port->stage))
        return;
    flow->waiting |= port->backlog == 0;
    if (!flow->input || high > was_high || (high == was_high && port->backlog > flow->backlog)) {
        flow->input = buffer;
        flow->backlog = port->backlog;
    }
}

static void note_output(const struct buffer *buffer, const struct port *port)
{
    struct flow *flow = &port->stage->flow;

    flow->position = flow->position * 31 + position_of(port);
    if (buffer->consumers.count == 1 && has_port(&buffer->consumers, port->stage))
        return;
    if (buffer->full < 0) {
        flow->ring = buffer;
    } else if (flow_is_high(buffer, buffer->full)) {
        flow->blocked = true;
        flow->output = buffer;
    } else if (!flow->output) {
        flow->output = buffer;
    }
}

/* An arrival time is trusted only as far as our own readings bear it out. */
static void note_arrivals(struct buffer *buffer, const struct model *model)
{
    const int slot = buffer->producers.count ? buffer->producers.items[0].released : -1;
    const bool moved = buffer->arrival != buffer->seen_arrival;
    const nanos now = model->now;

    if (buffer->read_at == LONG_AGO)
        buffer->moved_at = now;
    else if (moved)
        buffer->moved_at =
            buffer->arrived > buffer->read_at && buffer->arrived < now ? buffer->arrived : now;

    if (buffer->read_at != LONG_AGO && model->expectation_count > 0 && buffer->frames > 0) {
        const int64_t step = ((int64_t)slot - buffer->seen_slot) % buffer->frames;

        *(struct arrival *)timed_ring_push(&buffer->arrivals, now) = (struct arrival){
            .time = now,
            .span = now - buffer->read_at,
            .frames = !moved ? 0 : (uint32_t)(step > 0 ? step : step + buffer->frames),
        };
    }
    buffer->read_at = now;
    buffer->seen_arrival = buffer->arrival;
    buffer->seen_slot = slot;
}

/* `last` is the stage's flow at the reading before, which was at `last_read`. */
static void follow(struct flow *flow, const struct flow *last, nanos last_read, nanos now)
{
    const bool suspect =
        flow->input && flow_is_high(flow->input, flow->backlog) && !flow->blocked && !flow->waiting;
    const bool fed = flow->input && flow->input->moved_at > last_read;

    flow->blocked_readings = flow->blocked ? last->blocked_readings + 1 : 0;
    flow->suspect_readings = suspect ? last->suspect_readings + 1 : 0;
    flow->suspect_since = last->suspect_readings ? last->suspect_since : now;
    flow->strained_at = flow->blocked_readings + flow->suspect_readings >= READINGS_TO_CONFIRM
                            ? now
                            : last->strained_at;
    flow->moved_at = last->moved_at;
    flow->slowest_step = flow->suspect_readings > 1 ? last->slowest_step : 0;
    if (flow->position == last->position && !fed && flow->suspect_readings > 1)
        return;
    flow->moved_at = fed ? flow->input->moved_at : now;
    if (flow->suspect_readings > 1 && flow->moved_at - last->moved_at > flow->slowest_step)
        flow->slowest_step = flow->moved_at - last->moved_at;
}

void flow_assess(struct pipeline *pipeline, const struct model *model)
{
    struct flow *before = xcalloc(pipeline->stages.count + 1, sizeof *before);

    for (size_t i = 0; i < pipeline->stages.count; i++) {
        struct stage *stage = map_at(&pipeline->stages, i);

        before[i] = stage->flow;
        stage->flow = (struct flow){0};
    }
    for (size_t i = 0; i < pipeline->buffers.count; i++) {
        struct buffer *buffer = map_at(&pipeline->buffers, i);

        note_arrivals(buffer, model);
        for (size_t j = 0; j < buffer->consumers.count; j++)
            note_input(buffer, &buffer->consumers.items[j]);
        for (size_t j = 0; j < buffer->producers.count; j++)
            note_output(buffer, &buffer->producers.items[j]);
    }
    for (size_t i = 0; i < pipeline->stages.count; i++)
        follow(&((struct stage *)map_at(&pipeline->stages, i))->flow, &before[i],
               pipeline->assessed_at, model->now);
    pipeline->assessed_at = model->now;
    free(before);
}

bool flow_is_bottleneck(const struct pipeline *pipeline, const struct stage *stage)
{
    return stage->flow.suspect_readings >= (pipeline->snapshot ? 1 : READINGS_TO_CONFIRM);
}

bool flow_is_blocked(const struct pipeline *pipeline, const struct stage *stage)
{
    return stage->flow.blocked_readings >= (pipeline->snapshot ? 1 : READINGS_TO_CONFIRM);
}

bool flow_is_hung(const struct pipeline *pipeline, const struct stage *stage)
{
    const struct flow *flow = &stage->flow;
    const nanos still = pipeline->assessed_at - flow->moved_at;

    return flow->suspect_readings > 1 && still >= TIME_TO_HANG &&
           still >= STEPS_TO_HANG * flow->slowest_step;
}
