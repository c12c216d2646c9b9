#include "analysis/live/flow/backpressure.h"

#include "analysis/live/flow/growth.h"
#include "analysis/live/flow/load.h"
#include "analysis/live/flow/usual_flow.h"
#include "analysis/live/walk.h"

enum {
    READINGS_TO_CONFIRM = 3,
    STEPS_TO_HANG = 3,
    BRANCH_LIMIT = 64,
    MOVES_TO_REST = 30,
    READINGS_TO_SEE_A_WAIT = 8,
    WAIT_MEMORY_READINGS = 20,
};

#define TIME_TO_CONFIRM (1500 * MILLISECOND) /* for evidence that a healthy node can give too */
#define WAIT_MEMORY (5 * SECOND)
#define TIME_TO_HANG (1500 * MILLISECOND)
/* An older arrival time shows a hang by itself, even on a clock that is a little off. */
#define AGE_TO_HANG (3500 * MILLISECOND)
#define WATCHDOG_NOTICE (2 * SECOND) /* the last reading may come this long before it fires */
#define SATURATED_SHARE 0.85

/*
 * Whether that many items are all that the link holds. One short of that is as good, since the
 * writer is filling the last, unless the link has long moved at that level and never been full.
 */
static bool is_high(const struct link *link, double items, double held)
{
    const bool rests = link->history.roomy_moves >= MOVES_TO_REST;

    /* The item being worked on counts as full, and a link that holds one may rest that way. */
    return (items >= 2 && items >= link->capacity) ||
           (items - held >= 2 && items >= link->capacity - 1 && !rests);
}

static void judge_counts(struct link *link)
{
    struct link_history *history = &link->history;

    history->roomy_moves = link->fill < link->capacity && link->fill >= link->capacity - 2
                               ? history->roomy_moves + history->has_moved
                               : 0;
    link->level = isnan(link->fill) ? LEVEL_UNKNOWN
                  : is_high(link, link->fill, fmax(0, link->fill - flow_queue(link))) ? LEVEL_FULL
                  : link->fill == 0                                                   ? LEVEL_EMPTY
                                    : LEVEL_FLOWING;
    for (size_t i = 0; i < link->writers.count; i++) {
        struct port *port = &link->writers.items[i];

        port->waits = link->level == LEVEL_FULL || is_high(link, port->backlog, 0);
    }
    for (size_t i = 0; i < link->readers.count; i++) {
        struct port *port = &link->readers.items[i];

        port->is_behind = is_high(link, port->backlog, port->held);
        port->waits = flow_queue_at(link, port) <= 1;
    }
}

static void judge_growth(struct link *link)
{
    const double longest = flow_queue(link);

    if (link->history.growth == 0 || link->level == LEVEL_FULL)
        return;
    link->level = LEVEL_FILLING;
    for (size_t i = 0; i < link->readers.count; i++) {
        struct port *port = &link->readers.items[i];

        port->is_behind |= !port->waits && flow_queue_at(link, port) > longest / 2;
    }
}

static void judge(struct link *link)
{
    if (link->is_reported) {
        load_judge(link);
        return;
    }
    if (link->unit == UNIT_ITEMS)
        judge_counts(link);
    judge_growth(link);
}

/* Items in hand for a reader. Of bytes it is only known whether it has none, or plenty. */
static double stock_at(const struct link *link, const struct port *port)
{
    if (link->unit == UNIT_ITEMS && (!link->is_reported || port->backlog > 0))
        return port->backlog;
    return port->waits ? 0 : port->is_behind ? INFINITY : NAN;
}

/* An input of settings, or one that a merge can do without: the node moves on while it is bare. */
static bool is_optional(const struct link *link, const struct node *node)
{
    return link->unit == UNIT_ITEMS && node->inputs.count > 1 &&
           link->history.stocked_at < node->standing.moves[MOVES_KEPT - 1];
}

/* A delay line that has taken all that came has no work, unless its input is full. */
static double work_in(double stock, const struct port *port)
{
    return stock - port->held - (port->held > 0 && !port->is_behind);
}

static void note_input(const struct link *link, struct port *port)
{
    struct standing *standing = &port->node->standing;
    const double stock = stock_at(link, port);

    standing->position = standing->position * 31 + port->progress;
    if (is_optional(link, port->node)) {
        port->waits = false;
        return;
    }
    /* A link between two parts of one node says nothing about that node's supply. */
    if (isnan(stock) || port_find(&link->writers, port->node))
        return;
    if (!standing->emptiest_input || work_in(stock, port) < standing->least_stock) {
        standing->emptiest_input = link;
        standing->least_stock = work_in(stock, port);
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
    } else if (link->level == LEVEL_UNKNOWN && !link->is_reported) {
        standing->opaque_output = link;
    } else if (!standing->output) {
        standing->output = link;
    }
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

/*
 * A join that waits for each item of one input is not to blame while it works on one. Nor is one
 * that keeps up with that input while the other, which holds nothing back yet, fills.
 */
static bool is_paced_by_lean_input(const struct standing *standing, nanos now)
{
    const unsigned readings =
        standing->waited_at == LONG_AGO ? READINGS_TO_SEE_A_WAIT : WAIT_MEMORY_READINGS;

    return is_lean_join(standing) && standing->is_behind &&
           (now - standing->waited_at < WAIT_MEMORY ||
            (standing->fed_readings > 1 && standing->fed_readings < readings) ||
            (standing->fullest_input->level == LEVEL_FILLING &&
             standing->emptiest_input->history.has_moved));
}

static bool is_suspect(const struct standing *standing, nanos now)
{
    if (standing->blocked || (standing->emptiest_input && standing->least_stock == 0))
        return false;
    return standing->is_saturated || ((standing->starves_join || standing->is_behind) &&
                                      !is_paced_by_lean_input(standing, now));
}

static bool has_room_for_one(const struct standing *standing)
{
    const struct link *input = standing->fullest_input;

    return input->unit == UNIT_ITEMS && !input->is_reported && input->level == LEVEL_FULL &&
           standing->most_stock < input->capacity;
}

/* A join that waits for one input while another piles up, or a writer that waits for its peers. */
static bool is_stuck(const struct standing *standing, const struct standing *last)
{
    if (standing->blocked)
        return standing->output->unit == UNIT_ITEMS && !standing->output->is_reported &&
               standing->output->level != LEVEL_FULL;
    /* A reading that happens to find all its inputs filled does not end a long wait for one. */
    const unsigned doubts_allowed = last->stuck_readings > 0 ? READINGS_TO_CONFIRM : 1;

    return standing->is_behind && standing->suspect_readings < doubts_allowed;
}

/* Any healthy node can be seen at work on its one item for a few readings in a row. */
static bool has_stayed_suspect(const struct standing *standing)
{
    const bool may_just_work = !standing->is_behind && !standing->is_saturated &&
                               standing->least_stock >= 1 && standing->least_stock <= 2;

    return standing->suspect_readings >=
           (may_just_work ? READINGS_TO_SEE_A_WAIT : READINGS_TO_CONFIRM);
}

/* `last` is the node's standing at the reading before. */
static void follow_streaks(struct standing *standing, const struct standing *last, nanos now)
{
    const bool is_starved = standing->emptiest_input && standing->least_stock == 0;

    standing->waited_at = is_starved ? now : last->waited_at;
    standing->fed_readings = is_starved ? 0 : last->fed_readings + 1;
    standing->blocked_readings = standing->blocked ? last->blocked_readings + 1 : 0;
    standing->is_held_up = standing->blocked_readings >= READINGS_TO_CONFIRM;
    standing->suspect_readings = is_suspect(standing, now) ? last->suspect_readings + 1 : 0;
    standing->suspect_since = last->suspect_readings ? last->suspect_since : now;
    standing->stuck_readings = is_stuck(standing, last) ? last->stuck_readings + 1 : 0;
    standing->stuck_since = last->stuck_readings ? last->stuck_since : now;
    standing->touched_full =
        standing->is_behind && (last->touched_full || !has_room_for_one(standing));
    if (last->suspect_readings > 0) {
        standing->filled_input = last->filled_input || (has_full_input(standing) &&
                                                        last->most_stock == standing->most_stock);
        standing->filled_join |= last->filled_join;
    }
    standing->last_congested_at =
        standing->is_held_up || has_stayed_suspect(standing) ? now : last->last_congested_at;
}

/* After a whole lap a node's position is the same, so its backlog must tell that it has moved. */
static bool was_fed(const struct standing *standing, const struct standing *last)
{
    const struct link *input = standing->fullest_input;

    return input && !input->is_reported && input->history.has_moved &&
           (input->unit == UNIT_BYTES ? input->level != LEVEL_FILLING
                                      : standing->most_stock <= last->most_stock);
}

static void follow_movement(struct standing *standing, const struct standing *last, nanos now)
{
    const struct link *input = standing->fullest_input;
    const bool is_first = last->moved_at == 0;
    const bool moved =
        !is_first && (standing->position != last->position || was_fed(standing, last));
    const bool has_means =
        standing->suspect_readings > 0 ||
        (!standing->blocked && input && input->unit == UNIT_ITEMS && standing->least_stock > 0);

    /* A full link gets an item as soon as its reader has made room. */
    standing->moved_at =
        moved && standing->is_behind && input->level == LEVEL_FULL && input->history.has_moved
            ? nanos_max(input->history.moved_at, last->moved_at)
        : moved || is_first || !has_means ? now
                                          : last->moved_at;
    standing->is_still_since_seen = (is_first || last->is_still_since_seen) && has_means && !moved;
    if (standing->suspect_readings > 1)
        standing->slowest_step = nanos_max(standing->moved_at - last->moved_at, last->slowest_step);
    if (moved) {
        memmove(standing->moves + 1, standing->moves, (MOVES_KEPT - 1) * sizeof *standing->moves);
        standing->moves[0] = now;
    }
}

static struct node *node_at(const struct pipeline *pipeline, size_t index)
{
    return map_at(&pipeline->nodes, index);
}

static void note_link(struct link *link, nanos now)
{
    struct link_history *history = &link->history;
    const struct arrival arrival = flow_follow(link, now);

    growth_follow(link, arrival);
    judge(link);
    usual_flow_follow(link, arrival);
    if (link->level == LEVEL_FULL)
        history->full_at = now;
    if (link->fill != 0 || history->has_moved || !history->stocked_at)
        history->stocked_at = now;
    for (size_t i = 0; i < link->readers.count; i++)
        note_input(link, &link->readers.items[i]);
    for (size_t i = 0; i < link->writers.count; i++)
        note_output(link, &link->writers.items[i]);
}

static void assess(struct pipeline *pipeline)
{
    struct standing *before = xcalloc(pipeline->nodes.count, sizeof *before);
    const nanos now = pipeline->read_at;

    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        before[i] = node_at(pipeline, i)->standing;
        node_at(pipeline, i)->standing = (struct standing){0};
        memcpy(node_at(pipeline, i)->standing.moves, before[i].moves, sizeof before[i].moves);
    }
    for (size_t i = 0; i < pipeline->links.count; i++)
        note_link(map_at(&pipeline->links, i), now);
    for (size_t i = 0; i < pipeline->nodes.count; i++)
        blame_lean_branch(node_at(pipeline, i));
    for (size_t i = 0; i < pipeline->nodes.count; i++) {
        follow_streaks(&node_at(pipeline, i)->standing, &before[i], now);
        follow_movement(&node_at(pipeline, i)->standing, &before[i], now);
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
        assess(pipeline);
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
    if (!has_stayed_suspect(standing))
        return false;
    if (pipeline->assessed_at - standing->suspect_since >= TIME_TO_CONFIRM)
        return standing->touched_full || standing->filled_input || standing->filled_join ||
               standing->is_saturated;
    return standing->is_behind &&
           (standing->filled_input || standing->fullest_input->history.growth > 0);
}

nanos backpressure_still_since(const struct node *node)
{
    const struct standing *standing = &node->standing;
    const struct link *input = standing->fullest_input;

    if (!standing->is_still_since_seen || !standing->is_behind || input->is_reported)
        return standing->moved_at;
    if (input->level == LEVEL_FULL)
        return nanos_min(input->history.moved_at, standing->moved_at);
    if (input->unit == UNIT_BYTES || !(input->rate_hz > 0))
        return standing->moved_at;
    return nanos_min(input->history.moved_at - from_seconds(standing->most_stock / input->rate_hz),
                     standing->moved_at);
}

static bool has_watchdog_due(const link_list *links)
{
    for (size_t i = 0; i < links->count; i++) {
        const struct link *link = links->items[i];
        const struct watchdog *watchdog = &link->watchdog;

        if ((watchdog->fill > 0 &&
             link->fill + to_seconds(WATCHDOG_NOTICE) * link->history.growth >= watchdog->fill) ||
            (watchdog->silence && link->arrived != LONG_AGO &&
             link_silence(link) + WATCHDOG_NOTICE >= watchdog->silence && flow_is_quiet(link)))
            return true;
    }
    return false;
}

bool backpressure_trips_watchdog(const struct node *node)
{
    static const enum walk_way ways[] = {WALK_TO_VICTIMS_UPSTREAM, WALK_TO_VICTIMS_DOWNSTREAM};
    struct walk walk;

    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        walk_from(&walk, node, ways[i]);
        for (size_t j = 0; j < walk.count; j++)
            if (walk.steps[j].node && (has_watchdog_due(&walk.steps[j].node->inputs) ||
                                       has_watchdog_due(&walk.steps[j].node->outputs)))
                return true;
    }
    return false;
}

bool backpressure_is_hung(const struct pipeline *pipeline, const struct node *node)
{
    const struct standing *standing = &node->standing;
    const nanos still = pipeline->assessed_at - standing->moved_at;

    if (still < load_patience(node))
        return false;
    if (standing->suspect_readings >= READINGS_TO_CONFIRM &&
        pipeline->assessed_at - backpressure_still_since(node) >= still + AGE_TO_HANG)
        return true;
    return standing->suspect_readings > 1 && has_piled_up(standing) && still >= TIME_TO_HANG &&
           still >= STEPS_TO_HANG * standing->slowest_step;
}
