/* A live queue's readers: their slots, and how far behind they are. */
#include "analysis/live/service/service_check.h"

#define SLOTS_FULL_SHARE 0.9
/* An eviction costs each reader what it had not yet read: a frame or two, and never a silence. */
#define EVICTION_SHARE 0.1
#define EVICTION_SHOWN_FOR SECOND

#define BACKLOG_LIMIT_PERCENT 50
#define READER_CONFIRMATION (2500 * MILLISECOND)
#define READER_STILL_AFTER (3 * SECOND)

static bool is_nearly_full(const struct reader_slots *slots)
{
    return slots->total - slots->used <= 1 || slots->used >= SLOTS_FULL_SHARE * slots->total;
}

/* Growth has harmed nothing yet, so its subject is no place in the pipeline. */
static void check_growth(const struct check *check)
{
    const struct service *service = check->service;
    const struct reader_slots *slots = &service->slots;
    struct strbuf holders = {0};

    if (slots->used <= slots->usual || !is_nearly_full(slots))
        return;
    service_add_holders(&holders, service);
    findings_claim(check->findings,
                   &(struct claim){FINDING_SLOTS,
                                   {SUBJECT_OTHER, service->name, service->bus->pipeline->source},
                                   .since = slots->grew_at,
                                   .severity = slots->used,
                                   .is_background = true},
                   "%s has gone from %d to %d of its %d reader slots, and one too many evicts them "
                   "all; held by %s",
                   service->name, slots->usual, slots->used, slots->total, strbuf_text(&holders));
    strbuf_free(&holders);
}

static void check_eviction(const struct check *check)
{
    const struct reader_slots *slots = &check->service->slots;

    if (slots->evicted_at >= check->model->now - EVICTION_SHOWN_FOR)
        check_claim(check,
                    (struct claim){FINDING_SLOTS, .since = slots->evicted_at, .is_own = true,
                                   .share = EVICTION_SHARE},
                    "ran out of reader slots and evicted all its readers, who lose what they had "
                    "not read; the %d slots were held by %s",
                    slots->total, slots->evicted_holders);
}

static bool is_reading(const struct model *model, const struct port *port)
{
    return port->read_at > 0 && model->now - port->read_at < READER_STILL_AFTER;
}

/* A process cannot give a slot back, so one that is busy with others has merely done with it. */
static bool is_out_of_use(const struct model *model, const struct port *slot)
{
    const link_list *inputs = &slot->node->inputs;

    if (is_reading(model, slot))
        return false;
    for (size_t i = 0; i < inputs->count; i++)
        for (size_t j = 0; j < inputs->items[i]->readers.count; j++) {
            const struct port *other = &inputs->items[i]->readers.items[j];

            if (other->node == slot->node && is_reading(model, other))
                return true;
        }
    return false;
}

static void check_subscriber(const struct check *check, const struct port *port)
{
    const struct service *service = check->service;
    const double percent = 100 * port->backlog / service->link->capacity;

    if (!(port->overrun || percent >= BACKLOG_LIMIT_PERCENT) || is_out_of_use(check->model, port))
        return;

    const struct claim claim = {FINDING_SLOW, subject_of_node(service->bus->pipeline, port->node),
                                .confirm = READER_CONFIRMATION,
                                .severity = port->overrun ? 100 : percent, .is_own = true};
    if (port->overrun)
        findings_claim(check->findings, &claim, "%s has fallen behind on %s and has lost messages",
                       port->node->name, service->name);
    else
        findings_claim(check->findings, &claim,
                       "%s is falling behind on %s: %.0f%% of the ring is unread", port->node->name,
                       service->name, percent);
}

void service_check_readers(const struct check *check)
{
    const struct service *service = check->service;
    const struct model *model = check->model;
    const bool is_flowing = service->unbroken && model->now - service->quiet_since < model->window;

    if (service->bus->parked)
        return;
    check_growth(check);
    check_eviction(check);
    for (size_t i = 0; is_flowing && !service->bus->starting && i < service->link->readers.count;
         i++)
        check_subscriber(check, &service->link->readers.items[i]);
}
