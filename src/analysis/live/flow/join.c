#include "analysis/live/flow/join.h"

#include "analysis/live/flow/backpressure.h"
#include "analysis/live/flow/lack.h"
#include "analysis/live/flow/usual_flow.h"
#include "analysis/live/walk.h"

#define TIME_TO_RULE_OUT (5 * SECOND) /* by when any other rule would have named its culprit */
#define WAIT_MEMORY (2 * SECOND)

enum {
    READINGS_TO_CONFIRM = 3,
    SLACK_ITEMS = 8, /* on their way through a branch, besides those that it keeps back */
};

/* The input that the node keeps running out of. */
static const struct link *awaited_input(const struct node *node, const struct link *output,
                                        nanos since)
{
    const struct standing *standing = &node->standing;

    if (flow_is_quiet(output))
        return quiet_input(node, output, since);
    return output->history.read_at - standing->waited_at < WAIT_MEMORY ||
                   (standing->emptiest_input && standing->least_stock <= 1)
               ? standing->emptiest_input
               : NULL;
}

/* A full link has kept its writer waiting since its last arrival, which may be before we came. */
static nanos onset_of_wait(const struct node *waiter, const struct link *awaited)
{
    const struct standing *standing = &waiter->standing;
    const struct link *piled = standing->is_behind ? standing->fullest_input : NULL;

    if (flow_is_quiet(awaited) && link_has_flowed(awaited))
        return awaited->history.moved_at;
    if (piled && piled->history.growing_since)
        return piled->history.growing_since;
    return piled ? nanos_min(piled->history.moved_at, standing->stuck_since)
                 : standing->stuck_since;
}

static void add_wait(const struct node *waiter, const struct link *awaited, struct strbuf *text)
{
    strbuf_format(text, " waits for %s", awaited->name);
    if (waiter->standing.is_behind) {
        strbuf_add_text(text, waiter->standing.fullest_input->unit == UNIT_BYTES ? ", while "
                                                                                 : ", with ");
        node_add_backlog(waiter, text);
        link_add_forecast(waiter->standing.fullest_input, text);
    }
    node_add_victims(waiter, text);
}

static void claim_awaited(const struct node_check *check, struct lack lack,
                          const struct link *awaited)
{
    const struct node_check origin = check_of(check, lack.writer);
    struct claim claim = lack_claim(&origin, onset_of_wait(check->node, lack.link), 1);
    struct strbuf text = text_on(&origin);
    const double rate =
        lack.link->unit == UNIT_ITEMS ? lack.link->rate_hz : lack.link->bytes_per_second;

    claim.severity = 3; /* it says more than the stop alone, which may be claimed too */
    if (flow_is_quiet(lack.link) || !(rate > 0)) {
        lack_add_silence(&origin, lack.link, &text);
    } else {
        claim.confirm = LACK_CONFIRMATION;
        strbuf_format(&text, " sends too little: %s gets ", lack.link->name);
        link_add_rate(lack.link, rate, &text);
    }
    node_add_origin(lack.writer, &text);
    strbuf_format(&text, "; %s", check->node->name);
    add_wait(check->node, awaited, &text);
    make_claim(&origin, &claim, &text);
}

/* Why a join waits for an input, if no node is at fault. */
struct flaw {
    const char *words; /* follow that input's name */
    const char *advice;
    bool is_own_doing; /* the join could end it, and no more evidence is needed */
};

#define ENLARGE "enlarge the full buffer, to hold all that is on the other branch"
static const struct flaw no_writer = {"has no writer",
                                      "give that input a writer, or take it from this stage"};
static const struct flaw deadlock = {"gets no more until that has room", ENLARGE};
static const struct flaw unread = {"gets no more until that is read",
                                   "read both at once, with a thread for each or with poll", true};
static const struct flaw long_delay = {"is delayed by more frames than that holds", ENLARGE};

static void claim_join(const struct node_check *check, const struct link *awaited,
                       const struct flaw *flaw)
{
    struct claim claim = claim_on(check, flaw->is_own_doing ? FINDING_HUNG : FINDING_STARVED);
    struct strbuf text = text_on(check);

    claim.since = onset_of_wait(check->node, awaited);
    claim.confirm = flaw->is_own_doing ? 0 : LACK_CONFIRMATION;
    claim.share = 1;
    claim.is_own = true;
    claim.is_fatal = backpressure_trips_watchdog(check->node);
    claim.advice = flaw->advice;
    add_wait(check->node, awaited, &text);
    strbuf_format(&text, "; %s %s", awaited->name, flaw->words);
    make_claim(check, &claim, &text);
}

/* A full input does no harm while a deeper one before it takes up the slack and stays level. */
static bool is_losing_ground(const struct node *join)
{
    struct walk walk;

    walk_from(&walk, join, WALK_TO_VICTIMS_UPSTREAM);
    for (size_t i = 0; i < walk.count; i++) {
        const struct node *node = walk.steps[i].node;
        const struct link *input = node ? node->standing.fullest_input : NULL;

        if (node && (!input || input->unit == UNIT_BYTES || input->history.growth > 0 ||
                     node->drop_rate > 0))
            return true;
    }
    return false;
}

static bool is_delayed_too_long(const struct node *join, struct lack lack)
{
    return lack.held > 0 && lack.held + SLACK_ITEMS >= join->standing.fullest_input->capacity;
}

/* The awaited branch begins at a node that nothing holds back. */
static void judge_free_origin(const struct node_check *check, const struct link *awaited,
                              struct lack lack)
{
    const bool flows = !flow_is_quiet(lack.link) && !check->node->standing.blocked;

    if (lack.writer->unwatched || node_has_a_queue(lack.writer) ||
        (flows && !is_losing_ground(check->node)))
        return;
    if (flows && is_delayed_too_long(check->node, lack))
        claim_join(check, awaited, &long_delay);
    else
        claim_awaited(check, lack, awaited);
}

/* Whether the join has long been stuck, and no other kind of node has turned out to be at fault. */
static bool is_last_suspect(const struct node_check *check)
{
    if (check->pipeline->assessed_at - check->node->standing.stuck_since < TIME_TO_RULE_OUT)
        return false;
    for (size_t i = 0; i < check->pipeline->nodes.count; i++) {
        const struct node_check other = check_of(check, map_at(&check->pipeline->nodes, i));

        if (is_culprit(&other) ||
            (other.node->standing.stuck_readings == 0 && holds(&other, FINDING_STARVED)))
            return false;
    }
    return true;
}

/* The awaited branch begins at a fork, which the join's own full input may be what holds back. */
static void judge_held_origin(const struct node_check *check, const struct link *awaited,
                              struct lack lack)
{
    const struct node *join = check->node;
    const bool is_quiet = flow_is_quiet(awaited);

    if (join->standing.blocked || !(is_quiet || is_losing_ground(join)))
        return;
    if ((lack.writer->standing.blocked && walk_leads_only_to(lack.writer, join) &&
         (is_quiet || is_delayed_too_long(join, lack))) ||
        (awaited->unit == UNIT_ITEMS && !awaited->is_reported && is_last_suspect(check)))
        claim_join(check, awaited,
                   !is_quiet                     ? &long_delay
                   : awaited->unit == UNIT_BYTES ? &unread
                                                 : &deadlock);
}

static bool has_waited_long(const struct node_check *check)
{
    const struct pipeline *pipeline = check->pipeline;
    const struct standing *standing = &check->node->standing;

    if (!standing->blocked && !standing->touched_full)
        return false;
    if (pipeline->snapshot_at)
        return standing->stuck_readings > 0 && check->model->now >= pipeline->snapshot_at;
    return standing->stuck_readings >= READINGS_TO_CONFIRM &&
           pipeline->assessed_at - standing->stuck_since >= LACK_CONFIRMATION;
}

void join_check(const struct node_check *check)
{
    const struct standing *standing = &check->node->standing;
    const struct link *awaited = standing->blocked ? standing->output : standing->emptiest_input;

    if (!has_waited_long(check))
        return;
    struct lack lack = lack_at(awaited);

    if (!lack.writer && awaited->unit == UNIT_ITEMS)
        claim_join(check, awaited, &no_writer);
    if (!lack.writer)
        return;
    if (lack_trace(check, &lack, awaited_input, check->pipeline->assessed_at - WAIT_MEMORY))
        judge_free_origin(check, awaited, lack);
    else
        judge_held_origin(check, awaited, lack);
}
