#include "model/topology/flow.h"

#include "model/model.h"

enum {
    READINGS_TO_CONFIRM = 3,
    STEPS_TO_HANG = 3,
    BRANCH_LIMIT = 64,
};

#define TIME_TO_CONFIRM (1500 * MILLISECOND) /* for evidence that a healthy stage can give too */
#define WAIT_MEMORY (5 * SECOND)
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
    if (!flow->lean_input || port->backlog < flow->lean_backlog) {
        flow->lean_input = buffer;
        flow->lean_backlog = port->backlog;
    }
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

static bool has_high_backlog(const struct flow *flow)
{
    return flow->input && flow_is_high(flow->input, flow->backlog);
}

/* A stage with several inputs, of which one has at most the frame that it is working on. */
static bool is_lean_join(const struct flow *flow)
{
    return flow->lean_input != flow->input && flow->lean_backlog <= 1;
}

static bool has_full_input(const struct flow *flow)
{
    return flow->input && flow->backlog == flow->input->frames && !is_lean_join(flow);
}

/*
 * Where a fork's branches join again, the quick branch fills and stops the fork. That can happen
 * before the slow stage on the other branch has a full input, so the longest queue there is marked.
 */
static void blame_lean_branch(const struct flow *join)
{
    const struct buffer *buffer = join->lean_input;
    struct flow *longest = NULL;

    for (int step = 0; step < BRANCH_LIMIT && buffer && buffer->producers.count == 1; step++) {
        struct flow *flow = &buffer->producers.items[0].stage->flow;

        if (flow->blocked)
            break;
        if (flow->lean_backlog > (longest ? longest->lean_backlog : 0))
            longest = flow;
        buffer = flow->lean_input;
    }
    if (longest) {
        longest->starves_join = true;
        longest->filled_join |= longest->lean_backlog > 1 && join->backlog == join->input->frames;
    }
}

static bool is_suspect(const struct flow *flow, nanos now)
{
    if (flow->blocked || flow->lean_backlog == 0)
        return false;
    /* A join that waits for each frame of one input is not to blame while it works on one. */
    return flow->starves_join ||
           (has_high_backlog(flow) && !(is_lean_join(flow) && now - flow->waited_at < WAIT_MEMORY));
}

/* `last` is the stage's flow at the reading before. */
static void follow_streaks(struct flow *flow, const struct flow *last, nanos now)
{
    flow->waited_at = flow->lean_input && flow->lean_backlog == 0 ? now : last->waited_at;
    flow->blocked_readings = flow->blocked ? last->blocked_readings + 1 : 0;
    flow->suspect_readings = is_suspect(flow, now) ? last->suspect_readings + 1 : 0;
    flow->suspect_since = last->suspect_readings ? last->suspect_since : now;
    if (last->suspect_readings > 0) {
        flow->filled_input =
            last->filled_input || (has_full_input(flow) && last->backlog == flow->backlog);
        flow->filled_join |= last->filled_join;
    }
    flow->strained_at = flow->blocked_readings + flow->suspect_readings >= READINGS_TO_CONFIRM
                            ? now
                            : last->strained_at;
}

static void follow_movement(struct flow *flow, const struct flow *last, nanos last_read, nanos now)
{
    const bool fed = flow->input && flow->input->moved_at > last_read;
    const bool was_suspect = flow->suspect_readings > 1;

    flow->moved_at = fed                                               ? flow->input->moved_at
                     : was_suspect && flow->position == last->position ? last->moved_at
                                                                       : now;
    if (was_suspect)
        flow->slowest_step = nanos_max(flow->moved_at - last->moved_at, last->slowest_step);
}

static struct flow *flow_at(const struct pipeline *pipeline, size_t index)
{
    return &((struct stage *)map_at(&pipeline->stages, index))->flow;
}

void flow_assess(struct pipeline *pipeline, const struct model *model)
{
    struct flow *before = xcalloc(pipeline->stages.count, sizeof *before);

    for (size_t i = 0; i < pipeline->stages.count; i++) {
        before[i] = *flow_at(pipeline, i);
        *flow_at(pipeline, i) = (struct flow){0};
    }
    for (size_t i = 0; i < pipeline->buffers.count; i++) {
        struct buffer *buffer = map_at(&pipeline->buffers, i);

        note_arrivals(buffer, model);
        for (size_t j = 0; j < buffer->consumers.count; j++)
            note_input(buffer, &buffer->consumers.items[j]);
        for (size_t j = 0; j < buffer->producers.count; j++)
            note_output(buffer, &buffer->producers.items[j]);
    }
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        const struct flow *flow = flow_at(pipeline, i);

        if (has_high_backlog(flow) && is_lean_join(flow) && !flow->blocked)
            blame_lean_branch(flow);
    }
    for (size_t i = 0; i < pipeline->stages.count; i++) {
        follow_streaks(flow_at(pipeline, i), &before[i], model->now);
        follow_movement(flow_at(pipeline, i), &before[i], pipeline->assessed_at, model->now);
    }
    pipeline->assessed_at = model->now;
    free(before);
}

static bool has_piled_up(const struct flow *flow)
{
    return has_high_backlog(flow) || flow->filled_input || flow->filled_join;
}

bool flow_is_bottleneck(const struct pipeline *pipeline, const struct stage *stage)
{
    const struct flow *flow = &stage->flow;
    const bool has_lasted = pipeline->assessed_at - flow->suspect_since >= TIME_TO_CONFIRM;

    if (pipeline->snapshot)
        return flow->suspect_readings > 0 && has_piled_up(flow);
    if (flow->suspect_readings < READINGS_TO_CONFIRM)
        return false;
    return has_lasted ? has_piled_up(flow) : has_high_backlog(flow) && flow->filled_input;
}

bool flow_is_blocked(const struct pipeline *pipeline, const struct stage *stage)
{
    return stage->flow.blocked_readings >= (pipeline->snapshot ? 1 : READINGS_TO_CONFIRM);
}

bool flow_is_hung(const struct pipeline *pipeline, const struct stage *stage)
{
    const struct flow *flow = &stage->flow;
    const nanos still = pipeline->assessed_at - flow->moved_at;

    return flow->suspect_readings > 1 && has_piled_up(flow) && still >= TIME_TO_HANG &&
           still >= STEPS_TO_HANG * flow->slowest_step;
}
