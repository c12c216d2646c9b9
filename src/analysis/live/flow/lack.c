#include "analysis/live/flow/lack.h"

#include "analysis/live/flow/backpressure.h"
#include "analysis/live/flow/throughput.h"
#include "analysis/live/flow/usual_flow.h"
#include "analysis/live/walk.h"

/* An item needs all its writers, so it is the one that has done the least. */
struct lack lack_at(const struct link *link)
{
    const struct port *last = NULL;

    for (size_t i = 0; i < link->writers.count; i++)
        if (!last || link->writers.items[i].backlog < last->backlog)
            last = &link->writers.items[i];
    return (struct lack){link, last ? last->node : NULL};
}

bool was_held_back(const struct node_check *check, nanos since)
{
    const struct standing *standing = &check->node->standing;

    return standing->blocked || (standing->suspect_readings > 0 && standing->is_behind) ||
           is_culprit(check) || (standing->last_congested_at > since && !standing->is_saturated);
}

bool lack_trace(const struct node_check *check, struct lack *lack, input_choice *choose,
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

bool has_no_stock(const struct link *input, const struct node *node)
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

const struct link *quiet_input(const struct node *node, const struct link *output, nanos since)
{
    const struct link *latest = NULL;
    bool is_fed = false;

    (void)since;
    for (size_t i = 0; i < node->inputs.count; i++) {
        const struct link *input = node->inputs.items[i];
        const bool has_flowed = link_has_flowed(input);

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

bool node_has_a_queue(const struct node *node)
{
    const struct standing *standing = &node->standing;

    return standing->emptiest_input && standing->emptiest_input->unit == UNIT_ITEMS &&
           standing->least_stock > 1;
}

struct claim lack_claim(const struct node_check *check, nanos since, double share)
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

void node_add_origin(const struct node *node, struct strbuf *text)
{
    if (node->inputs.count == 0)
        node_add_outside(node, text);
    if (node->occupation.text)
        node_add_occupation(node, false, text);
}

void lack_add_silence(const struct node_check *check, const struct link *link, struct strbuf *text)
{
    const nanos now = check->pipeline->snapshot_at ? check->model->now : link->history.read_at;
    const double usual =
        link->history.moves > 0 ? flow_usual_rate(link) : throughput_before(check->node, link).hz;
    char span[TIME_TEXT_SIZE];

    if (link_has_flowed(link))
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
