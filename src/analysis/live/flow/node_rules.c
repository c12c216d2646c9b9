/* Findings about nodes: the bottleneck, one that is hung or starved, and items dropped. */
#include "analysis/live/flow/backpressure.h"
#include "analysis/live/flow/load.h"
#include "analysis/live/flow/node_check.h"
#include "analysis/live/flow/supply.h"
#include "analysis/live/rules.h"
#include "base/number.h"

/* A node that runs, or waits for a core, this much of the time does not wait for the outside. */
#define BUSY_PERCENT 50.0
/* A node that runs but takes nothing from its input for this long is said to. */
#define NOTABLE_STILLNESS (2 * SECOND)

#define SETTLED_SECONDS 2.5

static void add_doubt(const struct node *node, struct strbuf *text)
{
    const struct link *opaque = node->standing.opaque_output;

    if (opaque && (opaque->unit == UNIT_ITEMS || node->occupation.is_unsure))
        strbuf_format(text, ", or a stage behind %s%s,",
                      opaque->unit == UNIT_ITEMS ? "the ring buffer " : "", opaque->name);
}

static void add_hang(const struct node_check *check, struct strbuf *text)
{
    const struct standing *standing = &check->node->standing;
    const struct link *input = standing->fullest_input;
    char span[TIME_TEXT_SIZE];

    time_format_span(span, check->pipeline->assessed_at - backpressure_still_since(check->node));
    if (!input)
        strbuf_format(text, " is hung: it has sent nothing for %s", span);
    else if (input->unit == UNIT_ITEMS)
        strbuf_format(text, " is hung: %s taken for %s, with ",
                      input->is_reported ? "nothing" : "no frame", span);
    else if (input->is_wait)
        strbuf_format(text, " is hung: it has not run for %s, and ", span);
    else
        strbuf_format(text, " has stopped reading: it has taken nothing for %s, and ", span);
}

static bool waits_for_outside(const struct node *node)
{
    return node->profile.outside && node->outputs.count == 0 &&
           !(node->cpu.busiest_thread >= BUSY_PERCENT) && !(node->cpu.waiting >= BUSY_PERCENT);
}

static void add_evidence(const struct node_check *check, bool hung, struct strbuf *text)
{
    const struct standing *standing = &check->node->standing;
    const struct link *input = standing->fullest_input;
    const nanos still = input ? check->pipeline->assessed_at - input->history.moved_at : 0;
    char span[TIME_TEXT_SIZE];

    if (hung)
        add_hang(check, text);
    else
        strbuf_format(text, " is the bottleneck%s", input ? ": " : "");
    if (input)
        node_add_backlog(check->node, text);
    if (!hung && input && input->unit == UNIT_BYTES && !input->is_wait && !input->is_reported &&
        still >= NOTABLE_STILLNESS && !(check->node->bytes_per_second > 0))
        strbuf_format(text, ", and it has read nothing for %s", time_format_span(span, still));
    if (input && !check->pipeline->snapshot_at)
        link_add_forecast(input, text);
    /* The CPU time of another moment is no evidence. */
    if (check->pipeline->snapshot_at)
        strbuf_add_text(text, " in the final snapshot");
    else
        node_add_occupation(check->node, hung, text);
    if (waits_for_outside(check->node))
        node_add_outside(check->node, text);
    if (standing->starves_join && !standing->is_behind)
        strbuf_add_text(text, "; a later stage waits for it, with its other input full");
}

static nanos onset_of(const struct standing *standing)
{
    const nanos grown = standing->is_behind ? standing->fullest_input->history.growing_since : 0;

    return grown ? nanos_min(grown, standing->suspect_since) : standing->suspect_since;
}

static void claim_backlog(const struct node_check *check, bool hung)
{
    const struct node *node = check->node;
    struct claim claim = claim_on(check, hung ? FINDING_HUNG : FINDING_BOTTLENECK);
    struct strbuf text = text_on(check);

    claim.since = hung ? backpressure_still_since(node) : onset_of(&node->standing);
    claim.severity = hung ? to_seconds(check->pipeline->assessed_at - claim.since) : 0;
    claim.share = 1;
    claim.is_own = true;
    claim.is_fatal = backpressure_trips_watchdog(node);
    claim.advice = waits_for_outside(node) ? node->profile.advice
                   : hung                  ? NULL
                                           : node->occupation.advice;
    add_doubt(node, &text);
    add_evidence(check, hung, &text);
    node_add_victims(node, &text);
    make_claim(check, &claim, &text);
}

/* A finding is kept on less evidence than it needs to begin, but not on a single near miss. */
static bool shows_again(const struct standing *standing)
{
    return standing->suspect_readings > 1 || standing->touched_full;
}

static void check_backlog(const struct node_check *check)
{
    if (check->node->standing.suspect_readings == 0)
        return;
    if (backpressure_is_hung(check->pipeline, check->node))
        claim_backlog(check, true);
    else if (backpressure_is_bottleneck(check->pipeline, check->node, check->model->now) ||
             (is_culprit(check) && shows_again(&check->node->standing)))
        claim_backlog(check, false);
}

static void check_drops(const struct node_check *check)
{
    const struct node *node = check->node;
    struct claim claim = claim_on(check, FINDING_DROPPING);
    char rate[NUMBER_TEXT_SIZE];

    if (!(node->drop_rate > 0))
        return;
    struct strbuf text = text_on(check);

    /* The first rates are over a moment, and must not stand as the worst for being rough. */
    claim.severity = node->drop_rate *
                     (node->load.items ? fmin(fmax(node->load.seconds, 0), SETTLED_SECONDS) : 1);
    claim.is_own = node->loss.reason || (node->outputs.count == 0 && node->profile.outside);
    claim.is_background = node->loss.is_intended;
    claim.advice = node->loss.advice || !claim.is_own ? node->loss.advice : node->profile.advice;
    strbuf_add_text(&text, " is dropping ");
    if (node->load.items)
        load_add_drops(node, &text);
    else
        strbuf_format(&text, "%s %s a second", number_any(rate, node->drop_rate, 6),
                      node->loss.unit);
    strbuf_format(&text, " (%.0f in all)", node->drops.total);
    if (node->loss.reason)
        strbuf_format(&text, ": %s", node->loss.reason);
    else if (claim.is_own)
        node_add_outside(node, &text);
    make_claim(check, &claim, &text);
}

void node_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];

        for (size_t j = 0; !pipeline->stale && pipeline->readings && j < pipeline->nodes.count;
             j++) {
            const struct node_check check = {model, pipeline, map_at(&pipeline->nodes, j),
                                             findings};

            if (check.node->unwatched || check.node->retired)
                continue;
            check_backlog(&check);
            check_drops(&check);
            supply_check(&check);
        }
    }
}
