/* Findings about nodes: the bottleneck, one that is hung or starved, and items dropped. */
#include "analysis/live/backpressure.h"
#include "analysis/live/node_words.h"
#include "analysis/live/rules.h"
#include "analysis/live/throughput.h"
#include "base/number.h"

/* Shares of the expected rate at which starving begins and ends. */
#define STARVED_BELOW 0.8
#define FED_ABOVE 0.9
/* A node that runs but takes nothing from its input for this long is said to. */
#define NOTABLE_STILLNESS (2 * SECOND)

struct check {
    const struct model *model;
    const struct pipeline *pipeline;
    const struct node *node;
    struct findings *findings;
};

static bool holds(const struct check *check, enum finding_kind kind)
{
    return findings_hold(check->findings, kind, subject_of_node(check->pipeline, check->node));
}

static struct claim claim_on(const struct check *check, enum finding_kind kind)
{
    return (struct claim){kind, subject_of_node(check->pipeline, check->node)};
}

/* The text begins with the node's name. */
static struct strbuf text_on(const struct check *check)
{
    struct strbuf text = {0};

    node_add_name(check->model, check->pipeline, check->node, &text);
    return text;
}

static void make_claim(const struct check *check, const struct claim *claim, struct strbuf *text)
{
    findings_claim(check->findings, claim, "%s", strbuf_text(text));
    strbuf_free(text);
}

static void add_doubt(const struct node *node, struct strbuf *text)
{
    const struct link *opaque = node->standing.opaque_output;

    if (opaque && (opaque->unit == UNIT_ITEMS || node->occupation.is_unsure))
        strbuf_format(text, ", or a stage behind %s%s,",
                      opaque->unit == UNIT_ITEMS ? "the ring buffer " : "", opaque->name);
}

static void add_hang(const struct check *check, struct strbuf *text)
{
    const struct standing *standing = &check->node->standing;
    const struct link *input = standing->fullest_input;
    char span[TIME_TEXT_SIZE];

    time_format_span(span, check->pipeline->assessed_at - standing->moved_at);
    if (!input)
        strbuf_format(text, " is hung: it has sent nothing for %s", span);
    else if (input->unit == UNIT_ITEMS)
        strbuf_format(text, " is hung: no frame taken for %s, with ", span);
    else
        strbuf_format(text, " has stopped reading: it has taken nothing for %s, and ", span);
}

static void add_evidence(const struct check *check, bool hung, struct strbuf *text)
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
    if (!hung && input && input->unit == UNIT_BYTES && still >= NOTABLE_STILLNESS &&
        !(check->node->bytes_per_second > 0))
        strbuf_format(text, ", and it has read nothing for %s", time_format_span(span, still));
    /* The CPU time of another moment is no evidence. */
    if (check->pipeline->snapshot_at)
        strbuf_add_text(text, " in the final snapshot");
    else
        node_add_occupation(check->node, hung, text);
    if (standing->starves_join && !standing->is_behind)
        strbuf_add_text(text, "; a later stage waits for it, with its other input full");
}

static void claim_backlog(const struct check *check, bool hung)
{
    const struct node *node = check->node;
    struct claim claim = claim_on(check, hung ? FINDING_HUNG : FINDING_BOTTLENECK);
    struct strbuf text = text_on(check);

    claim.since = hung ? node->standing.moved_at : node->standing.suspect_since;
    claim.severity = hung ? to_seconds(check->pipeline->assessed_at - claim.since) : 0;
    claim.share = 1;
    claim.is_own = true;
    claim.advice = hung ? NULL : node->occupation.advice;
    add_doubt(node, &text);
    add_evidence(check, hung, &text);
    node_add_victims(node, &text);
    make_claim(check, &claim, &text);
}

static bool is_culprit(const struct check *check)
{
    return holds(check, FINDING_BOTTLENECK) || holds(check, FINDING_HUNG);
}

static void check_backlog(const struct check *check)
{
    if (check->node->standing.suspect_readings == 0)
        return;
    if (backpressure_is_hung(check->pipeline, check->node))
        claim_backlog(check, true);
    else if (backpressure_is_bottleneck(check->pipeline, check->node, check->model->now) ||
             is_culprit(check))
        claim_backlog(check, false);
}

static void check_drops(const struct check *check)
{
    const struct node *node = check->node;
    struct claim claim = claim_on(check, FINDING_DROPPING);
    char rate[NUMBER_TEXT_SIZE];

    if (!(node->drop_rate > 0))
        return;
    struct strbuf text = text_on(check);

    claim.severity = node->drop_rate;
    strbuf_format(&text, " is dropping %s %s a second (%.0f in all)",
                  number_any(rate, node->drop_rate, 6), node->drop_unit, node->drops.total);
    make_claim(check, &claim, &text);
}

/* Whether back-pressure, which has a finding of its own, can explain a low rate. */
static bool is_held_back(const struct check *check)
{
    const struct standing *standing = &check->node->standing;

    return standing->blocked || standing->suspect_readings > 0 || is_culprit(check) ||
           check->pipeline->assessed_at - standing->last_congested_at < THROUGHPUT_SHORTEST_SPAN;
}

static void check_supply(const struct check *check)
{
    const double expected_hz = model_expected_hz(check->model, check->node->name, NAN);
    struct claim claim = claim_on(check, FINDING_STARVED);
    char rate[NUMBER_TEXT_SIZE];

    if (!(expected_hz > 0) || check->pipeline->snapshot_at || is_held_back(check))
        return;
    const double hz = throughput_of(check->pipeline, check->node, expected_hz);
    if (!(hz < expected_hz * (holds(check, FINDING_STARVED) ? FED_ABOVE : STARVED_BELOW)))
        return;
    struct strbuf text = text_on(check);

    claim.severity = claim.share = 1 - hz / expected_hz;
    strbuf_format(&text, " is starved: %s of %g frames a second, and nothing holds it up",
                  number_any(rate, hz, 6), expected_hz);
    make_claim(check, &claim, &text);
}

void node_rules(const struct model *model, struct findings *findings)
{
    for (size_t i = 0; i < model->pipelines.count; i++) {
        const struct pipeline *pipeline = model->pipelines.items[i];

        for (size_t j = 0; !pipeline->stale && pipeline->readings && j < pipeline->nodes.count;
             j++) {
            const struct check check = {model, pipeline, map_at(&pipeline->nodes, j), findings};

            if (check.node->unwatched)
                continue;
            check_backlog(&check);
            check_drops(&check);
            check_supply(&check);
        }
    }
}
