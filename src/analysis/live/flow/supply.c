#include "analysis/live/flow/supply.h"

#include "analysis/live/flow/backpressure.h"
#include "analysis/live/flow/throughput.h"
#include "analysis/live/flow/usual_flow.h"
#include "analysis/live/walk.h"
#include "base/number.h"

/* Shares of the expected rate at which starving begins and ends. */
#define STARVED_BELOW 0.8
#define FED_ABOVE 0.9

#define TIME_TO_CONFIRM (2 * SECOND)
#define TIME_TO_RULE_OUT (5 * SECOND) /* by when any other rule would have named its culprit */
#define WAIT_MEMORY (2 * SECOND)
#define SNAPSHOT_SILENCE (5 * SECOND)

enum {
    READINGS_TO_CONFIRM = 3,
    SLACK_ITEMS = 8, /* on their way through a branch, besides those that it keeps back */
};

/* A link that lacks items, and the node that should write them. */
struct lack {
    const struct link *link;
    const struct node *writer; /* NULL if there is none */
    double held;               /* items that the nodes on the way from there keep back */
};

/* Chooses the input that explains why a node puts too little in `output`; NULL if none does. */
typedef const struct link *input_choice(const struct node *node, const struct link *output,
                                        nanos since);

/* An item needs all its writers, so it is the one that has done the least. */
static struct lack lack_at(const struct link *link)
{
    const struct port *last = NULL;

    for (size_t i = 0; i < link->writers.count; i++)
        if (!last || link->writers.items[i].backlog < last->backlog)
            last = &link->writers.items[i];
    return (struct lack){link, last ? last->node : NULL};
}

/* Whether back-pressure, which has a finding of its own, has held the node since that time. */
static bool was_held_back(const struct node_check *check, nanos since)
{
    const struct standing *standing = &check->node->standing;

    return standing->blocked || (standing->suspect_readings > 0 && standing->is_behind) ||
           is_culprit(check) || (standing->last_congested_at > since && !standing->is_saturated);
}

/* Stops early at a node that back-pressure has held since that time, and returns false. */
static bool trace(const struct node_check *check, struct lack *lack, input_choice *choose,
                  nanos since)
{
    for (int step = 0; step < WALK_LIMIT && lack->writer; step++) {
        const struct node_check writer = check_of(check, lack->writer);
        const struct link *input = choose(lack->writer, lack->link, since);

        if (was_held_back(&writer, since))
            return false;
        if (!input || input->writers.count == 0)
            break;
        /* Each of several that feed one queue has a meter, and answers for itself. */
        if (input->is_reported && input->writers.count > 1)
            return false;
        const struct port *port = port_find(&input->readers, lack->writer);
        const double held = lack->held + (port ? port->held : 0);

        *lack = lack_at(input);
        lack->held = held;
    }
    return true;
}

static bool has_no_stock(const struct link *input, const struct node *node)
{
    const struct port *port = port_find(&input->readers, node);

    return port && (port->waits || flow_queue_at(input, port) <= 1) &&
           !port_find(&input->writers, node);
}

/* An output ends a little after its input, however the pauses of the two are judged. */
static bool is_quiet_beside(const struct link *input, const struct link *output)
{
    return flow_is_quiet(input) || input->history.moved_at <= output->history.moved_at;
}

/*
 * The quiet input that moved last. One that never has is no cause of an output that once did, and
 * the node does not wait for it while it goes on emptying another.
 */
static const struct link *quiet_input(const struct node *node, const struct link *output,
                                      nanos since)
{
    const struct link *latest = NULL;
    bool is_fed = false;

    (void)since;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const struct link *input = node->inputs.items[i];
        const bool has_flowed = input->history.moves > 0 || input->arrived != LONG_AGO;

        if (!has_no_stock(input, node))
            continue;
        if (!is_quiet_beside(input, output))
            is_fed |= has_flowed;
        else if ((has_flowed || output->arrived == LONG_AGO) &&
                 (!latest || input->history.moved_at > latest->history.moved_at))
            latest = input;
    }
    return latest && is_fed && !flow_has_stopped(latest) ? NULL : latest;
}

/* Ranks an input as the reason for a fall: running out of it counts most, then its own fall. */
static int evidence_against(const struct link *input, const struct node *node)
{
    return 4 * has_no_stock(input, node) +
           2 * (input->history.low_since || flow_has_stopped(input)) +
           !isnan(input->history.recent_rate);
}

/* The input that has fallen since then, or else one that flows at a rate that cannot be judged. */
static const struct link *fallen_input(const struct node *node, const struct link *output,
                                       nanos since)
{
    const struct link *fallen = NULL;

    (void)output;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const struct link *input = node->inputs.items[i];

        if (input->history.moves > 0 && !flow_is_as_before(input, since) &&
            !port_find(&input->writers, node) &&
            (!fallen || evidence_against(input, node) > evidence_against(fallen, node)))
            fallen = input;
    }
    return fallen;
}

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

/* Whether work waits for it on every side, so that the rules of back-pressure will soon name it. */
static bool has_a_queue(const struct node *node)
{
    const struct standing *standing = &node->standing;

    return standing->emptiest_input && standing->emptiest_input->unit == UNIT_ITEMS &&
           standing->least_stock > 1;
}

static bool is_exempt(const struct node_check *check)
{
    const struct node *node = check->node;

    return !node || node->unwatched || node->load.is_on_demand || node->drop_rate > 0 ||
           has_a_queue(node) || model_expected_hz(check->model, node->name, NAN) == 0;
}

static struct claim claim_of_lack(const struct node_check *check, nanos since, double share)
{
    struct claim claim = claim_on(check, FINDING_STARVED);

    claim.since = since;
    claim.severity = claim.share = share;
    claim.is_own = true;
    claim.is_fatal = backpressure_trips_watchdog(check->node);
    claim.advice = check->node->inputs.count > 0
                       ? "see why this stage holds back its output, in its log or a stack trace"
                   : check->node->profile.advice
                       ? check->node->profile.advice
                       : "look at this stage's log, and at what feeds it from outside";
    return claim;
}

static void add_origin(const struct node *node, struct strbuf *text)
{
    if (node->inputs.count == 0)
        node_add_outside(node, text);
    if (node->occupation.text)
        node_add_occupation(node, false, text);
}

static void add_silence(const struct node_check *check, const struct link *link,
                        struct strbuf *text)
{
    const nanos now = check->pipeline->snapshot_at ? check->model->now : link->history.read_at;
    const bool is_dated = link->history.moves > 0 || link->arrived != LONG_AGO;
    const double usual =
        link->history.moves > 0 ? flow_usual_rate(link) : throughput_before(check->node, link).hz;
    char span[TIME_TEXT_SIZE];

    if (is_dated)
        strbuf_format(text, " has stopped: it has put nothing in %s for %s", link->name,
                      time_format_span(span, now - link->history.moved_at));
    else
        strbuf_format(text, " has put nothing in %s", link->name);
    if (usual > 0) {
        strbuf_format(text, ", after %s", link->history.flowed_unseen ? "at least " : "");
        link_add_rate(link, usual, text);
    }
    if (!check->pipeline->snapshot_at)
        link_add_forecast(link, text);
}

/* Whether a link that has never been seen to move is known to have stopped before that. */
static bool stopped_unseen(const struct node_check *check, const struct link *link)
{
    const struct pipeline *pipeline = check->pipeline;

    if (link->history.moves > 0 || link->arrived == LONG_AGO || link->readers.count == 0)
        return false;
    const nanos silence =
        pipeline->snapshot_at ? check->model->now - link->arrived : link_silence(link);

    if (silence < TIME_TO_CONFIRM ||
        (!pipeline->snapshot_at && flow_lately(link, 1, 0).seconds < 0.9))
        return false;
    if (silence > throughput_before(check->node, link).stop ||
        (link->watchdog.silence && silence > link->watchdog.silence / 2))
        return true;
    for (size_t i = 0; pipeline->snapshot_at && i < pipeline->links.count; i++)
        if (((const struct link *)map_at(&pipeline->links, i))->arrived > link->arrived)
            return false;
    return pipeline->snapshot_at && silence >= SNAPSHOT_SILENCE;
}

static void check_stop(const struct node_check *check, struct lack lack)
{
    const struct link *watched = lack.link;

    if (!(flow_has_stopped(watched) || stopped_unseen(check, watched)) ||
        !trace(check, &lack, quiet_input, check->pipeline->assessed_at - THROUGHPUT_SHORTEST_SPAN))
        return;
    const struct node_check origin = check_of(check, lack.writer);
    const nanos since = lack.link->history.moved_at;

    if (is_exempt(&origin))
        return;
    struct claim claim = claim_of_lack(&origin, since, 1);
    struct strbuf text = text_on(&origin);

    add_silence(&origin, lack.link, &text);
    if (watched->watchdog.silence && !lack.link->watchdog.silence &&
        !check->pipeline->snapshot_at) {
        link_add_forecast(watched, &text);
        claim.severity++;
    }
    add_origin(lack.writer, &text);
    node_add_victims(lack.writer, &text);
    make_claim(&origin, &claim, &text);
}

static void check_fall(const struct node_check *check, struct lack lack)
{
    const struct link *seen = lack.link;
    const nanos since = seen->history.low_since;

    if (!since || flow_is_quiet(seen) ||
        !trace(check, &lack, fallen_input, since - TIME_TO_CONFIRM))
        return;
    const struct node_check origin = check_of(check, lack.writer);
    const struct link *told = lack.link->history.low_since ? lack.link : seen;
    const struct link_history *history = &told->history;

    /* An origin that can be judged, and has not fallen that far, has recovered or never will. */
    if (is_exempt(&origin) || flow_is_quiet(lack.link) ||
        (told != lack.link && !isnan(lack.link->history.recent_rate)) ||
        model_expected_hz(check->model, lack.writer->name, NAN) > 0)
        return;
    struct claim claim =
        claim_of_lack(&origin, history->low_since, 1 - history->recent_rate / history->usual_rate);
    struct strbuf text = text_on(&origin);

    strbuf_format(&text, " has slowed: %s gets ", told->name);
    link_add_rate(told, history->recent_rate, &text);
    strbuf_add_text(&text, ", after ");
    link_add_rate(told, history->usual_rate, &text);
    add_origin(lack.writer, &text);
    node_add_victims(lack.writer, &text);
    make_claim(&origin, &claim, &text);
}

/* A full link has kept its writer waiting since its last arrival, which may be before we came. */
static nanos onset_of_wait(const struct node *waiter, const struct link *awaited)
{
    const struct standing *standing = &waiter->standing;
    const struct link *piled = standing->is_behind ? standing->fullest_input : NULL;

    if (flow_is_quiet(awaited) && (awaited->history.moves > 0 || awaited->arrived != LONG_AGO))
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
    struct claim claim = claim_of_lack(&origin, onset_of_wait(check->node, lack.link), 1);
    struct strbuf text = text_on(&origin);
    const double rate =
        lack.link->unit == UNIT_ITEMS ? lack.link->rate_hz : lack.link->bytes_per_second;

    claim.severity = 3; /* it says more than the stop alone, which may be claimed too */
    if (flow_is_quiet(lack.link) || !(rate > 0)) {
        add_silence(&origin, lack.link, &text);
    } else {
        claim.confirm = TIME_TO_CONFIRM;
        strbuf_format(&text, " sends too little: %s gets ", lack.link->name);
        link_add_rate(lack.link, rate, &text);
    }
    add_origin(lack.writer, &text);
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
    claim.confirm = flaw->is_own_doing ? 0 : TIME_TO_CONFIRM;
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

    if (lack.writer->unwatched || has_a_queue(lack.writer) ||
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
           pipeline->assessed_at - standing->stuck_since >= TIME_TO_CONFIRM;
}

static void check_wait(const struct node_check *check)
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
    if (trace(check, &lack, awaited_input, check->pipeline->assessed_at - WAIT_MEMORY))
        judge_free_origin(check, awaited, lack);
    else
        judge_held_origin(check, awaited, lack);
}

static void check_expected(const struct node_check *check)
{
    const double expected_hz = model_expected_hz(check->model, check->node->name, NAN);
    struct claim claim = claim_on(check, FINDING_STARVED);
    char rate[NUMBER_TEXT_SIZE];

    if (!(expected_hz > 0) || check->pipeline->snapshot_at ||
        was_held_back(check, check->pipeline->assessed_at - THROUGHPUT_SHORTEST_SPAN))
        return;
    const double hz = throughput_of(check->pipeline, check->node, expected_hz);
    if (!(hz < expected_hz * (holds(check, FINDING_STARVED) ? FED_ABOVE : STARVED_BELOW)))
        return;
    struct strbuf text = text_on(check);

    claim.share = 1 - hz / expected_hz;
    claim.is_own = check->node->inputs.count == 0;
    claim.severity = claim.share;
    strbuf_format(&text, " is starved: %s of %g %s a second, and nothing holds it up",
                  number_any(rate, hz, 6), expected_hz,
                  check->node->load.items ? check->node->load.items : "frames");
    make_claim(check, &claim, &text);
}

void supply_check(const struct node_check *check)
{
    for (size_t i = 0; i < check->node->outputs.count; i++) {
        const struct lack lack = lack_at(check->node->outputs.items[i]);

        if (lack.writer == check->node && !lack.link->stream && lack.link->level != LEVEL_FULL &&
            (!lack.link->is_reported || lack.link == node_meter(check->node))) {
            check_stop(check, lack);
            check_fall(check, lack);
        }
    }
    check_wait(check);
    check_expected(check);
}
