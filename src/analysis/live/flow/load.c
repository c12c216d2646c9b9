#include "analysis/live/flow/load.h"

#include "analysis/live/flow/flow.h"
#include "base/number.h"
#include "base/text.h"

/* Shares: of a queue's capacity, and of a node's time. */
#define FULL_ABOVE 0.9
#define NOTABLE_FILL 0.1
#define SATURATED_ABOVE 0.9
#define PRESSED_ABOVE 0.7 /* enough, if items are dropped before it */

#define NOTABLE_WAIT_MS 250.0
#define LONG_WAIT_MS 1000.0
#define SHORTEST_WAIT_MS 50.0 /* less is what a batcher adds on purpose */
#define WAITS_PER_WORK 2.0
#define STANDING_SECONDS 5.0
#define LEAST_PATIENCE (5 * SECOND)

enum {
    ITEMS_OF_PATIENCE = 3
};

static double least_queue(const struct link *link)
{
    return link->unit == UNIT_ITEMS ? 2 : 16384;
}

/* The time in which the reader takes that much, at its recent rate. NaN if that is unknown. */
static double ms_to_take(const struct link *link, double amount)
{
    const struct flow flow = flow_lately(link, STANDING_SECONDS, 0);

    return isnan(link->progress) ? NAN : 1000 * amount * flow.seconds / fmax(flow.taken, 0);
}

static bool is_full(const struct link *link)
{
    return link->fill >= fmax(FULL_ABOVE * link->capacity, 2) && link->capacity > 0;
}

/* A busy queue wanders by a few items, which at its rate are no delay. */
static bool grows(const struct link *link)
{
    const double ms = ms_to_take(link, link->fill);

    return link->history.growth > 0 &&
           (link->fill >= NOTABLE_FILL * link->capacity || ms >= NOTABLE_WAIT_MS ||
            (isnan(ms) && isnan(link->capacity)));
}

static bool stands(const struct link *link)
{
    const struct flow flow = flow_lately(link, STANDING_SECONDS, 0);
    double least = link->fill;

    for (size_t back = 0; back < flow.steps; back++)
        least = fmin(least, flow_step_back(link, back)->least_fill);
    return flow.seconds >= STANDING_SECONDS && !isnan(link->fill) && least >= least_queue(link) &&
           ms_to_take(link, least) >= LONG_WAIT_MS;
}

/* By Little's law. */
static double mean_queue(const struct node *node)
{
    return node->rate_hz * node->load.queued_ms / 1000;
}

static bool keeps_items_waiting(const struct node *node)
{
    const double waited = node->load.queued_ms, worked = node->load.item_ms - waited;

    return (waited >= LONG_WAIT_MS ||
            waited >= fmax(SHORTEST_WAIT_MS, isnan(worked) ? INFINITY : WAITS_PER_WORK * worked)) &&
           !(mean_queue(node) < 2);
}

/* Drops that have no reason of their own are for want of room at a later node. */
static bool overflows(const struct node *node)
{
    return node->drop_rate > 0 && !node->loss.reason;
}

static size_t count_readers(const struct node *writer)
{
    size_t count = 0;

    for (size_t i = 0; i < writer->outputs.count; i++)
        count += writer->outputs.items[i]->readers.count;
    return count;
}

/* A writer that drops items, if the reader is too slow for what that one is offered; or NULL. */
static const struct node *overflowing_writer(const struct link *link, const struct node *reader)
{
    for (size_t i = 0; i < link->writers.count; i++) {
        const struct node *writer = link->writers.items[i].node;
        const double demand = writer->load.in_rate * reader->load.item_ms / 1000 /
                              reader->load.workers / (double)count_readers(writer);

        if (overflows(writer) &&
            (isnan(reader->shares.busy) ? demand >= 1 : reader->shares.busy >= PRESSED_ABOVE))
            return writer;
    }
    return NULL;
}

/* Services count a wait for room as busy time, so a busy writer may only be held up. */
static bool is_strained(const struct node *writer)
{
    for (size_t i = 0; i < writer->inputs.count; i++)
        if (link_is_backed_up(writer->inputs.items[i]))
            return true;
    return overflows(writer) || writer->shares.busy >= SATURATED_ABOVE;
}

static bool is_behind(const struct link *link, const struct node *reader)
{
    return is_full(link) || grows(link) || stands(link) || keeps_items_waiting(reader) ||
           (reader->shares.busy >= SATURATED_ABOVE && link->fill != 0) ||
           overflowing_writer(link, reader);
}

void load_judge(struct link *link)
{
    struct port *reader = link->readers.count > 0 ? &link->readers.items[0] : NULL;
    const bool is_late = reader && is_behind(link, reader->node);

    link->level = is_full(link)                               ? LEVEL_FULL
                  : is_late                                   ? LEVEL_FILLING
                  : link->fill == 0                           ? LEVEL_EMPTY
                  : link->fill > 0 || link->history.moves > 0 ? LEVEL_FLOWING
                                                              : LEVEL_UNKNOWN;
    if (reader) {
        reader->is_behind = is_late;
        reader->waits = !is_late && !(link->fill >= least_queue(link));
    }
    for (size_t i = 0; i < link->writers.count; i++)
        link->writers.items[i].waits = is_late && is_strained(link->writers.items[i].node);
}

static void add_amount(double amount, const char *items, struct strbuf *text)
{
    char number[NUMBER_TEXT_SIZE];

    if (text_equal(items, "bytes"))
        strbuf_add_text(text, number_bytes(number, amount, 5));
    else
        strbuf_format(text, "%.*g", amount < 99.5 ? 2 : 15, amount < 99.5 ? amount : round(amount));
}

static void begin_clause(struct strbuf *text, size_t start)
{
    strbuf_add_text(text, text->length > start ? "; " : "");
}

static void add_queue(const struct node *node, const struct link *input, struct strbuf *text)
{
    const bool is_counted = input->fill > 0;

    if (!is_counted && !(mean_queue(node) >= 1))
        return;
    strbuf_add_text(text, is_counted ? "" : "about ");
    add_amount(is_counted ? input->fill : round(mean_queue(node)), input->items, text);
    if (is_counted && input->capacity > 0) {
        strbuf_add_text(text, " of ");
        add_amount(input->capacity, input->items, text);
    }
    strbuf_format(text, " %s queued", is_counted ? input->items : node->load.items);
}

static void add_ms(double ms, struct strbuf *text)
{
    char span[TIME_TEXT_SIZE];

    if (ms < 10)
        strbuf_format(text, "%.2g ms", ms);
    else
        strbuf_add_text(text, time_format_span(span, from_seconds(round(ms) / 1000)));
}

static void add_times(const struct load *load, struct strbuf *text)
{
    const bool has_time = !isnan(load->item_ms);

    strbuf_format(text, "%s %s ", load->items, has_time ? "take" : "wait");
    add_ms(has_time ? load->item_ms : load->queued_ms, text);
    strbuf_add_text(text, " each");
    if (has_time && load->queued_ms > 0) {
        strbuf_add_text(text, ", ");
        add_ms(load->queued_ms, text);
        strbuf_add_text(text, " of it queued");
    }
}

void load_add_drops(const struct node *node, struct strbuf *text)
{
    add_amount(node->drop_rate, node->loss.unit, text);
    if (text_equal(node->loss.unit, node->load.items) && node->load.in_rate >= node->drop_rate) {
        strbuf_add_text(text, " of ");
        add_amount(node->load.in_rate, node->loss.unit, text);
    }
    strbuf_format(text, " %s a second", node->loss.unit);
}

void load_add_evidence(const struct node *node, struct strbuf *text)
{
    const struct link *input = node->standing.fullest_input;
    const struct node *loser = node->drop_rate > 0 ? node : overflowing_writer(input, node);
    const size_t start = text->length;

    add_queue(node, input, text);
    if (node->shares.busy >= PRESSED_ABOVE) {
        begin_clause(text, start);
        strbuf_format(text, "it is %.0f%% busy", 100 * node->shares.busy);
    }
    if (!isnan(node->load.item_ms) || node->load.queued_ms > 0) {
        begin_clause(text, start);
        add_times(&node->load, text);
    }
    if (loser) {
        begin_clause(text, start);
        strbuf_format(text, "%s drops ", loser == node ? "it" : loser->name);
        load_add_drops(loser, text);
    }
    if (text->length == start)
        strbuf_format(text, "%s waits for it", input->name);
}

nanos load_patience(const struct node *node)
{
    return node->load.items ? nanos_max(LEAST_PATIENCE,
                                        from_seconds(ITEMS_OF_PATIENCE * node->load.item_ms / 1000))
                            : 0;
}
