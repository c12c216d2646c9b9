#include "analysis/live/flow/supply.h"

#include "analysis/live/flow/join.h"
#include "analysis/live/flow/lack.h"
#include "analysis/live/flow/throughput.h"
#include "analysis/live/flow/usual_flow.h"
#include "base/number.h"

/* Shares of the expected rate at which starving begins and ends. */
#define STARVED_BELOW 0.8
#define FED_ABOVE 0.9

#define SNAPSHOT_SILENCE (5 * SECOND)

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

static bool is_exempt(const struct node_check *check)
{
    const struct node *node = check->node;

    return !node || node->unwatched || node->load.is_on_demand || node->drop_rate > 0 ||
           node_has_a_queue(node) || model_expected_hz(check->model, node->name, NAN) == 0;
}

/* Whether a link that has never been seen to move is known to have stopped before that. */
static bool stopped_unseen(const struct node_check *check, const struct link *link)
{
    const struct pipeline *pipeline = check->pipeline;

    if (link->history.moves > 0 || link->arrived == LONG_AGO || link->readers.count == 0)
        return false;
    const nanos silence =
        pipeline->snapshot_at ? check->model->now - link->arrived : link_silence(link);

    if (silence < LACK_CONFIRMATION ||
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
        !lack_trace(check, &lack, quiet_input,
                    check->pipeline->assessed_at - THROUGHPUT_SHORTEST_SPAN))
        return;
    const struct node_check origin = check_of(check, lack.writer);
    const nanos since = lack.link->history.moved_at;

    if (is_exempt(&origin))
        return;
    struct claim claim = lack_claim(&origin, since, 1);
    struct strbuf text = text_on(&origin);

    lack_add_silence(&origin, lack.link, &text);
    if (watched->watchdog.silence && !lack.link->watchdog.silence &&
        !check->pipeline->snapshot_at) {
        link_add_forecast(watched, &text);
        claim.severity++;
    }
    node_add_origin(lack.writer, &text);
    node_add_victims(lack.writer, &text);
    make_claim(&origin, &claim, &text);
}

static void check_fall(const struct node_check *check, struct lack lack)
{
    const struct link *seen = lack.link;
    const nanos since = seen->history.low_since;

    if (!since || flow_is_quiet(seen) ||
        !lack_trace(check, &lack, fallen_input, since - LACK_CONFIRMATION))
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
        lack_claim(&origin, history->low_since, 1 - history->recent_rate / history->usual_rate);
    struct strbuf text = text_on(&origin);

    strbuf_format(&text, " has slowed: %s gets ", told->name);
    link_add_rate(told, history->recent_rate, &text);
    strbuf_add_text(&text, ", after ");
    link_add_rate(told, history->usual_rate, &text);
    node_add_origin(lack.writer, &text);
    node_add_victims(lack.writer, &text);
    make_claim(&origin, &claim, &text);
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

        if (lack.writer == check->node && lack.link->level != LEVEL_FULL &&
            (!lack.link->is_reported || lack.link == node_meter(check->node))) {
            check_stop(check, lack);
            check_fall(check, lack);
        }
    }
    join_check(check);
    check_expected(check);
}
