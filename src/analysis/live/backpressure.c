#include "analysis/live/backpressure.h"

#include "analysis/live/walk.h"

enum {
    READINGS_TO_CONFIRM = 3,
    STEPS_TO_HANG = 3,
    BRANCH_LIMIT = 64,
};

#define TIME_TO_CONFIRM (1500 * MILLISECOND) /* for evidence that a healthy node can give too */
#define WAIT_MEMORY (5 * SECOND)
#define TIME_TO_HANG (1500 * MILLISECOND)
#define SATURATED_SHARE 0.85

/* Whether that many items are, or are one short of, all that the link holds. */
static bool is_high(const struct link *link, double items)
{
    /* The item being worked on counts as full, and a link that holds one may rest that way. */
    return items >= 2 && items >= link->capacity - 1;
}

static void judge_counts(struct link *link)
{
    link->level = isnan(link->fill)           ? LEVEL_UNKNOWN
                  : is_high(link, link->fill) ? LEVEL_FULL
                  : link->fill == 0           ? LEVEL_EMPTY
                                              : LEVEL_FLOWING;
    for (size_t i = 0; i < link->writers.count; i++)
        link->writers.items[i].waits = link->level == LEVEL_FULL;
    for (size_t i = 0; i < link->readers.count; i++) {
        struct port *port = &link->readers.items[i];

        port->is_behind = is_high(link, port->backlog);
        port->waits = port->backlog <= 1;
    }
}

/* Items in hand for a reader. Of bytes it is only known whether it has none, or plenty. */
static double stock_at(const struct link *link, const struct port *port)
{
    if (link->unit == UNIT_ITEMS)
        return port->backlog;
    return port->waits ? 0 : port->is_behind ? INFINITY : NAN;
}

static void note_input(const struct link *link, const struct port *port)
{
    struct standing *standing = &port->node->standing;
    const double stock = stock_at(link, port);

    standing->position = standing->position * 31 + port->progress;
    /* A link between two parts of one node says nothing about that node's supply. */
    if (isnan(stock) || port_find(&link->writers, port->node))
        return;
    if (!standing->emptiest_input || stock < standing->least_stock) {
        standing->emptiest_input = link;
        standing->least_stock = stock;
    }
    if (!standing->fullest_input || port->is_behind > standing->is_behind ||
        (port->is_behind == standing->is_behind && stock > standing->most_stock)) {
        standing->fullest_input = link;
        standing->most_stock = stock;
        standing->is_behind = port->is_behind;
    }
}

static bool is_awaited(const struct link *link)
{
    for (size_t i = 0; i < link->readers.count; i++)
        if (link->readers.items[i].waits)
            return link->bytes_per_second > 0 || link->rate_hz > 0;
    return false;
}

static void note_output(const struct link *link, const struct port *port)
{
    struct standing *standing = &port->node->standing;

    standing->position = standing->position * 31 + port->progress;
    if (link->readers.count == 1 && port_find(&link->readers, port->node))
        return;
    standing->is_saturated |= port->node->shares.working >= SATURATED_SHARE && is_awaited(link);
    if (port->waits) {
        standing->blocked = true;
        standing->output = link;
    } else if (link->level == LEVEL_UNKNOWN) {
        standing->opaque_output = link;
    } else if (!standing->output) {
        standing->output = link;
    }
}

/* An arrival time is trusted only as far as our own readings bear it out. */
static void note_arrivals(struct link *link, nanos now, bool keeps_arrivals)
{
    struct link_history *history = &link->history;

    if (history->read_at == LONG_AGO)
        history->moved_at = now;
    else if (link->progress != history->progress)
        history->moved_at =
            link->arrived > history->read_at && link->arrived < now ? link->arrived : now;
    if (history->read_at != LONG_AGO && keeps_arrivals && link->capacity > 0)
        *(struct arrival *)timed_ring_push(&history->arrivals, now) =
            (struct arrival){now, now - history->read_at, link->progress - history->progress};
    history->read_at = now;
    history->progress = link->progress;
}

/* A node with several inputs, of which one has at most the item that it is working on. */
static bool is_lean_join(const struct standing *standing)
{
    return standing->emptiest_input != standing->fullest_input && standing->least_stock <= 1;
}

static bool has_full_input(const struct standing *standing)
{
    return standing->fullest_input && standing->most_stock == standing->fullest_input->capacity &&
           !is_lean_join(standing);
}

/*
 * Where a fork's branches join again, the quick branch fills and stops the fork. That can happen
 * before the slow node on the other branch has a full input, so the longest queue there is marked.
 */
static void blame_longest_queue(const struct standing *join)
{
    const struct link *link = join->emptiest_input;
    struct standing *longest = NULL;

    for (int step = 0; step < BRANCH_LIMIT && link && link->writers.count == 1; step++) {
        struct standing *standing = &link->writers.items[0].node->standing;

        if (standing->blocked)
            break;
        if (standing->least_stock > (longest ? longest->least_stock : 0))
            longest = standing;
        link = standing->emptiest_input;
    }
    if (longest) {
        longest->starves_join = true;
        longest->filled_join |=
            longest->least_stock > 1 && join->most_stock == join->fullest_input->capacity;
    }
}

/* With no queues to count, it is whoever the join waits for in the end. */
static void blame_awaited(const struct node *join)
{
    struct walk walk;

    walk_from(&walk, join, WALK_TO_CAUSES);
    for (size_t i = 1; i < walk.count; i++) {
        const struct node *node = walk.steps[i].node;
        struct port *port = port_find(&walk.steps[i].link->writers, node);

        if (port && !node_waits(node) && !node->sets_pace)
            port->node->standing.starves_join = port->node->standing.filled_join = true;
    }
}

static void blame_lean_branch(const struct node *node)
{
    const struct standing *join = &node->standing;

    if (!join->is_behind || !is_lean_join(join) || join->blocked)
        return;
    if (join->emptiest_input->unit == UNIT_ITEMS)
        blame_longest_queue(join);
    else
        blame_awaited(node);
}

static bool is_suspect(const struct standing *standing, nanos now)
{
    if (standing->blocked || (standing->emptiest_input && standing->least_stock == 0))
        return false;
    /* A join that waits for each item of one input is not to blame while it works on one. */
    return standing->starves_join || standing->is_saturated ||
           (standing->is_behind &&
            !(is_lean_join(standing) && now - standing->waited_at < WAIT_MEMORY));
}

/* `last` is the node's standing at the reading before. */
static void follow_streaks(struct standing *standing, const struct standing *last, nanos now)
{
    const bool is_starved = standing->emptiest_input && standing->least_stock == 0;

    standing->waited_at = is_starved ? now : last->waited_at;
    standing->blocked_readings = standing->blocked ? last->blocked_readings + 1 : 0;
    standing->is_held_up = standing->blocked_readings >= READINGS_TO_CONFIRM;
    standing->suspect_readings = is_suspect(standing, now) ? last->suspect_readings + 1 : 0;
    standing->suspect_since = last->suspect_readings ? last->suspect_since : now;
    if (last->suspect_readings > 0) {
        standing->filled_input = last->filled_input || (has_full_input(standing) &&
                                                        last->most_stock == standing->most_stock);
        standing->filled_join |= last->filled_join;
    }
    standing->last_congested_at =
        standing->blocked_readings + standing->suspect_readings >= READINGS_TO_CONFIRM
            ? now
            : last->last_congested_at;
}

static void follow_movement(struct standing *standing, const struct standing *last, nanos last_read,
                            nanos now)
{
    const struct link *input = standing->fullest_input;
    const bool fed = input && input->history.moved_at > last_read;
    const bool was_suspect = standing->suspect_readings > 1;

    standing->moved_at = fed ? input->history.moved_at
                         : was_suspect && standing->position == last->position ? last->moved_at
                                                                               : now;
    if (was_suspect)
        standing->slowest_step = nanos_max(standing->moved_at - last->moved_at, last->slowest_step);
}

static struct node *node_at(const struct pipeline *pipeline, size_t index)
{
    return map_at(&pipeline->nodes, index);
}

static void note_link(struct link *link, nanos now, bool keeps_arrivals)
{
    if (link->unit == UNIT_ITEMS)
        judge_counts(link);
    note_arrivals(link, now, keeps_arrivals);
    for (size_t i = 0; i < link->readers.count; i++)
        note_input(link, &link->readers.items[i]);
    for (size_t i = 0; i < link->writers.count; i++)
        note_output(link, &link->writers.items[i]);
}

static void assess(struct pipeline *pipeline, bool keeps_arrivals)
{
    struct standing *before = xcalloc(pipeline->nodes.count, sizeof *before);
    const nanos now = pipeline->read_at;

    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        before[i] = node_at(pipeline, i)->standing;
        node_at(pipeline, i)->standing = (struct standing){0};
    }
    for (size_t i = 0; i < pipeline->links.count; i++)
        note_link(map_at(&pipeline->links, i), now, keeps_arrivals);
    for (size_t i = 0; i < pipeline->nodes.count; i++)
        blame_lean_branch(node_at(pipeline, i));
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        follow_streaks(&node_at(pipeline, i)->standing, &before[i], now);
        follow_movement(&node_at(pipeline, i)->standing, &before[i], pipeline->assessed_at, now);
    }
    pipeline->assessed_at = now;
    pipeline->readings_assessed = pipeline->readings;
    free(before);
}

/*
 * A link only empties while nothing arrives, so it has been at least as full as in a snapshot since
 * its last arrival. The snapshot says nothing of the time before.
 */
static nanos full_since(const struct pipeline *pipeline, const struct link *link)
{
    return !link || link->arrived == LONG_AGO ? pipeline->snapshot_at
                                              : nanos_min(link->arrived, pipeline->snapshot_at);
}

static void date_snapshot(struct pipeline *pipeline, nanos now)
{
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        struct standing *standing = &node_at(pipeline, i)->standing;

        standing->suspect_since = full_since(pipeline, standing->fullest_input);
        standing->is_held_up = standing->blocked && now >= full_since(pipeline, standing->output);
    }
}

void backpressure_follow(struct pipeline *pipeline, const struct model *model)
{
    if (pipeline->readings != pipeline->readings_assessed)
        assess(pipeline, model->expectation_count > 0);
    if (pipeline->snapshot_at)
        date_snapshot(pipeline, model->now);
}

static bool has_piled_up(const struct standing *standing)
{
    return standing->is_behind || standing->filled_input || standing->filled_join;
}

bool backpressure_is_bottleneck(const struct pipeline *pipeline, const struct node *node, nanos now)
{
    const struct standing *standing = &node->standing;

    if (pipeline->snapshot_at)
        return standing->suspect_readings > 0 && has_piled_up(standing) &&
               now >= standing->suspect_since;
    if (standing->suspect_readings < READINGS_TO_CONFIRM)
        return false;
    if (pipeline->assessed_at - standing->suspect_since >= TIME_TO_CONFIRM)
        return has_piled_up(standing) || standing->is_saturated;
    return standing->is_behind && standing->filled_input;
}

bool backpressure_is_hung(const struct pipeline *pipeline, const struct node *node)
{
    const struct standing *standing = &node->standing;
    const nanos still = pipeline->assessed_at - standing->moved_at;

    return standing->suspect_readings > 1 && has_piled_up(standing) && still >= TIME_TO_HANG &&
           still >= STEPS_TO_HANG * standing->slowest_step;
}
